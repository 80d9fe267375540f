//! The modules that use OpenMP, the runtime that each links, and who serves it.

use std::ffi::CStr;
use std::ops::Range;

use trimtab_sense::modules::{self, Import, Module};

use super::domain::Domain;
use crate::abi::tunables;
use crate::message::say;
use crate::process::startup;

const PREFIXES: [&[u8]; 7] = [b"GOMP_", b"omp_", b"GOACC_", b"acc_", b"__kmpc_", b"kmp_", b"__tgt_"];
const SANITIZERS: [&CStr; 4] = [c"__asan_init", c"__tsan_init", c"__msan_init", c"__hwasan_init"];

/// A loaded OpenMP runtime other than ours.
struct Runtime {
    module: Module,
    /// `None` while it runs its modules itself.
    domain: Option<Domain>,
}

/// A module that imports OpenMP symbols.
struct Client {
    module: Module,
    /// The base of the runtime that it would have called.
    runtime: Option<usize>,
}

/// Every `Module` here is dropped before it is used again once it has been unloaded.
pub struct Registry {
    generation: (u64, u64),
    /// The bases of the modules that have been surveyed, sorted.
    seen: Vec<usize>,
    runtimes: Vec<Runtime>,
    clients: Vec<Client>,
    /// Set when nothing in the process is ours to serve, with the reason unless the user asked for it.
    aside: Option<Option<String>>,
    has_spoken: bool,
}

// SAFETY: modules are process-wide.
unsafe impl Send for Registry {}

/// The loaded modules, and ours among them.
struct Scene {
    all: Vec<Module>,
    ours: Module,
}

fn is_openmp(name: &CStr) -> bool {
    PREFIXES.iter().any(|prefix| name.to_bytes().starts_with(prefix))
}

fn is_runtime(module: &Module) -> bool {
    [c"GOMP_barrier", c"__kmpc_fork_call"].iter().any(|name| module.defines(name).is_some())
}

fn file_name(module: &Module) -> String {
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

    fn runtime_of(&self, module: &Module) -> Option<&Module> {
        let is_clang_built = module.undefined().any(|name| name.to_bytes().starts_with(b"__kmpc_"));
        self.owner(self.stock(module, if is_clang_built { c"__kmpc_fork_call" } else { c"GOMP_barrier" }, None)?)
    }

    /// An import that a real runtime would have served and that we do not.
    fn unserved<'a>(&self, module: &'a Module) -> Option<&'a CStr> {
        let is_offload_or_runtime = |name: &CStr| {
            let provider = self.stock(module, name, None).and_then(|address| self.owner(address));
            provider.is_some_and(|provider| is_runtime(provider) || name.to_bytes().starts_with(b"__tgt_"))
        };
        module
            .undefined()
            .find(|name| is_openmp(name) && self.ours.defines(name).is_none() && is_offload_or_runtime(name))
    }

    /// Points those of `module`'s imports that lead to us wherever `target` says. Returns how many led elsewhere.
    fn rebind(
        &self,
        module: &Module,
        wanted: impl Fn(&CStr) -> bool,
        target: impl Fn(&Import) -> Option<usize>,
    ) -> usize {
        let mut elsewhere = 0;
        for import in module.imports().filter(|import| is_openmp(import.name) && wanted(import.name)) {
            // SAFETY: the module is loaded and relocated, and the new target has the import's signature.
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

    fn hand_back(&self, module: &Module) {
        self.rebind(
            module,
            |name| self.ours.defines(name).is_some(),
            |import| self.stock(module, import.name, module.version_of(import)),
        );
    }

    /// Why nothing in this process can be ours.
    fn obstacle(&self) -> Option<String> {
        let ahead = self.all.iter().take_while(|module| **module != self.ours).find(|module| is_runtime(module));
        let is_sanitized =
            || self.all.iter().any(|module| SANITIZERS.iter().any(|name| module.defines(name).is_some()));
        ahead
            .map(|module| format!("{} brings its own OpenMP runtime", file_name(module)))
            .or_else(|| is_sanitized().then(|| "this is a sanitizer build".into()))
    }
}

impl Registry {
    pub const fn new() -> Registry {
        Registry {
            generation: (0, 0),
            seen: Vec::new(),
            runtimes: Vec::new(),
            clients: Vec::new(),
            aside: None,
            has_spoken: false,
        }
    }

    pub fn forget_unloaded(&mut self) {
        let unloads = modules::generation().1;
        if std::mem::replace(&mut self.generation.1, unloads) == unloads {
            return;
        }
        let mut bases: Vec<usize> = modules::with_loaded(|all| all.iter().map(Module::base).collect());
        bases.sort_unstable();
        let is_loaded = |base: usize| bases.binary_search(&base).is_ok();
        self.seen.retain(|&base| is_loaded(base));
        self.clients.retain(|client| is_loaded(client.module.base()));
        self.runtimes
            .extract_if(.., |runtime| !is_loaded(runtime.module.base()))
            .filter_map(|gone| gone.domain)
            .for_each(Domain::release);
        super::sites_may_be_stale();
    }

    /// Deals with the modules that have appeared since the last survey.
    pub fn survey(&mut self) {
        let generation = modules::generation();
        if generation == self.generation {
            return;
        }
        self.forget_unloaded();
        self.generation = generation;
        let all = modules::loaded();
        let Some(ours) = all.iter().find(|module| module.contains(Registry::new as *const () as usize)).cloned() else {
            return;
        };
        let is_new = |module: &&Module| self.seen.binary_search(&module.base()).is_err() && **module != ours;
        let (runtimes, others): (Vec<&Module>, Vec<&Module>) =
            all.iter().filter(is_new).partition(|module| is_runtime(module));
        let clients: Vec<Module> =
            others.into_iter().filter(|module| module.undefined().any(is_openmp)).cloned().collect();
        let runtimes: Vec<Module> = runtimes.into_iter().cloned().collect();
        self.seen = all.iter().map(Module::base).collect();
        self.seen.sort_unstable();
        if !runtimes.is_empty() || !clients.is_empty() {
            self.admit(&Scene { all, ours }, runtimes, clients);
        }
    }

    fn admit(&mut self, scene: &Scene, runtimes: Vec<Module>, clients: Vec<Module>) {
        let is_first = self.runtimes.is_empty() && self.clients.is_empty();
        if is_first {
            self.aside = if trimtab_space::is_off() { Some(None) } else { scene.obstacle().map(Some) };
        }
        let served_before = self.runtimes.iter().any(|runtime| runtime.domain.is_some());
        for module in runtimes {
            // A runtime's calls to its own entry points stay with it.
            scene.hand_back(&module);
            let is_libgomp =
                module.defines(c"GOMP_PLUGIN_malloc").is_some() && module.defines(c"__kmpc_fork_call").is_none();
            let domain = (self.aside.is_none() && is_libgomp).then(|| Domain::assign(&module)).flatten();
            self.runtimes.push(Runtime { module, domain });
        }
        let new = self.clients.len()..self.clients.len() + clients.len();
        self.clients.extend(
            clients.into_iter().map(|module| Client { runtime: scene.runtime_of(&module).map(Module::base), module }),
        );
        self.settle(scene, new);
        if !served_before && self.runtimes.iter().any(|runtime| runtime.domain.is_some()) {
            startup().complaints.iter().for_each(say);
        }
    }

    /// Decides who serves each of the `new` clients.
    fn settle(&mut self, scene: &Scene, new: Range<usize>) {
        let mut first_to_rebind = new.start;
        let mut foreign = Vec::new();
        for index in new.filter(|_| self.aside.is_none()).collect::<Vec<_>>() {
            let Client { module, runtime } = &self.clients[index];
            let Some(name) = scene.unserved(module) else { continue };
            let reason = format!("{} uses {}", file_name(module), name.to_string_lossy().escape_debug());
            foreign.push(index);
            // Modules of one runtime may call each other inside a region, so they go together while they still can.
            let shared = self.runtimes.iter_mut().find(|other| Some(other.module.base()) == *runtime);
            if let Some(domain) = shared.and_then(|runtime| runtime.domain.take_if(|domain| !domain.is_used())) {
                domain.release();
                first_to_rebind = 0;
            }
            self.tell(&reason);
        }
        for index in first_to_rebind..self.clients.len() {
            let Client { module, runtime } = &self.clients[index];
            match self.runtime(*runtime).map(|runtime| (runtime.domain, &runtime.module)) {
                Some((Some(domain), _)) if !foreign.contains(&index) => {
                    let version = |name: &CStr| tunables::version_for(domain, name);
                    let is_telling = |name: &CStr| version(name).is_some() || name == c"GOMP_parallel";
                    if scene.rebind(module, is_telling, |import| version(import.name)) > 0 && first_to_rebind > 0 {
                        let name = file_name(module);
                        trimtab_engine::note(format!(
                            "{name} is bound straight to its own OpenMP runtime, as by RTLD_DEEPBIND."
                        ));
                    }
                }
                Some((_, runtime)) => {
                    scene.hand_back(module);
                    let reason = || Some(format!("{} runs on {}", file_name(module), file_name(runtime)));
                    if let Some(reason) =
                        self.aside.clone().unwrap_or_else(reason).filter(|_| !foreign.contains(&index))
                    {
                        self.tell(&reason);
                    }
                }
                None => {}
            }
        }
    }

    fn tell(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.has_spoken, true) {
            say(format_args!("stepping aside, because {reason}"));
        }
        trimtab_engine::note(format!("trimtab stepped aside, because {reason}."));
    }

    fn runtime(&self, base: Option<usize>) -> Option<&Runtime> {
        self.runtimes.iter().find(|runtime| Some(runtime.module.base()) == base)
    }

    /// Whether `address` is in a copy of libgomp that we stand in for.
    pub fn is_displaced(&self, address: usize) -> bool {
        self.runtimes.iter().any(|runtime| runtime.domain.is_some() && runtime.module.contains(address))
    }

    pub fn domain_at(&mut self, address: usize) -> Domain {
        self.forget_unloaded();
        let client = modules::containing(address)
            .and_then(|module| self.clients.iter().find(|client| client.module.base() == module.base()));
        client.and_then(|client| self.runtime(client.runtime)?.domain).unwrap_or(Domain::ANY)
    }
}
