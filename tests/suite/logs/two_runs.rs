//! `diff old.log new.log`

use serde_json::json;

use super::*;

const DIFF: &str = "diff old.log new.log";
const SKIPS: &str = "\
[sph-skip-bsp] obj=0x000F4241 state=0x00010008 — HAS_PHYSICS_BSP_PS dispatches BSP-only
[cyl-skip-bsp] obj=0x000F4241 state=0x00010008 ? HAS_PHYSICS_BSP_PS dispatches BSP-only";

impl Town {
    fn door(&self, serial: u32, cell: CellId, shapes: &str) -> String {
        live(serial, self.door, cell, shapes, "HasWeenie")
    }

    fn runs(&self, old: &[String], new: &[String]) {
        self.write("old.log", &[&self.statics(), old]);
        self.write("new.log", &[new, &self.statics()]);
    }
}

#[test]
fn ids_and_order_do_not_matter() {
    let town = Town::new();
    let post = |serial| live(serial, town.post, YARD, "cyl1+bsp0", "None");
    town.runs(
        &[town.door(1, YARD, "cyl0+bsp2"), town.door(2, town.room, "cyl0+bsp1"), post(3)],
        &[post(1), town.door(3, town.room, "cyl0+bsp1"), town.door(2, YARD, "cyl0+bsp2")],
    );
    town.run(DIFF, 0).says("Compared 9 owners").says("cells not compared");
}

#[test]
fn the_setup_shows_that_a_door_lost_its_sphere() {
    let town = Town::new();
    let old = [vec![town.door(1, YARD, "cyl0+bsp2")], lines(SKIPS)].concat();
    town.runs(&old, &[town.door(8, YARD, "cyl0+bsp1")]);
    let run = town.run(DIFF, 1);
    run.says("sphere + 1 bsp → 1 bsp").says("− sphere\n");
    run.says("primitives in old.log: 2.").says("primitives in new.log: 0.");
    let found = town.run(&format!("{DIFF} --format json"), 1).json();
    assert_eq!(
        found["changed"][0]["shapes"]["before"],
        json!([{"kind": "sphere"}, {"kind": "bsp"}])
    );
    assert_eq!(found["traces"][0]["counts"][0]["skipped_primitives"], 2);
    town.project.run(DIFF, 1).says("2 bsp → 1 bsp").says("With no --world");
}

#[test]
fn an_owner_that_vanishes_is_drift_unless_it_roams_or_is_elsewhere() {
    let town = Town::new();
    let person = |serial, cell, flags| live(serial, town.person, cell, "cyl0+bsp2", flags);
    let old = [
        person(1, YARD, "IsPlayer, HasWeenie"),
        town.door(2, CellId(0x7D64_0001), "cyl0+bsp1"),
        primitive(0xC7D6_4000, town.post, "Cylinder"),
        live(3, town.post, YARD, "cyl0+bsp0", "None"),
    ];
    let new = [person(1, town.room, "IsPK, IsCreature, HasWeenie")];
    town.runs(&old, &new);
    town.run(DIFF, 0)
        .says("come and go: 1 only in new.log")
        .says("2 owners in landblocks that only");
    let found = town.run(&format!("{DIFF} --format json"), 0).json();
    assert_eq!(
        (&found["changed"], &found["coming_and_going"][0]["only"]),
        (&json!([]), &json!("before"))
    );

    town.runs(&[town.door(1, YARD, "cyl0+bsp1")], &[town.door(1, town.room, "cyl0+bsp1")]);
    assert_eq!(
        town.changed(DIFF),
        ["0x000F4241 [presence,shapes]", "0x40000000 [presence,shapes]"]
    );
    town.runs(
        &[person(1, YARD, "IsCreature")],
        &[live(2, town.person, YARD, "cyl1+bsp0", "IsCreature")],
    );
    town.run(DIFF, 1).says("2 spheres → cylinder");
}

#[test]
fn one_of_two_twins_is_missed_and_a_second_visit_is_no_twin() {
    let town = Town::new();
    let [one, two] = [1, 2].map(|serial| town.door(serial, YARD, "cyl0+bsp1"));
    let once = std::slice::from_ref(&one);
    town.runs(&[one.clone(), two.clone()], once);
    assert_eq!(town.changed(DIFF), ["0x000F4242 [presence,shapes]"]);

    let round_trip = "[cell-transit] 0x00000000 -> 0xA9B40001 pos=(1.000,1.000,0.000) reason=teleport\n\
        live: teleport materialized - snapped to <84, 7,1, 22,005> cell=0x7E680019";
    for between in [lines(round_trip), lines("live: in world"), town.statics()] {
        town.runs(&[once, &between, std::slice::from_ref(&two)].concat(), once);
        town.run(DIFF, 0);
    }
}

#[test]
fn statics_go_by_their_printed_ids() {
    let town = Town::new();
    let mut new = town.statics();
    new[3] = primitive(0x4A9B_4000, town.post, "Sphere");
    new.remove(1);
    town.write("old.log", &[&town.statics()]);
    town.write("new.log", &[&new]);
    assert_eq!(town.changed(DIFF), ["0x4A9B4000 [shapes]", "0xCA9B4001 [presence,shapes]"]);
    assert_eq!(town.changed(&format!("{DIFF} --only 0x4A9B4000")).len(), 1);
    assert_eq!(town.changed(&format!("{DIFF} --only static")).len(), 2);
}

#[test]
fn logs_with_nothing_in_common_are_not_judged() {
    let town = Town::new();
    town.write("old.log", &[&town.statics()]);
    town.write("new.log", &[&[primitive(0xC7D6_4000, town.post, "Cylinder")]]);
    town.run(DIFF, 2).complains("no landblock in common");
    let of_rust = r#"[objects] t=412733.250 created 0x77D64012 "Gate, old" inst=1 at 0xA9B40002, player at 0xA9B40001 3 m apart"#;
    town.write("new.log", &[&lines(of_rust)]);
    town.run(DIFF, 2).complains("new.log: nothing compared").complains("recorder");
    town.run("replay new.log", 0).says("0xA9B4FFFF");
}
