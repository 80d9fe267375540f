//! The modules that use OpenMP, the runtime that each links, and who serves it.

use std::ffi::CStr;
use std::sync::Arc;

use trimtab_sense::modules::{Module, Snapshot};

use super::domain::Domain;
use super::relay;
use super::scene::{Scene, file_name, is_openmp, is_runtime};
use crate::abi::tunables;
use crate::message::say;
use crate::process::startup;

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
    /// It imports something that we lack.
    is_foreign: bool,
    route: Option<Route>,
}

/// Where a client's imports lead.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    HandedBack,
    Direct(Domain),
    Relayed(Domain),
}

/// Every `Module` here is dropped before it is used again once it has been unloaded.
pub struct Registry {
    snapshot: Option<Arc<Snapshot>>,
    /// The bases of the modules that have been surveyed, sorted.
    seen: Vec<usize>,
    runtimes: Vec<Runtime>,
    clients: Vec<Client>,
    /// Set when nothing in the process is ours to serve, with the reason unless the user asked for it.
    aside: Option<Option<String>>,
    has_spoken: bool,
}

impl Registry {
    pub const fn new() -> Registry {
        Registry {
            snapshot: None,
            seen: Vec::new(),
            runtimes: Vec::new(),
            clients: Vec::new(),
            aside: None,
            has_spoken: false,
        }
    }

    pub fn snapshot(&mut self) -> &Arc<Snapshot> {
        self.snapshot.get_or_insert_default()
    }

    /// Takes a later snapshot, and forgets the modules that it lacks.
    pub fn adopt(&mut self, snapshot: Snapshot) {
        let unloads = snapshot.unloads();
        if std::mem::replace(self.snapshot.get_or_insert_default(), Arc::new(snapshot)).unloads() == unloads {
            return;
        }
        let mut bases: Vec<usize> = self.snapshot().modules().iter().map(Module::base).collect();
        bases.sort_unstable();
        let is_loaded = |base: usize| bases.binary_search(&base).is_ok();
        self.seen.retain(|&base| is_loaded(base));
        self.clients.retain(|client| is_loaded(client.module.base()));
        self.runtimes
            .extract_if(.., |runtime| !is_loaded(runtime.module.base()))
            .filter_map(|gone| gone.domain)
            .for_each(Domain::release);
        super::note_unloads(unloads);
    }

    /// Deals with the modules that have appeared since the last survey.
    pub fn survey(&mut self, snapshot: Snapshot) {
        let all = snapshot.modules().to_vec();
        self.adopt(snapshot);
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
        for module in clients {
            let runtime = scene.runtime_of(&module).map(Module::base);
            let is_foreign = self.aside.is_none() && self.is_foreign(scene, &module, runtime);
            self.clients.push(Client { module, runtime, is_foreign, route: None });
        }
        (0..self.clients.len()).for_each(|index| self.route(scene, index));
        if !served_before && self.runtimes.iter().any(|runtime| runtime.domain.is_some()) {
            startup().complaints.iter().for_each(say);
        }
    }

    /// Whether `module` needs something that we lack.
    fn is_foreign(&mut self, scene: &Scene, module: &Module, runtime: Option<usize>) -> bool {
        let Some(name) = scene.unserved(module) else { return false };
        // Modules of one runtime may call each other inside a region, so they go together while they still can.
        let shared = self.runtimes.iter_mut().find(|other| Some(other.module.base()) == runtime);
        shared
            .and_then(|runtime| runtime.domain.take_if(|domain| !domain.is_used()))
            .into_iter()
            .for_each(Domain::release);
        self.tell(&format!("{} uses {}", file_name(module), name.to_string_lossy().escape_debug()));
        true
    }

    /// Points a client's imports where they now belong.
    fn route(&mut self, scene: &Scene, index: usize) {
        let Client { module, runtime, is_foreign, route: before } = &self.clients[index];
        let Some(runtime) = self.runtime(*runtime) else { return };
        let has_rivals = self.runtimes.iter().filter(|runtime| runtime.domain.is_some()).count() > 1;
        let route = match runtime.domain.filter(|_| !is_foreign) {
            None => Route::HandedBack,
            Some(domain) if has_rivals || *before == Some(Route::Relayed(domain)) => Route::Relayed(domain),
            Some(domain) => Route::Direct(domain),
        };
        if *before == Some(route) {
            return;
        }
        let bypasses_us = match route {
            Route::HandedBack => {
                scene.hand_back(module);
                false
            }
            Route::Direct(domain) => {
                let version = |name: &CStr| tunables::version_for(domain, name);
                let is_telling = |name: &CStr| version(name).is_some() || name == c"GOMP_parallel";
                scene.rebind(module, is_telling, |import| version(import.name)) > 0
            }
            Route::Relayed(domain) => {
                let target = |name: &CStr| tunables::version_for(domain, name).or_else(|| scene.ours.defines(name));
                scene.rebind(module, |name| target(name).is_some(), |import| relay::to(target(import.name)?, domain))
                    > 0
            }
        };
        if bypasses_us {
            let name = file_name(module);
            trimtab_engine::note(format!("{name} is bound straight to its own OpenMP runtime, as by RTLD_DEEPBIND."));
        }
        let runs_on = || Some(format!("{} runs on {}", file_name(module), file_name(&runtime.module)));
        let reason = self.aside.clone().unwrap_or_else(runs_on).filter(|_| route == Route::HandedBack && !is_foreign);
        self.clients[index].route = Some(route);
        reason.inspect(|reason| self.tell(reason));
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
        let base = self.snapshot().containing(address).map(Module::base);
        let client = self.clients.iter().find(|client| Some(client.module.base()) == base);
        client.and_then(|client| self.runtime(client.runtime)?.domain).unwrap_or(Domain::ANY)
    }
}
