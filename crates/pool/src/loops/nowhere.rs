//! Stands in for `whereabouts` on systems that are left to place threads alone.

pub fn cpu_tag() -> u32 {
    0
}

pub fn make_way() {}

pub struct Whereabouts {
    pub id: i32,
}

impl Whereabouts {
    pub fn of_this_thread(_hirer_tag: u32) -> Whereabouts {
        Whereabouts { id: 0 }
    }

    pub fn avoid(&self, _tag: u32) {}

    pub fn step_aside(&self) {}

    pub fn keep_away(&self) -> Option<()> {
        None
    }

    pub fn draw_if_stalled(&self, _is_done: &dyn Fn() -> bool) {}
}
