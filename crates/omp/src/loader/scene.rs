//! Symbol look-ups and rebinding among the loaded modules.

use std::ffi::CStr;

use trimtab_sense::modules::{Import, Module};

const PREFIXES: [&[u8]; 7] = [b"GOMP_", b"omp_", b"GOACC_", b"acc_", b"__kmpc_", b"kmp_", b"__tgt_"];
const SANITIZERS: [&CStr; 4] = [c"__asan_init", c"__tsan_init", c"__msan_init", c"__hwasan_init"];

/// The loaded modules, and ours among them.
pub struct Scene {
    pub all: Vec<Module>,
    pub ours: Module,
}

pub fn is_openmp(name: &CStr) -> bool {
    PREFIXES.iter().any(|prefix| name.to_bytes().starts_with(prefix))
}

pub fn is_runtime(module: &Module) -> bool {
    [c"GOMP_barrier", c"__kmpc_fork_call"].iter().any(|name| module.defines(name).is_some())
}

pub fn file_name(module: &Module) -> String {
    module.path().file_name().unwrap_or_default().to_string_lossy().escape_debug().to_string()
}

impl Scene {
    /// Where the loader would have bound `module`'s import without us: the global scope, then the module's own.
    fn stock(&self, module: &Module, name: &CStr, version: Option<&CStr>) -> Option<usize> {
        // SAFETY: plain look-ups. Their error is cleared so that the program does not find it.
        let global = unsafe {
            let first = libc::dlsym(libc::RTLD_NEXT, name.as_ptr()) as usize;
            let fitting = self.owner(first).and_then(|owner| owner.defines_at(name, version));
            let exact = || Some(libc::dlvsym(libc::RTLD_NEXT, name.as_ptr(), version?.as_ptr()) as usize);
            let found = fitting.or_else(exact).filter(|&address| address != 0);
            libc::dlerror();
            found
        };
        let own_scope = || std::iter::once(module.clone()).chain(module.dependencies(&self.all));
        global.or_else(|| {
            own_scope().filter(|other| *other != self.ours).find_map(|other| other.defines_at(name, version))
        })
    }

    fn owner(&self, address: usize) -> Option<&Module> {
        self.all.iter().find(|module| module.contains(address))
    }

    pub fn runtime_of(&self, module: &Module) -> Option<&Module> {
        let is_clang_built = module.undefined().any(|name| name.to_bytes().starts_with(b"__kmpc_"));
        self.owner(self.stock(module, if is_clang_built { c"__kmpc_fork_call" } else { c"GOMP_barrier" }, None)?)
    }

    /// An import that a real runtime would have served and that we do not.
    pub fn unserved<'a>(&self, module: &'a Module) -> Option<&'a CStr> {
        let is_offload_or_runtime = |name: &CStr| {
            let provider = self.stock(module, name, None).and_then(|address| self.owner(address));
            provider.is_some_and(|provider| is_runtime(provider) || name.to_bytes().starts_with(b"__tgt_"))
        };
        module
            .undefined()
            .find(|name| is_openmp(name) && self.ours.defines(name).is_none() && is_offload_or_runtime(name))
    }

    /// Points those of `module`'s imports that lead to us wherever `target` says. Returns how many led elsewhere.
    pub fn rebind(
        &self,
        module: &Module,
        wanted: impl Fn(&CStr) -> bool,
        target: impl Fn(&Import) -> Option<usize>,
    ) -> usize {
        let mut elsewhere = 0;
        for import in module.imports().filter(|import| is_openmp(import.name) && wanted(import.name)) {
            // SAFETY: the module is loaded and relocated, the registry is held, and the target has the right signature.
            unsafe {
                if module.bind(&import, &self.all).is_some_and(|bound| !self.ours.contains(bound)) {
                    elsewhere += 1;
                } else if let Some(Err(error)) = target(&import).map(|target| module.redirect(import.slot, target)) {
                    trimtab_engine::note(format!("An import of {} could not be rebound: {error}.", file_name(module)));
                }
            }
        }
        elsewhere
    }

    pub fn hand_back(&self, module: &Module) {
        self.rebind(
            module,
            |name| self.ours.defines(name).is_some(),
            |import| self.stock(module, import.name, module.version_of(import)),
        );
    }

    /// Why nothing in this process can be ours.
    pub fn obstacle(&self) -> Option<String> {
        let ahead = self.all.iter().take_while(|module| **module != self.ours).find(|module| is_runtime(module));
        let is_sanitized =
            || self.all.iter().any(|module| SANITIZERS.iter().any(|name| module.defines(name).is_some()));
        ahead
            .map(|module| format!("{} brings its own OpenMP runtime", file_name(module)))
            .or_else(|| is_sanitized().then(|| "this is a sanitizer build".into()))
    }
}
