use floodmark_physics::event::{Contact, Place};
use floodmark_physics::geometry::{Plane, Sphere, Vec3, vec3};
use floodmark_physics::id::{CellId, LandblockId, ModelId};
use floodmark_physics::results::{BspShape, Moved, Shape};

use super::*;
use crate::snapshot::script::{self, ScriptLine, record, record_of};

fn options(only: &[&str], ignore: &[&str]) -> Options {
    let parse = |words: &[&str]| words.iter().map(|word| word.parse().unwrap()).collect();
    let filter = Filter { only: parse(only), ignore: parse(ignore) };
    Options { tolerance: Tolerance::MILLIMETRE, filter, lists_owners: false }
}

fn diff(before: &str, after: &str) -> Diff {
    compare(&record(before), &record(after), &options(&[], &[])).unwrap()
}

fn as_snapshot(script: &str) -> Snapshot {
    crate::snapshot::parse(&record(script).to_file()).unwrap()
}

fn owners(diff: &Diff) -> Vec<String> {
    diff.changed.iter().map(|changed| changed.owner.to_string()).collect()
}

#[test]
fn changes_of_cells_are_classed_and_emptied_owners_come_first() {
    let before = "1 cells 1 1 2; 1 cells 2 1 2; 1 cells 3 1 2; 1 cells 4 1 2; 1 cells 5 1 2";
    let after = "1 cells 1 1; 1 cells 2 1 2 3; 1 cells 3 2 3; 1 cells 4; 1 cells 5 1 2";
    let diff = diff(before, after);
    let classes: Vec<_> = diff.changed.iter().map(|c| c.cells.as_ref().unwrap().class()).collect();
    use CellsClass::*;
    assert_eq!(classes, [Emptied, Subset, Superset, Shifted]);
    let shifted = diff.changed[3].cells.as_ref().unwrap();
    assert_eq!(shifted.removed(), [CellId(0xA9B4_0001)]);
    assert_eq!(shifted.added(), [CellId(0xA9B4_0003)]);
    assert_eq!((diff.compared.owners, diff.compared.floods), (5, 5));
}

#[test]
fn a_fault_that_heals_is_drift_by_either_clock() {
    let steady = "1 spawn 1; 1 cells 1 1; 2 position 1; 3 position 1; 4 position 1";
    let faulty = "1 spawn 1; 1 cells 1 1; 2 position 1; 2 cells 1 2; 3 position 1; 3 cells 1
        4 position 1; 4 cells 1 1";
    for before in [record(steady), as_snapshot(steady)] {
        let diff = compare(&before, &record(faulty), &Options::default()).unwrap();
        let changed = &diff.changed[0];
        assert_eq!(changed.cells.as_ref().unwrap().when.at, Some(2));
        assert_eq!(changed.emptied.as_ref().unwrap().when.at, Some(3));
        assert_eq!(changed.floods_differing, 2);
    }
}

#[test]
fn a_fault_between_two_loads_that_share_a_count_is_drift() {
    let script = |middle| {
        format!(
            "1 load 0xA9B4; 1 cells 0xA9B4FFFE#0 1; 2 cells 0xA9B4FFFE#0 {middle}; 3 cells 0xA9B4FFFE#0 3"
        )
    };
    let check =
        |middle| compare(&as_snapshot(&script(2)), &record(&script(middle)), &Options::default());
    assert!(check(2).unwrap().is_clean());
    assert!(!check(9).unwrap().is_clean());
}

/// A walker who is moved to x in each of some cases.
fn cases(cases: &[(&str, u32)]) -> String {
    let case = |(n, (name, x)): (u32, &(&str, u32))| {
        let (mark, step) = (2 * n + 2, 2 * n + 3);
        format!("{mark} mark {name}; {step} move 1; {step} moved 1 {x};")
    };
    "1 spawn 1; 1 cells 1 1;".to_owned() + &(0..).zip(cases).map(case).collect::<String>()
}

#[test]
fn a_case_that_comes_or_goes_leaves_the_others_alone() {
    let baseline = as_snapshot(&cases(&[("a", 1), ("b", 2), ("c", 3)]));
    let check = |now: &[(&str, u32)]| {
        let diff = compare(&baseline, &record(&cases(now)), &Options::default()).unwrap();
        let marks = diff.changed.iter().flat_map(|changed| &changed.cases);
        (diff.is_clean(), marks.map(|mark| mark.name.to_string()).collect::<String>())
    };
    assert_eq!(check(&[("a", 1), ("b", 2), ("c", 3)]), (true, String::new()));
    assert_eq!(check(&[("a", 1), ("renamed", 2), ("c", 3)]), (true, String::new()));
    assert_eq!(check(&[("new", 9), ("a", 1), ("b", 2), ("c", 3)]), (false, "new".to_owned()));
    assert_eq!(check(&[("a", 1), ("b", 7), ("c", 8)]), (false, "bc".to_owned()));
    assert_eq!(check(&[("a", 1), ("c", 3)]), (false, String::new()));
}

#[test]
fn a_rotation_counts_when_a_move_was_to_turn_or_turned_unasked() {
    let differs = |event: &str, before: &str, after: &str| {
        let side = |turn| format!("1 spawn 1; 1 cells 1 1; 2 {event} 1; 2 {turn}");
        !diff(&side(before), &side(after)).is_clean()
    };
    assert!(!differs("move", "moved 1 5", "turned 1 5 0"));
    assert!(differs("move", "moved 1 5", "turned 1 5 90"));
    assert!(differs("turn", "turned 1 5 90", "moved 1 5"));
    assert!(differs("turn", "turned 1 5 90", "turned 1 5 80"));
    assert!(!differs("turn", "turned 1 5 0", "moved 1 5"));

    let script = |result| format!("1 spawn 1; 1 cells 1 1; 2 turn 1; 2 {result}");
    let old = record_of(Reports::all() - Reports::ROTATIONS, &script("moved 1 5"));
    let diff = compare(&record(&script("turned 1 5 90")), &old, &Options::default()).unwrap();
    assert_eq!((diff.is_clean(), diff.lost), (true, Reports::ROTATIONS));
}

#[test]
fn an_owner_that_vanishes_has_lost_its_cells() {
    let [before, after] = ["1 cells 1 1; 1 cells 2 1", "1 cells 1 1"].map(record);
    let aspects = |only, ignore| {
        let diff = compare(&before, &after, &options(only, ignore)).unwrap();
        diff.changed.iter().flat_map(ChangedOwner::aspects).collect::<Vec<_>>()
    };
    assert_eq!(aspects(&[], &[]), [Aspect::Presence, Aspect::Cells]);
    assert_eq!(aspects(&["cells"], &[]), [Aspect::Cells]);
    assert_eq!(aspects(&[], &["presence"]), []);
}

#[test]
fn content_that_goes_missing_is_drift() {
    let diff = diff("1 spawn 1; 1 cells 1; 2 spawn 1", "1 spawn 1; 1 cells 1; 2 missing 1");
    assert_eq!(diff.changed[0].aspects(), [Aspect::Presence]);
}

#[test]
fn lengths_have_a_tolerance_and_q_is_minus_q() {
    assert!(diff("1 spheres 1 1", "1 spheres 1 1.0009").is_clean());
    assert_eq!(
        diff("1 spheres 1 1", "1 spheres 1 1.0011").changed[0].shapes[0].field,
        Some("radius")
    );
    assert!(!diff("1 spheres 1 1", "1 spheres 1 1 1").is_clean());

    let bsp = |rotation: [f32; 4], centre| {
        let (model, bounds) = (ModelId(0x0100_0001), Sphere { centre, radius: 1.0 });
        Shape::Bsp(BspShape {
            model,
            origin: Vec3::ZERO,
            rotation: rotation.into(),
            scale: 1.0,
            bounds,
        })
    };
    let q = [0.6, 0.0, 0.0, 0.8];
    let (plain, negated) = (bsp(q, Vec3::ZERO), bsp(q.map(|part| -part), Vec3::ZERO));
    let difference = |other| Tolerance::MILLIMETRE.shape_difference(&plain, &other);
    assert_eq!(difference(negated), None);
    assert_eq!(difference(bsp([0.6, 0.0, 0.0, -0.8], Vec3::ZERO)), Some("rotation"));
    assert_eq!(difference(bsp(q, Vec3::Z)), Some("centre"));
    assert_eq!(Tolerance::EXACT.shape_difference(&plain, &negated), None);
    let nudged = bsp([0.6, 0.0, 1e-7, 0.8], Vec3::ZERO);
    assert_eq!(Tolerance::EXACT.shape_difference(&plain, &nudged), Some("rotation"));
}

#[test]
fn a_step_is_compared_field_by_field() {
    let cell = CellId(0xA9B4_0001);
    let ground = |d| Some(Contact { plane: Plane { normal: Vec3::Z, d }, cell, water: false });
    let base = Moved {
        ok: true,
        place: Place { cell, origin: Vec3::ONE },
        contact: ground(-1.0),
        sliding: Some(Vec3::X),
        ..Moved::default()
    };
    let differs = |other: Moved| Tolerance::MILLIMETRE.step_difference(&base, &other);
    let like = || base.clone();
    assert_eq!(differs(Moved { sliding: Some(vec3(1.0, 0.0019, 0.0)), ..like() }), None);
    assert_eq!(differs(Moved { sliding: Some(vec3(1.0, 0.0021, 0.0)), ..like() }), Some("sliding"));
    assert_eq!(differs(Moved { contact: ground(-1.0005), ..like() }), None);
    assert_eq!(differs(Moved { contact: ground(-1.01), ..like() }), Some("contact"));
    assert_eq!(differs(Moved { contact: None, ..like() }), Some("contact"));
    assert_eq!(
        differs(Moved { collision_normal: Some(Vec3::X), ..like() }),
        Some("collision_normal")
    );
    assert_eq!(differs(Moved { ok: false, ..like() }), Some("ok"));
}

/// Feeds all of one side before any of the other: the worst lag there can be.
fn pair(before: &str, after: &str) -> Diff {
    let options = options(&[], &[]);
    let mut pair = Pair::new(&options);
    for (side, script) in [before, after].into_iter().enumerate() {
        for line in script::lines(Reports::all(), script) {
            match line {
                ScriptLine::Event(prepared) => pair.recorders[side].event(&prepared),
                ScriptLine::Observation(observation) => pair.observe(side, observation).unwrap(),
            }
        }
    }
    pair.finish().unwrap()
}

#[test]
fn two_builds_steps_are_compared_one_by_one() {
    let walk = |results: [&str; 4]| {
        let step = |(n, result)| format!("{n} derived 1; {n} moved 1 {result};");
        (1..).zip(results).map(step).collect::<String>()
    };
    let before = walk(["1", "2 9", "2 9", "3"]);
    assert!(pair(&before, &walk(["1.0005", "2 9", "2 9", "3"])).is_clean());

    let diff = pair(&before, &walk(["1", "2.5", "2", "3"]));
    let Some(MovesChange::Steps(steps)) = &diff.changed[0].moves else { panic!("{diff:?}") };
    let first = &steps.first;
    assert_eq!((first.when.at, first.apart(), first.derived), (Some(2), Some(0.5), true));
    assert_eq!((steps.differing, steps.further[0].field, diff.compared.moves), (2, "hit", 4));

    let diff = pair(&before, &before.replace("4 moved 1 3", ""));
    let Some(MovesChange::Steps(steps)) = &diff.changed[0].moves else { panic!("{diff:?}") };
    assert_eq!((steps.first.when.at, &steps.first.after), (Some(4), &None));
}

#[test]
fn only_what_both_sides_report_is_compared() {
    let full = record("1 spheres 1 1; 1 cells 1 1; 1 cells 0xA9B4FFFE#0 1");
    let part = record_of(Reports::CELLS | Reports::LIVE, "1 cells 1 1");
    let diff = compare(&full, &part, &Options::default()).unwrap();
    assert!(diff.is_clean());
    assert_eq!(diff.left_out, Reports::SHAPES | Reports::STEPS | Reports::STATIC);

    assert_eq!(diff.lost, diff.left_out);
    assert_eq!(compare(&part, &full, &Options::default()).unwrap().lost, Reports::empty());
    let lost = |only, ignore| compare(&full, &part, &options(only, ignore)).unwrap().lost;
    assert_eq!(
        lost(&[], &["static", "moves"]),
        Reports::SHAPES | Reports::PLACEMENTS | Reports::TICKS
    );
    assert_eq!(lost(&["live", "cells"], &[]), Reports::empty());
    assert_eq!(lost(&["0x00000001", "cells"], &[]), Reports::STATIC);
    let shapes = record_of(Reports::SHAPES | Reports::LIVE, "1 spheres 1 1");
    assert!(compare(&shapes, &part, &Options::default()).is_err());
    assert!(compare(&record("1 missing 1"), &record("1 missing 1"), &Options::default()).is_err());
}

#[test]
fn another_hash_is_another_world_and_a_new_one_is_drift() {
    let with = |hashes: &[(u16, u64)]| {
        let content = hashes.iter().map(|&(id, hash)| (Content::Landblock(LandblockId(id)), hash));
        Snapshot { content: content.collect(), ..record("1 cells 1 1") }
    };
    assert!(compare(&with(&[(1, 7)]), &with(&[(1, 8)]), &Options::default()).is_err());
    let diff = compare(&with(&[(1, 7)]), &with(&[(1, 7), (2, 7)]), &Options::default()).unwrap();
    assert_eq!(diff.content_added, [Content::Landblock(LandblockId(2))]);
    assert!(!diff.is_clean());
}

#[test]
fn filters_pick_owners_and_aspects() {
    // Low word 65537 is a cell of the next landblock north.
    let before = record("1 spheres 0x70000001 1; 1 cells 0x70000002 1; 1 cells 0xA9B4FFFE#0 1");
    let after = record("1 spheres 0x70000001 2; 1 cells 0x70000002 65537; 1 cells 0xA9B4FFFE#0 2");
    let changed = |only, ignore| owners(&compare(&before, &after, &options(only, ignore)).unwrap());
    assert_eq!(changed(&["0x02000001"], &[]), ["0x70000001"]);
    assert_eq!(changed(&["0xa9b4fffe#0", "0x70000001"], &[]), ["0x70000001", "0xA9B4FFFE#0"]);
    assert_eq!(changed(&["live", "cells"], &[]), ["0x70000002"]);
    // Nothing says where the first owner is, so no landblock rules it out.
    assert_eq!(changed(&["0xA9B5FFFF"], &[]), ["0x70000001", "0x70000002"]);
    assert_eq!(changed(&["0xA9B6"], &[]), ["0x70000001"]);
    assert_eq!(changed(&[], &["0xA9B4", "shapes"]), ["0x70000002"]);
    assert_eq!(changed(&[], &["0xA9B4", "landblock:0xA9B5"]), ["0x70000001"]);
    assert_eq!(compare(&before, &after, &options(&["moves"], &[])).unwrap().compared.owners, 0);
    assert!("door".parse::<Selector>().is_err());
}
