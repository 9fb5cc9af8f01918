//! `diff run.log --before recorded --after BUILD`

use super::*;

const OPENAC: &str = "diff run.log --before recorded --after openac";

#[test]
fn a_sound_client_agrees_and_no_pose_is_invented() {
    let town = Town::new();
    let objects = [
        live(7, town.door, YARD, "cyl0+bsp1", "HasWeenie"),
        live(2, town.person, town.room, "cyl0+bsp2", "IsPlayer"),
    ];
    town.write("run.log", &[&objects, &town.statics()]);
    let run = town.run(OPENAC, 0);
    run.says("Compared 8 owners").says("cells not compared").says("Scenery was compared by model");
    let trace = town.run("import run.log -o -", 0);
    assert!(trace.stdout.contains("\"spawn\"") && !trace.stdout.contains("\"origin\""));
    trace.complains("give the original file");
    town.run("replay run.log --build recorded", 2).complains("only kinds and counts");
}

#[test]
fn an_additive_client_differs_from_openac_and_not_from_its_own_rules() {
    let town = Town::new();
    town.write("run.log", &[&[live(7, town.door, YARD, "cyl0+bsp2", "HasWeenie")]]);
    town.run(OPENAC, 1).says("sphere + 1 bsp → 1 bsp").says("static owners not compared");
    town.run("diff run.log --before openac --after recorded", 1).says("1 bsp → sphere + 1 bsp");
    town.run("diff run.log --before recorded --after acdream-0d62a5ff", 0);
    town.run("diff run.log --before acdream-0d62a5ff --after openac", 1);
}

#[test]
fn a_listed_object_that_prints_nothing_is_named_by_its_key() {
    let town = Town::new();
    for (line, key) in
        [(0, "0xA9B4FFFE#0"), (1, "0xA9B4FFFE#2"), (3, "0xA9B40100#1"), (4, "0xA9B40100#2")]
    {
        let mut statics = town.statics();
        statics.remove(line);
        town.write("run.log", &[&statics]);
        assert_eq!(town.changed(OPENAC), [format!("{key} [presence,shapes]")]);
    }
}

#[test]
fn another_numbering_is_no_drift_but_another_object_is() {
    let town = Town::new();
    let mut statics = town.statics();
    statics[3] = primitive(0x4A9B_4009, town.post, "Cylinder");
    town.write("run.log", &[&statics]);
    town.run(OPENAC, 0);
    town.write("run.log", &[&statics, &[primitive(0x4A9B_400A, town.post, "Cylinder")]]);
    assert_eq!(town.changed(OPENAC), ["0x4A9B400A [presence,shapes]"]);
}

#[test]
fn scenery_is_judged_by_model_and_what_cannot_be_judged_is_said() {
    let town = Town::new();
    let mut statics = town.statics();
    town.write("run.log", &[&statics, &[primitive(0x8A9B_4008, town.tree, "Sphere")]]);
    assert_eq!(town.changed(OPENAC), ["0x8A9B4008 [shapes]"]);
    statics[5] = primitive(0x8A9B_4000, town.person, "Sphere");
    town.write("run.log", &[&statics]);
    let run = town.run(OPENAC, 0);
    run.says("1 scenery object of models that only").says(&format!("scenery of {}", town.tree));
}
