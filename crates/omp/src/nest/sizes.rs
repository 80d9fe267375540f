//! Gives each launch the tuner for its team and its size. Reading a size costs a little, so it is done for every launch
//! only while that can change the choice.

use trimtab_engine::{Size, Tuner};

/// One thread is right for any launch shorter than this, so smaller sizes need no tuners of their own.
const WORTH_TELLING_NS: u64 = 1_000;
/// After this many launches with no change of size that matters, sizes are read only for launches that are timed.
const WATCHED_LAUNCHES: u32 = 1024;

/// One site's tuners, the latest first.
#[derive(Default)]
pub struct Tuners {
    all: Vec<Tuner>,
    /// How many more launches are to have their size read.
    watchful: u32,
}

impl Tuners {
    /// `read` gives the launch's iterations, and `new` a tuner for a size and the work that is foreseen there.
    #[inline(always)]
    pub fn pick(
        &mut self,
        members: u32,
        read: impl FnOnce() -> Option<u64>,
        new: impl FnOnce(Size, Option<u64>) -> Tuner,
    ) -> &mut Tuner {
        let is_same = |tuner: &Tuner| tuner.members() == members && !tuner.will_observe();
        if self.watchful > 0 || !self.all.first().is_some_and(is_same) {
            self.follow(members, Size(if members > 1 { read() } else { None }), new);
        }
        &mut self.all[0]
    }

    #[inline]
    fn follow(&mut self, members: u32, size: Size, new: impl FnOnce(Size, Option<u64>) -> Tuner) {
        self.watchful = self.watchful.saturating_sub(1);
        let fits = |tuner: &Tuner| tuner.members() == members && tuner.size_class() == size.class();
        let latest = self.all.first().filter(|tuner| tuner.members() == members);
        if let Some(latest) = latest.filter(|latest| !fits(latest)) {
            let is_short = |size| latest.work_at(size).is_some_and(|ns| ns < WORTH_TELLING_NS);
            if !(is_short(size) && is_short(latest.size())) || latest.is_recorded() {
                self.watchful = WATCHED_LAUNCHES;
            } else if self.watchful == 0 {
                return self.all[0].resize(size);
            }
        }
        let found = self.all.iter().position(fits).unwrap_or_else(|| self.add(members, size, new));
        self.all.swap(0, found);
        self.all[0].resize(size);
    }

    #[cold]
    fn add(&mut self, members: u32, size: Size, new: impl FnOnce(Size, Option<u64>) -> Tuner) -> usize {
        trimtab_pool::undisturbed(|| {
            let others = self.all.iter().filter(|tuner| tuner.members() == members);
            let foreseen = others.filter_map(|tuner| Some((tuner.size_class(), tuner.work_at(size)?)));
            let nearest = foreseen.min_by_key(|(class, _)| class.abs_diff(size.class()));
            self.all.push(new(size, nearest.map(|(_, ns)| ns)));
        });
        self.all.len() - 1
    }
}
