//! A model's file gives back the model that was written, or is refused.

use trimtab_space::model::*;

fn model() -> Model {
    let actions: Vec<_> = Action::all(Door::Region, 16).collect();
    let leaf = |index: usize| Tree::of(Advice { action: actions[index], confidence: 0.97, cases: 12 });
    let extra = Feature::ALL.len() as u8;
    let grow = |tree, index| Tree::split([0, 3, extra][index % 3], 1234.5 * index as f32, leaf(index), tree);
    let tree = (1..actions.len()).fold(leaf(0), grow);
    let bounds = vec![Bound { slot: extra, least: f32::NEG_INFINITY, most: 1e-7 }];
    let rule = |door, stage| Rule { door, stage, covers: bounds.clone(), tree: tree.clone() };
    let known = |name: &str, rules| {
        let sites = vec!["ab12+40".into(), "src/my file.rs:3:5".into()];
        Known { name: name.into(), sites, likeness: bounds.clone(), rules }
    };
    Model {
        about: vec![("method".into(), "lost-time, 99% é".into())],
        extras: vec!["app:deck=end then split".into()],
        rules: vec![rule(Door::Region, Stage::Timed), rule(Door::Loop, Stage::Timed)],
        known: vec![known("solve #1", vec![rule(Door::Region, Stage::First)]), known("rule", Vec::new())],
        recogniser: Some(Tree::split(10, f32::NEG_INFINITY, Tree::of(1), Tree::of(0))),
        ..Model::empty(Objective::Efficiency, 16)
    }
}

#[test]
fn a_model_comes_back_however_its_file_was_saved() {
    let text = model().to_string();
    let saved =
        [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', " \n\n"), text.trim().into()];
    for text in saved.iter().chain([&text]) {
        assert_eq!(text.parse(), Ok(model()));
    }
}

#[test]
fn a_line_break_in_a_name_adds_no_line() {
    let mut model = model();
    model.known[0].name = "a\nsite b".into();
    let read: Model = model.to_string().parse().unwrap();
    assert_eq!((&*read.known[0].name, &read.known[0].sites), ("a site b", &model.known[0].sites));
}

#[test]
fn every_truncation_is_refused() {
    let text = model().to_string();
    for length in 0..text.trim_end().len() {
        assert!(String::from_utf8_lossy(&text.as_bytes()[..length]).parse::<Model>().is_err(), "at {length}");
    }
}

#[test]
fn a_changed_byte_is_refused_or_changes_nothing() {
    let (model, text) = (model(), model().to_string());
    for seed in 0u32..3000 {
        let (mut bytes, random) = (text.clone().into_bytes(), trimtab_space::fnv([seed.to_le_bytes()]));
        let (at, byte) = ((random >> 24) as usize % bytes.len(), (random >> 16) as u8);
        match seed % 3 {
            0 => bytes[at] = byte,
            1 => bytes.insert(at, byte),
            _ => drop(bytes.remove(at)),
        }
        assert!(String::from_utf8_lossy(&bytes).parse::<Model>().ok().is_none_or(|read| read == model), "seed {seed}");
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let text = model().to_string();
    let mut dangling = model();
    dangling.known.pop();
    let read = |text: &str| text.parse::<Model>().unwrap_err();
    assert_eq!(read("{}"), Unreadable::Foreign);
    assert_eq!(read(&text.replace("model 1", "model 2")), Unreadable::Version);
    assert_eq!(read(&text.replace("cores 16", "cores 17")), Unreadable::Damaged);
    assert_eq!(read(&(text + &" ".repeat(MOST_BYTES))), Unreadable::TooLarge);
    assert!(matches!(read(&dangling.to_string()), Unreadable::Line(_)));
}
