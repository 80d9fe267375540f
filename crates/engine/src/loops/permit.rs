//! The test that is inlined at every loop. A site that runs serially lends its credit to a small direct-mapped table,
//! so that most of its launches cost three comparisons.

use std::cell::Cell;

use trimtab_decide::pace::Form;

use super::sites::{key, sizes_of, with_sites};

const PERMITS: usize = 64;

/// Lets `site` run serially `credit` more times, at any of `sizes` sizes from `least`.
struct Permit {
    site: Cell<u64>,
    least: Cell<usize>,
    sizes: Cell<usize>,
    credit: Cell<u32>,
    form: Cell<Form>,
}

thread_local! {
    static TABLE: [Permit; PERMITS] = const {
        [const { Permit { site: Cell::new(0), least: Cell::new(0), sizes: Cell::new(0), credit: Cell::new(0), form: Cell::new(Form::Apart) } }; PERMITS]
    };
}

#[inline(always)]
fn with_permit<R>(site: u64, action: impl FnOnce(&Permit) -> R) -> R {
    TABLE.with(|table| action(&table[(site.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - PERMITS.ilog2())) as usize]))
}

/// The form to run in, if this launch is simply to be a serial loop. If not, it needs a [`Launch`](super::Launch).
#[inline(always)]
pub fn plain_form(site: u64, len: usize) -> Option<Form> {
    let permitted = with_permit(site, |permit| {
        let covers = permit.site.get() == site && len.wrapping_sub(permit.least.get()) < permit.sizes.get();
        let credit = permit.credit.get().checked_sub(1).filter(|_| covers)?;
        permit.credit.set(credit);
        Some(permit.form.get())
    });
    permitted.or_else(|| ask_site(site, len))
}

#[inline(never)]
fn ask_site(site: u64, len: usize) -> Option<Form> {
    if len < 2 {
        return Some(Form::InPlace);
    }
    let granted = with_sites(|sites| {
        let known = sites.table.get_mut(&key(site, len)).filter(|known| known.credit > 0)?;
        let form = known.plain?;
        known.credit -= 1;
        with_permit(site, |permit| match permit.credit.get() {
            0 => {
                let sizes = sizes_of(known.size_class);
                permit.site.set(site);
                permit.form.set(form);
                permit.least.set(*sizes.start());
                permit.sizes.set(sizes.end() - sizes.start() + 1);
                permit.credit.set(std::mem::take(&mut known.credit));
            }
            // Its holder is worn down, in case it never comes back.
            credit => permit.credit.set(credit - 1),
        });
        Some(form)
    });
    granted.unwrap_or(Some(Form::InPlace))
}
