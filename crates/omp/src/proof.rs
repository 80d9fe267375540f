//! What is known of each region's code: whose it is, and whether its members may be carried.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::*};
use std::sync::{Arc, OnceLock};

use trimtab_engine::SiteInfo;
use trimtab_pool::{Guarded, gate};
use trimtab_sense::code::{Gate, Known, Proof, Refusal, Walker};
use trimtab_sense::modules::Module;
use trimtab_space::Site;

use crate::features::features;
use crate::loader::{self, domain::Domain};

pub struct Code {
    pub info: Arc<SiteInfo>,
    pub domain: Domain,
    /// It may use thread-local data of the program's, so it cannot do without threads.
    pub uses_thread_locals: bool,
    gates: Vec<Gate>,
    /// How many modules had been unloaded when it was proved.
    unloads: u64,
}

pub struct Proofs {
    /// Whoever walks takes the walker out, so that other sites need not wait for the walk.
    walker: Option<Walker>,
    codes: BTreeMap<usize, Arc<Code>>,
}

pub static PROOFS: Guarded<Proofs> = Guarded::new(Proofs { walker: None, codes: BTreeMap::new() });

static WALKS: AtomicU32 = AtomicU32::new(0);

/// Keeps walks from starting, and gives those under way time to end. A walk may be building the decoder's tables, which
/// the child of a `fork` would wait for.
pub fn hold_for_fork() {
    PROOFS.hold();
    for _ in (0..500).take_while(|_| WALKS.load(Acquire) > 0) {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

impl Code {
    /// A thread that was inside the loader's lazy resolver when a gate was installed writes over it. So gates are
    /// looked at again, ever more seldom.
    #[inline]
    pub fn guard_gates(&self, uses: &mut u64) {
        *uses += 1;
        if uses.is_power_of_two() {
            self.restore_gates();
        }
    }

    #[cold]
    fn restore_gates(&self) {
        // SAFETY: the slots are in modules that the proof covers, and it still holds.
        let is_lost = |gate: &&Gate| gate::target_of(unsafe { (gate.slot as *const usize).read_volatile() }).is_none();
        self.gates.iter().filter(is_lost).for_each(|gate| _ = trimtab_pool::undisturbed(|| install(gate)));
    }
}

/// A proof may have walked any module, so it lapses when one is unloaded.
pub fn still_holds(code: &Code) -> bool {
    code.unloads == loader::unloads()
}

pub fn code_at(body: usize) -> Arc<Code> {
    let known = |proofs: &mut Proofs| proofs.codes.get(&body).filter(|code| still_holds(code)).cloned();
    if let Some(code) = PROOFS.with(known) {
        return code;
    }
    let walker = PROOFS.with(|proofs| {
        WALKS.fetch_add(1, Relaxed);
        proofs.walker.take()
    });
    let mut walker = walker.unwrap_or_else(|| Walker::new(recognise));
    let code = Arc::new(examine(body, &mut walker));
    WALKS.fetch_sub(1, Release);
    PROOFS.with(|proofs| {
        proofs.walker = Some(walker);
        proofs.codes.insert(body, Arc::clone(&code));
    });
    code
}

fn examine(body: usize, walker: &mut Walker) -> Code {
    let domain = loader::domain_at(body);
    let loaded = loader::snapshot();
    domain.mark_used();
    // SAFETY: the program is about to run this function.
    let proof = unsafe { walker.prove(body, &loaded) };
    let module = loaded.containing(body);
    let site = module.map(|module| Site { module: module.identity(), offset: (body - module.base()) as u64 });
    let info = SiteInfo {
        site: site.unwrap_or_default(),
        module_path: module.map(|module| module.path().to_string_lossy().into_owned()).unwrap_or_default(),
        not_carried: install_gates(&proof).err(),
        // A nested region is proved on its own, and may run on this one's thread.
        x87: proof.touches_x87 || proof.entry_points.iter().any(|name| name.starts_with("GOMP_parallel")),
        features: features(&proof),
    };
    let asks_for_thread = |name: &str| ["__tls_get_addr", "pthread_self", "pthread_getspecific"].contains(&name);
    let is_seen_whole = proof.verdict.is_ok() && proof.gates.is_empty();
    let uses_thread_locals = proof.verdict == Err(Refusal::ThreadLocal)
        || proof.gates.iter().any(|gate| asks_for_thread(&gate.name))
        || !is_seen_whole && module.is_none_or(Module::has_thread_locals);
    let gates = if info.is_carriable() { proof.gates } else { Vec::new() };
    Code { info: Arc::new(info), domain, uses_thread_locals, gates, unloads: loaded.unloads() }
}

/// Makes a proof hold, or says why the region cannot be carried.
fn install_gates(proof: &Proof) -> Result<(), String> {
    proof.verdict.as_ref().map_err(Refusal::to_string)?;
    if proof.always_gated {
        let mut names: Vec<&str> = proof.gates.iter().map(|gate| gate.name.as_str()).take(3).collect();
        names.dedup();
        return Err(format!("it always calls {}", names.join(" or ")));
    }
    proof.gates.iter().try_for_each(install)
}

fn install(gate: &Gate) -> Result<(), String> {
    // SAFETY: the thunk leads to the slot's own target.
    let installed =
        gate::to(gate.target).and_then(|thunk| unsafe { loader::redirect(&gate.module, gate.slot, thunk) }.ok());
    installed.ok_or_else(|| format!("it calls {}", gate.name))
}

fn recognise(address: usize) -> Known {
    static OURS: OnceLock<Option<Module>> = OnceLock::new();
    let ours = OURS.get_or_init(|| loader::snapshot().containing(recognise as *const () as usize).cloned());
    match gate::target_of(address) {
        Some(target) => Known::Gate { target },
        None if ours.as_ref().is_some_and(|ours| ours.contains(address)) => Known::EntryPoint,
        None => Known::No,
    }
}
