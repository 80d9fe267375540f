//! Each order is accepted or taken back, once, and its data comes with it. No wake-up is lost.

use std::sync::Arc;

use crate::explore::{Plain, explore, spawn};
use crate::protocol::desk::{Desk, LEAST_ORDER, Spot};

#[derive(Default)]
struct Shared {
    desk: Desk,
    /// Each order's data. It is written once before it is placed, and once by whoever runs the order.
    orders: [Plain; 2],
}

fn word(number: usize) -> usize {
    (number + 1) * LEAST_ORDER
}

impl Shared {
    /// A busy owner's orders go to the tray, and an idle one's to the front.
    fn new(is_idle: bool) -> Arc<Shared> {
        let shared = Arc::new(Shared::default());
        if is_idle {
            shared.desk.open();
        }
        shared
    }

    fn place(&self, number: usize) -> Option<Spot> {
        self.orders[number].bump();
        self.desk.place(word(number))
    }

    fn run(&self, word: usize) {
        assert_eq!(self.orders[word / LEAST_ORDER - 1].bump(), 1, "an order ran twice");
    }

    /// The owner looks once, and then sleeps.
    fn accept(&self) -> Option<()> {
        self.desk.accept(|ready| ready()).map(|word| self.run(word))
    }

    /// Places an order and at once tries to take it back. Says whether that left it with the owner.
    fn place_and_regret(&self, number: usize) -> bool {
        let is_accepted = self.place(number).is_some_and(|spot| !self.desk.retract(word(number), spot));
        if !is_accepted {
            self.run(word(number));
        }
        is_accepted
    }

    fn close(&self) {
        // SAFETY: the desk outlives the call, and the models close it only once its orders are gone.
        unsafe { Desk::close(&self.desk) };
    }
}

#[test]
fn an_order_wakes_the_owner_and_brings_its_data() {
    for is_idle in [true, false] {
        explore(5, move || {
            let shared = Shared::new(is_idle);
            let owner = spawn(&shared, Shared::accept);
            assert!(shared.place(0).is_some());
            assert!(owner.join().unwrap().is_some());
        });
    }
}

#[test]
fn an_order_is_accepted_or_retracted_and_never_both() {
    for is_idle in [true, false] {
        explore(4, move || {
            let shared = Shared::new(is_idle);
            let owner = spawn(&shared, |shared| std::iter::from_fn(|| shared.accept()).count());
            let is_accepted = shared.place_and_regret(0);
            shared.close();
            assert_eq!(owner.join().unwrap(), usize::from(is_accepted));
        });
    }
}

#[test]
fn a_busy_owner_and_the_placer_do_not_both_empty_the_tray() {
    explore(5, || {
        let shared = Shared::new(false);
        let owner = spawn(&shared, |shared| shared.desk.take_waiting().map(|word| shared.run(word)));
        let is_accepted = shared.place_and_regret(0);
        assert_eq!(owner.join().unwrap().is_some(), is_accepted);
    });
}

#[test]
fn closing_wakes_the_waiter_and_brings_the_results() {
    explore(5, || {
        let shared = Shared::new(false);
        let waiter = spawn(&shared, |shared| {
            assert!(shared.desk.is_closed() || shared.accept().is_none());
            shared.orders[0].get()
        });
        shared.orders[0].bump();
        shared.close();
        assert_eq!(waiter.join().unwrap(), 1);
    });
}

#[test]
fn two_placers_at_an_idle_desk_are_both_served() {
    explore(3, || {
        let shared = Shared::new(true);
        let owner = spawn(&shared, |shared| [shared.accept(), shared.accept()]);
        let rival = spawn(&shared, |shared| shared.place(1));
        // The second can find the front busy, but never the tray full as well.
        assert!(shared.place(0).is_some() && rival.join().unwrap().is_some());
        assert_eq!(owner.join().unwrap(), [Some(()); 2]);
    });
}

#[test]
fn a_retraction_does_not_strand_another_placers_order() {
    explore(2, || {
        let shared = Shared::new(true);
        let owner = spawn(&shared, |shared| {
            // It never returns if order 1 is forgotten.
            while shared.desk.accept(|ready| ready()).inspect(|&word| shared.run(word)) != Some(word(1)) {}
        });
        let rival = spawn(&shared, |shared| shared.place_and_regret(0));
        assert!(shared.place(1).is_some());
        rival.join().unwrap();
        owner.join().unwrap();
        assert_eq!(shared.orders.each_ref().map(Plain::get), [2, 2]);
    });
}

#[test]
fn a_full_tray_refuses_the_second_placer() {
    explore(3, || {
        let shared = Shared::new(false);
        let rival = spawn(&shared, |shared| shared.place(1));
        let spots = [shared.place(0), rival.join().unwrap()];
        let placed = Vec::from_iter((0..2).filter(|&number| spots[number] == Some(Spot::Tray)).map(word));
        assert_eq!(placed, [shared.desk.take_waiting().unwrap()]);
    });
}
