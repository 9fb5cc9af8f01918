use floodmark_physics::geometry::{Cylinder, Sphere, vec3};
use floodmark_physics::id::{LandblockId, MotionTableId};
use floodmark_physics::results::BspShape;
use floodmark_physics::results::Shape;
use proptest::prelude::*;

use super::format1::{MoveLine, MoveSummary};
use super::script::{record, record_of};
use super::*;
use crate::observation::Inventory;
use crate::support::spill::Spill;

/// The owners' lines, without blank ones.
fn body(snapshot: &Snapshot) -> String {
    let owners = snapshot.owners.iter().map(|(owner, history)| format!("{owner}{history}"));
    owners.collect::<String>().trim_end().to_owned()
}

#[test]
fn changes_are_placed_by_the_owners_own_count() {
    let script = "1 spawn 1 Door; 1 spheres 1 0.5; 1 cells 1 1
        2 spawn 2; 3 position 1; 4 position 1; 4 cells 1 1 2
        5 load 0xA9B3; 5 cells 1 1 2 3
        6 position 1; 6 gone 1; 7 position 2; 8 position 2; 8 cells 1 1";
    let expected = r#"0x00000001 "Door" setup 0x02000001
  +1 shapes sphere at (0, 0, 0) r 0.5
     cells 0xA9B40001
  +2 cells 0xA9B40001 0xA9B40002
  load +1 cells 0xA9B40001 0xA9B40002 0xA9B40003
  +1 gone
  late +2 cells 0xA9B40001"#;
    assert_eq!(body(&record(script)), expected);
}

#[test]
fn observations_may_lag_behind_their_events() {
    let prompt = "1 spawn 1; 1 cells 1 1; 2 position 1; 3 position 1; 3 cells 1 2; 4 position 1";
    let lagging = "1 spawn 1; 2 position 1; 3 position 1; 4 position 1; 1 cells 1 1; 3 cells 1 2";
    assert_eq!(record(prompt), record(lagging));
    assert!(body(&record(lagging)).ends_with("+2 cells 0xA9B40002"));
}

#[test]
fn repeats_and_all_but_the_last_fact_of_an_event_leave_no_line() {
    let plain = "1 spawn 1; 1 spheres 1 1; 1 cells 1 1; 2 position 1; 3 spawn 1";
    let noisy = "1 spawn 1; 1 cells 1 9; 1 cells 1 1; 1 spheres 1 1
        2 position 1; 2 cells 1 9; 2 cells 1 1; 2 spheres 1 1
        3 spawn 1; 3 gone 1; 3 spheres 1 1; 3 cells 1 1; 3 gone 7";
    assert_eq!(record(noisy), record(plain));
}

#[test]
fn a_static_counts_the_loads_and_unloads_of_its_own_landblock_and_then_its_neighbours() {
    let script = "1 load 0xA9B4; 1 cells 0xA9B4FFFE#0 1
        2 load 0x0101; 3 load 0xA9B3; 3 cells 0xA9B4FFFE#0 1 2
        4 unload 0xA9B4; 4 gone 0xA9B4FFFE#0
        6 load 0xA9B4; 6 cells 0xA9B4FFFE#0 1 2";
    let expected = "0xA9B4FFFE#0
  +1 cells 0xA9B40001
  load +1 cells 0xA9B40001 0xA9B40002
  +1 gone
  +1 cells 0xA9B40001 0xA9B40002";
    assert_eq!(body(&record(script)), expected);
}

#[test]
fn what_a_build_does_not_claim_to_report_is_left_out() {
    let script = "1 spawn 1; 1 spheres 1 1; 1 cells 1 1; 1 cells 0xA9B4FFFE#0 1";
    let snapshot = record_of(Reports::CELLS | Reports::LIVE, script);
    assert_eq!(body(&snapshot), "0x00000001 setup 0x02000001\n  +1 cells 0xA9B40001");
}

fn walk(steps: u64, x: impl Fn(u64) -> &'static str) -> Vec<MoveLine> {
    let step =
        |n| format!("{n} {} 1; {n} moved 1 {};", if n > 128 { "derived" } else { "move" }, x(n));
    let mut snapshot = record(&(1..=steps).map(step).collect::<String>());
    let (owner, history) = snapshot.owners.pop_first().unwrap();
    format1::move_lines(owner, &history)
}

#[test]
fn in_format_1_steps_become_first_contacts_and_a_digest_for_each_64() {
    let lines = walk(130, |n| if n >= 70 { "2 9" } else { "1" });
    let shape = |line: &MoveLine| match line.kind {
        MoveSummary::Steps { first, last, .. } => (first, last, line.derived),
        MoveSummary::Touches(_) => (line.when.at.unwrap(), 0, line.derived),
    };
    let shapes: Vec<_> = lines.iter().map(shape).collect();
    assert_eq!(shapes, [(1, 64, false), (70, 0, false), (65, 128, false), (129, 130, true)]);
}

#[test]
fn one_bit_of_one_step_changes_only_its_own_digest() {
    let (plain, nudged) =
        (walk(130, |_| "1"), walk(130, |n| if n == 70 { "1.0000001" } else { "1" }));
    let same: Vec<_> = plain.iter().zip(&nudged).map(|(a, b)| a == b).collect();
    assert_eq!(same, [true, false, true]);
    assert_eq!(walk(3, |_| "-0.0")[0].kind, walk(3, |_| "0")[0].kind);
}

const EVERY_LINE: &str = r#"---
source: floodmark
---
floodmark snapshot 2
reports shapes cells moves placements
owners live static
recorded

owner 0x7A9B4010 "A \"door\", (sic)\n\u001b" setup 0x020019FF
  +1 shapes bsp 0x010044B5 at (0, 0, 1.26) r 1.975
        and bsp 0x010044B6 at (0, -1, 0) r 2 centre (0, 0.1, 0) rotation (0, 0, 0, 1) scale 1.5
        and cylinder at (0, 0, 0) r 0.4 h 1.2
     cells 0xA9B40029 0xA9B4013F
  load +2 cells none
  +1 missing cell 0xA9B40999
  +2 load +1 late +7 gone
  case "one (of two)"
  +1 place failed
     shapes of 0x02000001 sphere at (0, 0, 0.475) r 0.48
  +1 place 1 2 3
     in 0xA9B40029
     on (0, 0, 1) d -3 of 0xA9B40029 water
     walk 1 2.5 3
  +3 case "two"
  +1 move 1 2 3 hit 0x80000002 0x80000003 normal (1, 0, 0) sliding (0, 1, 0) rotation (0, 0, 0, 1)
     on nothing
     unknown ok hit
  +1 move 0 0 0 failed
     in 0x00000000
  +1 move 0 0 0
     unknown nothing
  case "three"

owner 0xA9B4FFFF#3.7.2 gfxobj 0x01000012
  +1 misplaced at (1, 2, 3.63) for (1, 2, 3)
     shapes none

owner 0xA9B4FFFF#extra.0
  +1 misplaced at (1, 2, 3)

content
  setup 0x020019FF  0123456789abcdef
  motion-table 0x09000001  0000000000000001
  landblock 0xA9B4FFFF  ffffffffffffffff
end
"#;

const FORMAT_1: &str = r#"---
source: floodmark
---
floodmark snapshot 1
reports shapes cells moves
owners live static

0x7A9B4010 "A \"door\", (sic)\n\u001b" setup 0x020019FF
  #1  shapes  bsp 0x010044B5 at (0, 0, 1.26) r 1.975
          and bsp 0x010044B6 at (0, -1, 0) r 2 centre (0, 0.1, 0) rotation (0, 0, 0, 1) scale 1.5
          and cylinder at (0, 0, 0) r 0.4 h 1.2
  #1  cells   0xA9B40029 0xA9B4013F
  #1+  cells   none
  #2  missing cell 0xA9B40999
  #4  gone
  #5  shapes  of 0x02000001  sphere at (0, 0, 0.475) r 0.48
  #7  touches 0x80000002 ends 0xA9B40029 (1, 2, 3)
  #6  steps   1 to 2 digest 00000000000000ff ends 0xA9B40029 (1, 2, 3) derived

0xA9B4FFFF#3.7.2 gfxobj 0x01000012
  #1  shapes  none

content
  setup 0x020019FF  0123456789abcdef
  motion-table 0x09000001  0000000000000001
  landblock 0xA9B4FFFF  ffffffffffffffff
end
"#;

#[test]
fn every_kind_of_line_reads_back_as_written() {
    let snapshot = parse(EVERY_LINE).unwrap();
    assert_eq!(snapshot.to_file(), EVERY_LINE);
    let steps: Vec<_> = snapshot.owners.values().flat_map(|owner| owner.steps.iter()).collect();
    let counts: Vec<_> = steps.iter().map(|step| step.when.count.unwrap().events).collect();
    assert_eq!(counts, [5, 6, 6, 10, 11, 12]);
    let Step { derived: true, ref result, .. } = steps[2] else { panic!() };
    assert_eq!((result.place.cell.0, result.place.origin), (0xA9B4_0029, vec3(1.0, 2.5, 3.0)));
    assert!(result.contact.is_some_and(|contact| contact.water && contact.plane.d == -3.0));
}

#[test]
fn stored_snapshots_share_a_file_and_come_back_with_what_their_text_lacks() {
    let script = "1 load 0xA9B3; 2 mark cellar; 3 spawn 1 Door; 3 cells 1 1 2; 4 move 1
        4 moved 1 2.5 7; 5 mark stairs; 6 turn 1; 6 turned 1 3 90";
    let snapshots = [parse(EVERY_LINE).unwrap(), parse(FORMAT_1).unwrap(), record(script)];
    let store = Spill::default();
    let stored = snapshots.each_ref().map(|snapshot| Stored::new(snapshot, &store).unwrap());
    assert_eq!(stored.map(|stored| stored.read().unwrap()), snapshots);
}

#[test]
fn both_formats_spell_names_shapes_and_content_alike() {
    [EVERY_LINE, FORMAT_1].into_iter().for_each(|text| holds_the_door(&parse(text).unwrap()));
}

fn holds_the_door(snapshot: &Snapshot) {
    let door = &snapshot.owners[&"0x7A9B4010".parse().unwrap()];
    assert_eq!(door.name.as_deref(), Some("A \"door\", (sic)\n\u{1b}"));
    let ChangeKind::Shapes(Inventory { shapes, .. }) = &door.changes[0].kind else { panic!() };
    let turned = BspShape {
        model: ModelId(0x0100_44B6),
        origin: vec3(0.0, -1.0, 0.0),
        rotation: [0.0, 0.0, 0.0, 1.0].into(),
        scale: 1.5,
        bounds: Sphere { centre: vec3(0.0, 0.1, 0.0), radius: 2.0 },
    };
    let cylinder = Cylinder { base: vec3(0.0, 0.0, 0.0), radius: 0.4, height: 1.2 };
    assert_eq!(shapes[1..], [Shape::Bsp(turned), Shape::Cylinder(cylinder)]);
    assert_eq!(snapshot.content[&Content::MotionTable(MotionTableId(0x0900_0001))], 1);
    assert_eq!(snapshot.content[&Content::Landblock(LandblockId(0xA9B4))], u64::MAX);
}

#[test]
fn the_header_line_ends_and_a_byte_order_mark_do_not_matter() {
    let insta = EVERY_LINE.replace("source: floodmark", "source: tests/a.rs\nexpression: |\n  ---");
    let saved = format!("\u{FEFF}{}", insta.replace('\n', "\r\n"));
    assert_eq!(parse(&saved).unwrap(), parse(EVERY_LINE).unwrap());
}

#[test]
fn a_snapshot_cut_off_anywhere_is_refused() {
    for text in [EVERY_LINE, FORMAT_1] {
        for length in 0..text.trim_end().len() {
            assert!(parse(&text[..length]).is_err(), "{length}");
        }
    }
}

#[test]
fn damage_is_refused_at_its_line() {
    for (from, to, line) in [
        ("snapshot 2", "snapshot 3", 4),
        ("recorded\n", "\n", 27),
        ("cells moves", "moves", 13),
        (" moves placements", " placements", 23),
        (" moves placements", " moves", 18),
        ("live static", "live", 38),
        ("+2 load", "+0 load", 16),
        ("+2 load", "+4294967295 load", 16),
        ("  +1 place 1 2 3", "     place 1 2 3", 20),
        ("  +1 place 1 2 3", "  +1 gone", 21),
        ("  +1 place 1 2 3", "<<<<<<< HEAD", 20),
    ] {
        let error = parse(&EVERY_LINE.replace(from, to)).unwrap_err();
        assert_eq!(error.to_string(), format!("line {line}"), "{from}: {error:#}");
    }
    for (from, to, line) in [
        ("snapshot 1", "snapshot 0", 4),
        ("cells moves", "cells", 17),
        ("r 1.975", "r NaN", 9),
        ("  #4  gone", "<<<<<<< HEAD", 15),
        ("#4  gone", "#1  gone", 15),
        ("0xA9B4FFFF#3.7.2", "0x7A9B4010", 20),
        ("0123456789abcdef", "0123", 24),
        ("\nend\n", "\nend\nend\n", 28),
    ] {
        let error = parse(&FORMAT_1.replace(from, to)).unwrap_err();
        assert_eq!(error.to_string(), format!("line {line}"), "{error:#}");
    }
}

proptest! {
    #[test]
    fn any_number_and_name_read_back(radius in prop::num::f32::ANY, name in any::<String>()) {
        prop_assume!(radius.is_finite());
        let mut snapshot = record(&format!("1 spawn 1; 1 spheres 1 {radius:e}"));
        snapshot.timeline = None;
        for history in snapshot.owners.values_mut() {
            history.name = Some(name.clone());
            history.changes[0].when.at = None;
            history.setups.clear();
            history.landblocks.clear();
        }
        prop_assert_eq!(parse(&snapshot.to_file()).unwrap(), snapshot);
    }

    #[test]
    fn mangled_text_never_panics(
        edits in prop::collection::vec((0..EVERY_LINE.len(), 0..30_usize, "[\"#\n 0-9a-fxé+-]{0,4}"), 1..4),
    ) {
        let mut text = EVERY_LINE.as_bytes().to_vec();
        for (start, length, with) in edits {
            text.splice(start.min(text.len())..(start + length).min(text.len()), with.bytes());
        }
        if let Ok(snapshot) = parse(&String::from_utf8_lossy(&text)) {
            let text = snapshot.to_file();
            prop_assert_eq!(parse(&text).unwrap().to_file(), text);
        }
    }
}
