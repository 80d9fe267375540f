//! A piston drives into a tube of two gases, on a mesh that moves with them. It shows loops through lists of indices.
//!
//! `cargo run --release -p trimtab --example mesh`

use std::error::Error;

use trimtab::{Distinct, IndexSet, MinLoc, Policy, Scatter, Sum, forall, indexed, reduce, try_forall, with_feature};

/// Zone `z` lies between nodes `z` and `z + 1`. Every zone and node has a mass of 1, and zones begin 1 wide.
const ZONES: usize = 20_000;
const PISTON_SPEED: f64 = 0.1;

/// A material's name, its zones, and its pressure at a density.
type Material = (&'static str, Distinct, fn(f64) -> f64);

/// Returns the zones' widths, and the time reached.
fn simulate(steps: usize, courant: f64) -> Result<(Vec<f64>, f64), Box<dyn Error>> {
    // An index set mixes ranges and lists. `Distinct` checks once that none repeats, so loops may write through it.
    let bubbles = [40, 43, 47];
    let air: IndexSet = (0..ZONES / 2).filter(|zone| !bubbles.contains(zone)).collect();
    let argon = IndexSet::from(ZONES / 2..ZONES).with(bubbles);
    let materials: [Material; 2] = [
        ("air", Distinct::new(air)?, |density| density),
        ("argon", Distinct::new(argon)?, |density| density.powf(5.0 / 3.0)),
    ];
    let ends = Distinct::new([0, ZONES])?;
    // Each zone has two corners, and neighbours share a node. Indices that repeat need a `Scatter`.
    let corners_to_nodes = Scatter::new((0..ZONES).flat_map(|zone| [zone, zone + 1]));

    let (mut width, mut pressure, mut velocity) = (vec![1.0; ZONES], vec![0.0; ZONES], vec![0.0; ZONES + 1]);
    let mut time = 0.0;
    for _ in 0..steps {
        for (name, zones, pressure_at) in &materials {
            // One loop costs more for one material than for the other, so each is tuned apart.
            with_feature("material", *name, || {
                forall(indexed(zones.select(&mut pressure)), |(zone, p)| *p = pressure_at(1.0 / width[zone]));
            });
        }

        let crossing_time = |(width, pressure): (&f64, &f64)| (width / pressure).sqrt();
        let (shortest, limiting_zone) = reduce((&width, &pressure), MinLoc, crossing_time).ok_or("no zones")?;
        let dt = courant * shortest;
        time += dt;

        corners_to_nodes.update(&mut velocity, |velocity, corner| {
            let outward = if corner % 2 == 0 { -1.0 } else { 1.0 };
            *velocity += dt * outward * pressure[corner / 2];
        });
        forall((ends.select(&mut velocity), &[PISTON_SPEED, 0.0]), |(velocity, imposed)| *velocity = *imposed);

        try_forall(indexed(&mut width), |(zone, width)| {
            *width += dt * (velocity[zone + 1] - velocity[zone]);
            if *width > 0.0 {
                Ok(())
            } else {
                Err(format!("zone {zone} tangled in a step set by zone {limiting_zone}"))
            }
        })?;
    }
    Ok((width, time))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (width, time) = simulate(500, 0.3)?;
    let length = reduce(&width, Sum, |&width| width);
    assert!((length - (ZONES as f64 - PISTON_SPEED * time)).abs() < 1e-6);
    assert!(width[60] < 0.95, "the wave has passed the bubbles");
    println!("at time {time:.1} the tube is {length:.2} long");

    assert!(Policy::serial().scope(|| simulate(500, 0.3))? == (width, time), "a serial run gives the same bits");
    println!("with too long a step: {}", simulate(500, 3.0).expect_err("it is unstable"));
    Ok(())
}
