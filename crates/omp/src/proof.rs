//! What is known of each region's code: whose it is, and whether its members may be carried.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use trimtab_engine::SiteInfo;
use trimtab_pool::{Guarded, gate};
use trimtab_sense::code::{Known, Proof, Refusal, Walker};
use trimtab_sense::modules::{self, Module};
use trimtab_space::Site;

use crate::loader::{self, domain::Domain};

pub struct Code {
    pub info: Arc<SiteInfo>,
    pub domain: Domain,
    /// It was seen to use thread-local data, so it cannot do without threads.
    pub uses_thread_locals: bool,
    /// How many modules had been unloaded when it was proved.
    unloads: u64,
}

pub struct Proofs {
    /// Whoever walks takes the walker out, since a walk may wait for the loader's lock.
    walker: Option<Walker>,
    codes: BTreeMap<usize, Arc<Code>>,
}

pub static PROOFS: Guarded<Proofs> = Guarded::new(Proofs { walker: None, codes: BTreeMap::new() });

/// A proof may have walked any module, so it lapses when one is unloaded.
pub fn still_holds(code: &Code) -> bool {
    code.unloads == modules::generation().1
}

pub fn code_at(body: usize) -> Arc<Code> {
    let known = |proofs: &mut Proofs| proofs.codes.get(&body).filter(|code| still_holds(code)).cloned();
    if let Some(code) = PROOFS.with(known) {
        return code;
    }
    let mut walker = PROOFS.with(|proofs| proofs.walker.take()).unwrap_or_else(|| Walker::new(recognise));
    let code = Arc::new(examine(body, &mut walker));
    PROOFS.with(|proofs| {
        proofs.walker = Some(walker);
        proofs.codes.insert(body, Arc::clone(&code));
    });
    code
}

fn examine(body: usize, walker: &mut Walker) -> Code {
    let unloads = modules::generation().1;
    let domain = loader::domain_at(body);
    domain.mark_used();
    // SAFETY: the program is about to run this function.
    let proof = unsafe { walker.prove(body) };
    let module = modules::containing(body);
    let site = module.as_ref().map(|module| Site { module: module.identity(), offset: (body - module.base()) as u64 });
    let info = SiteInfo {
        site: site.unwrap_or_default(),
        module_path: module.map(|module| module.path().to_string_lossy().into_owned()).unwrap_or_default(),
        not_carried: install_gates(&proof).err(),
        // A nested region is proved on its own, and may run on this one's thread.
        x87: proof.touches_x87 || proof.entry_points.iter().any(|name| name.starts_with("GOMP_parallel")),
    };
    let asks_for_thread = |name: &str| ["__tls_get_addr", "pthread_self", "pthread_getspecific"].contains(&name);
    let uses_thread_locals =
        proof.verdict == Err(Refusal::ThreadLocal) || proof.gates.iter().any(|gate| asks_for_thread(&gate.name));
    Code { info: Arc::new(info), domain, uses_thread_locals, unloads }
}

/// Makes a proof hold, or says why the region cannot be carried.
fn install_gates(proof: &Proof) -> Result<(), String> {
    proof.verdict.as_ref().map_err(Refusal::to_string)?;
    if proof.always_gated {
        let mut names: Vec<&str> = proof.gates.iter().map(|gate| gate.name.as_str()).take(3).collect();
        names.dedup();
        return Err(format!("it always calls {}", names.join(" or ")));
    }
    proof.gates.iter().try_for_each(|needed| {
        // SAFETY: the thunk leads to the slot's own target.
        let installed =
            gate::to(needed.target).and_then(|thunk| unsafe { needed.module.redirect(needed.slot, thunk) }.ok());
        installed.ok_or_else(|| format!("it calls {}", needed.name))
    })
}

fn recognise(address: usize) -> Known {
    struct Ours(Option<Module>);
    // SAFETY: this library is never unloaded, and `contains` only reads its program headers.
    unsafe impl Sync for Ours {}
    // SAFETY: as above.
    unsafe impl Send for Ours {}
    static OURS: OnceLock<Ours> = OnceLock::new();

    let ours = &OURS.get_or_init(|| Ours(modules::containing(recognise as *const () as usize))).0;
    match gate::target_of(address) {
        Some(target) => Known::Gate { target },
        None if ours.as_ref().is_some_and(|ours| ours.contains(address)) => Known::EntryPoint,
        None => Known::No,
    }
}
