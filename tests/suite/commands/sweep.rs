use floodmark_physics::dat::container::Writer;
use floodmark_physics::dat::{File, RecordId};
use floodmark_physics::id::{LandblockId, ModelId};
use serde_json::{Value, json};

use super::EXCLUSIVITY_FIX;
use crate::support::project::{Project, Run};
use crate::support::world::{Gfx, Setup, Side, TOWN, WorldBuilder, at};

/// Neighbours that different runs of a sweep take care of.
const WEST: LandblockId = LandblockId(0xAFB4);
const EAST: LandblockId = LandblockId(0xB0B4);

/// A project on this world, with some of its records cut short.
fn project(world: &WorldBuilder, damaged: &[RecordId]) -> Project {
    let mut writers = File::BOTH.map(Writer::new);
    for (id, bytes) in world.records() {
        let length = if damaged.contains(&id) { 9 } else { bytes.len() };
        writers[id.file as usize].add(id.id, &bytes[..length]).unwrap();
    }
    let project = Project::with(&[("floodmark.toml", "world = 'dat'")]);
    for (file, writer) in std::iter::zip(File::BOTH, writers) {
        project.write(&format!("dat/{}", file.name()), writer.finish().unwrap());
    }
    project
}

/// A cube of side 2 whose centre is 10 m from its origin, the same with a wide cylinder, a ball,
/// and a cube at the origin that collision doubles. Every built world also has the human.
fn props() -> (WorldBuilder, [ModelId; 4]) {
    let mut world = WorldBuilder::new();
    world.land(TOWN);
    let far = world.gfx(Gfx::solid([9.0, -1.0, -1.0], [11.0, 1.0, 1.0]));
    let near = world.gfx(Gfx::solid([-1.0; 3], [1.0; 3]));
    let drawn = world.gfx(Gfx::solid([-1.0; 3], [1.0; 3]).without_physics());
    let setups = [
        Setup::of([far]),
        Setup::of([far]).cylinder([0.0; 3], 20.0, 1.0),
        Setup::of([drawn]).sphere([0.0; 3], 1.0).sorting([0.0; 3], 1.0),
        Setup::of([near]).scales(&[[2.0; 3]]),
    ];
    let ids = setups.map(|setup| world.setup(setup));
    (world, ids)
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn the_census_counts_classes_that_can_be_listed_and_swept_alone() {
    let (world, [far, both, ball, doubled]) = props();
    let project = project(&world, &[]);
    let report = project.run("sweep --format json", 0).json();
    let counts = ["setups", "both", "bsp_only", "sphere_only", "off_centre_parts", "nothing"];
    assert_eq!(counts.map(|key| report["census"][key].as_u64().unwrap()), [5, 1, 2, 2, 2, 0]);
    assert_eq!(report["extremes"]["largest_offset"], 10.0);
    assert_eq!(report["extremes"]["offset_over_5_m"], 1);
    assert_eq!(report["extremes"]["bsp_gfx_objs"], 2);

    assert_eq!(project.run("sweep --list primitive-and-bsp", 0).stdout, format!("{both}\n"));
    let listed = project.run("sweep --list bsp-only --format json", 0).json();
    assert_eq!(listed["setups"], json!([far, doubled]));
    for models in ["bsp-only".to_owned(), format!("{ball},{far},{far}")] {
        let report = project.run(&format!("sweep --models {models} --format json"), 0).json();
        assert_eq!(report["census"]["setups"], 2);
    }
    project.run("sweep --models 0x02001234", 2).complains("has no setup 0x02001234");
    project.run("sweep --list doors", 2).complains("primitive-and-bsp");
}

#[test]
fn containment_measures_vertices_against_each_rule_set_s_volumes() {
    let (world, [far, _, _, doubled]) = props();
    let project = project(&world, &[]);
    let worst = |options: &str| {
        let report = project.run(&format!("sweep {options} --format json"), 0).json();
        let (count, worst) = (&report["containment"]["failures"], &report["containment"]["worst"]);
        assert_eq!(count, worst.as_array().unwrap().len());
        (column(worst, "model"), worst[0]["metres"].as_f64().map(|m| (m * 100.0).round() / 100.0))
    };
    // The far corner is √123 from the origin, and the root's radius is √3 and a centimetre.
    assert_eq!(worst("--build acdream-0d62a5ff"), (json!([far]), Some(9.35)));
    assert_eq!(worst("--build acdream-b52967de"), (json!([]), None));
    assert_eq!(worst("--build acdream-b52967de+bounds-centre=unscaled"), (json!([]), None));
    assert_eq!(worst("--build acdream-b52967de+bounds-centre=unscaled --scale 2").0[0], json!(far));
    // Retail's box keeps its size, so each corner is a metre out along all three axes.
    assert_eq!(worst("--build retail"), (json!([doubled]), Some(1.73)));

    project.run("sweep --require-containment", 1).says(&doubled.to_string());
    project.run("sweep --require-containment --build openac", 0);
    project
        .run("sweep --require-containment --models sphere-only", 2)
        .complains("nothing compared");
    project.run("sweep --scale 0", 2).complains("above 0");
}

#[test]
fn a_world_with_retail_s_iterations_gets_no_published_figures() {
    let project = Project::with(&[]);
    assert_eq!(project.run("sweep --format json", 0).json()["published"], Value::Null);
    assert!(!project.run("sweep", 0).stdout.contains("ublished"));
}

#[test]
fn a_damaged_record_fails_alone() {
    let (mut world, [far, both, ball, _]) = props();
    world.land(WEST).object(far, at([100.0, 100.0, 0.0]));
    world.land(EAST).object(far, at([100.0, 100.0, 0.0]));
    let project = project(&world, &[RecordId::portal(ball.0), RecordId::cell(EAST.info_record())]);
    let run = project.run("sweep --format json", 2);
    assert_eq!(run.complains(&ball.to_string()).json()["census"]["setups"], 4);

    let run = project.run(&format!("sweep {EXCLUSIVITY_FIX} --format json"), 2);
    let report = run.complains("0xB0B4FFFE").json();
    assert_eq!(column(&report["setups"]["list"], "model"), json!([both]));
    assert_eq!(report["statics"]["compared"], 1);
    assert_eq!(report["errors"].as_array().unwrap().len(), 2);
}

#[test]
fn a_setup_too_wide_to_flood_fails_alone() {
    let (mut world, _) = props();
    let sky = world.gfx(Gfx::solid([-2000.0; 3], [2000.0; 3]));
    let sky = world.setup(Setup::of([sky]));
    let run = project(&world, &[]).run("sweep --before retail --after openac --format json", 2);
    assert_eq!(run.complains(&format!("left out setup {sky}")).json()["setups"]["compared"], 5);
}

#[test]
fn the_radius_says_which_setups_change_and_shrink() {
    let (world, [_, both, ..]) = props();
    let project = project(&world, &[]);
    let radius =
        |builds: &str, code| project.run(&format!("sweep {builds} --format json"), code).json();
    let setups = &radius(EXCLUSIVITY_FIX, 1)["setups"];
    assert_eq!(
        ["compared", "changed", "shrink"].map(|key| setups[key].as_u64().unwrap()),
        [5, 1, 1]
    );
    assert_eq!(setups["list"][0]["model"], json!(both));
    assert_eq!(setups["list"][0]["aspects"], json!(["shapes", "cells"]));
    let setups = &radius("--before acdream-4abd1b5e --after acdream-0d62a5ff", 1)["setups"];
    assert_eq!((&setups["shrink"], &setups["list"][0]["class"]), (&json!(0), &json!("superset")));

    radius(&format!("{EXCLUSIVITY_FIX} --models bsp-only"), 0);
    // Only the poses at other scales can show this one.
    radius("--after retail+flood-scale=scaled --models sphere-only", 1);
    project.run("sweep --after openac --models nothing", 2).complains("nothing compared");
}

#[test]
fn a_static_is_counted_once_and_reaches_a_room_of_the_next_run() {
    let (mut world, [far, _, ball, _]) = props();
    let room = world.room(EAST, [4.0, 96.0, -2.0], [10.0, 104.0, 3.0]);
    world.exit(room, Side::West).house(at([7.0, 100.0, 0.0]), &[room]);
    world.land(WEST).object(far, at([186.0, 100.0, 0.0]));
    world.land(EAST).object(ball, at([100.0, 100.0, 0.0]));
    let project = project(&world, &[]);

    // Retail's spheres do not enter the buildings of another landblock, nor add the seed
    // for its own sake; its boxes do both.
    let command = "sweep --after retail+bsp-flood=spheres --format json";
    let report = project.run(command, 1).json();
    assert_eq!(report["statics"]["compared"], 2);
    assert_eq!(column(&report["statics"]["list"], "id"), json!(["0xAFB4FFFE#0"]));
    assert_eq!(report["statics"]["list"][0]["cells"]["removed"], json!([WEST.cell(0x3D), room]));
    assert_eq!(report["landblocks"], json!([{"id": WEST, "compared": 1, "changed": 1}]));

    let report = project.run(&format!("{command} --landblocks 0xB0B4"), 0).json();
    assert_eq!(report["statics"]["compared"], 1);
    let report = project.run(&format!("{command} --models {ball}"), 0).json();
    assert_eq!(report["statics"]["compared"], 1);
    project.run(&format!("{command} --landblocks 0x0101"), 2).complains("no landblock 0x0101FFFF");
}

#[test]
fn floods_made_before_the_neighbours_load_are_not_compared() {
    let mut world = WorldBuilder::new();
    let cube = world.gfx(Gfx::solid([-1.0; 3], [1.0; 3]));
    // Its anchor is in the next landblock, which retail waits for and acdream does not.
    let leaning = world.setup(Setup::posed([(cube, at([10.0, 0.0, 0.0]))]));
    world.land(WEST).object(leaning, at([188.0, 100.0, 0.0]));
    world.land(EAST);
    let command = "sweep --after retail+walk=acdream --landblocks 0xAFB4";
    project(&world, &[]).run(command, 0).says("1 in 1 landblock: 0 changed");
}

#[test]
fn the_radius_goes_indoors_and_is_the_same_at_any_number_of_jobs() {
    let project = Project::with(&[]);
    let run =
        |jobs| project.run(&format!("sweep --after acdream-0d62a5ff --format json -j {jobs}"), 1);
    let one = run(1);
    assert_eq!(one, run(5));
    let cells = column(&one.json()["poses"], "cell");
    let is_indoor = |cell: &&Value| !cell.as_str().unwrap()[6..].starts_with("00");
    assert_eq!(cells.as_array().unwrap().iter().filter(is_indoor).count(), 3);
}

#[test]
fn an_outside_engine_has_the_radius_of_its_rule_set() {
    let project = Project::with(&[]);
    let radius = |after: &str| {
        let mut command = project.command("sweep --before acdream-4abd1b5e --format json --after");
        let mut report = Run::of(command.arg(after), 1).json();
        let fields = report.as_object_mut().unwrap();
        let [_, fit, groups] = ["after", "fit", "groups"].map(|name| fields.remove(name));
        for kind in ["setups", "statics"] {
            let list = report[kind]["list"].as_array_mut().unwrap();
            list.iter_mut().for_each(|one| drop(one.as_object_mut().unwrap().remove("causes")));
        }
        (report, fit, groups)
    };
    let engine = format!("exec:\"{}\" engine --build openac", env!("CARGO_BIN_EXE_floodmark"));
    let (report, fit, groups) = radius(&engine);
    assert_eq!(report, radius("openac").0);
    assert_eq!((&fit.unwrap()["build"], groups), (&json!("openac"), Some(json!([]))));
    project.run("sweep --after exec:no-such-engine", 2).complains("no-such-engine");
}

#[test]
fn the_audit_does_not_build_the_project_s_engine() {
    let config = "world = 'sample'\n[engine]\nbuild = ['no-such-compiler']\nrun = ['engine']";
    let project = Project::with(&[("floodmark.toml", config)]);
    project.run("sweep", 0).says("retail at scale 1");
    project.run("sweep --build worktree", 2).complains("no rule set");
}
