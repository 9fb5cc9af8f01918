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
fn containment_also_tests_statics_other_scales_and_parts_that_get_no_shape() {
    let (world, [far, both, ..]) = props();
    let project = project(&world, &[]);
    let failing = |switch: &str, code| {
        let command = format!("sweep --require-containment --build acdream-b52967de{switch}");
        Project::with(&[]).run(&command, code);
        let found = &project.run(&format!("{command} --format json"), code).json()["containment"];
        assert_eq!(found["failures"], 0);
        ["as_statics", "other_scales", "emission"].map(|test| {
            assert_eq!(found[test]["failures"], found[test]["worst"].as_array().unwrap().len());
            column(&found[test]["worst"], "model")
        })
    };
    let (none, off_centre) = (json!([]), json!([far, both]));
    assert_eq!(failing("", 0).each_ref(), [&none; 3]);
    assert_eq!(failing("+bounds-centre=live-only", 1).each_ref(), [&off_centre, &none, &none]);
    assert_eq!(failing("+bounds-centre=unscaled", 1).each_ref(), [&off_centre, &off_centre, &none]);
    assert_eq!(failing("+emission=primitives-first", 1).each_ref(), [&none, &none, &json!([both])]);
    let alone = format!("--models {both} --build retail+emission=primitives-first");
    project.run(&format!("sweep --require-containment {alone}"), 1).says("has none for");
}

#[test]
fn the_census_has_the_sizes_of_primitives() {
    let mut world = WorldBuilder::new();
    world.land(TOWN);
    let part = world.gfx(Gfx::solid([-1.0; 3], [1.0; 3]).without_physics());
    let setups = [
        Setup::of([part]).cylinder([0.0; 3], 3.0, 0.0).cylinder([0.0; 3], 0.25, 7.0),
        Setup::of([part]).cylinder([0.0; 3], 1.0, 7.0).cylinder([0.0; 3], 9.5, 2.0),
    ];
    let [first, second] = setups.map(|setup| world.setup(setup));
    let (project, sweep) = (project(&world, &[]), format!("sweep --models {first},{second}"));
    let sizes = &project.run(&format!("{sweep} --format json"), 0).json()["sizes"];
    let radii = json!({
        "count": 4, "degenerate": 0, "least": 0.25, "median": 2.0, "percentile_90": 9.5,
        "greatest": 9.5, "least_setup": first, "greatest_setup": second,
    });
    assert_eq!(sizes["cylinder_radius"], radii);
    let heights =
        ["degenerate", "median", "greatest_setup"].map(|key| &sizes["cylinder_height"][key]);
    assert_eq!(json!(heights), json!([1, 4.5, first]));
    assert_eq!(
        json!([sizes["sphere_radius"]["count"], sizes["sphere_radius"]["least"]]),
        json!([0, null])
    );
    project.run(&sweep, 0).says(&format!("0.250     2.000     9.500     9.500  {first}  {second}"));
}

#[test]
fn a_contract_holds_the_census_to_values_and_bounds() {
    let (world, [far, ..]) = props();
    let project = project(&world, &[]);
    let expecting = |contract: &str, code| {
        project.write("c.toml", contract);
        project.run("sweep --expect c.toml", code)
    };
    let kept = format!(
        "[census]\nsetups = 5\nbsp-only = {{ min = 2, max = 2 }}\ndeepest_bsp_setup = {far}\n\
         bsp_flag_disagreement_setups = []\n[extremes]\nlargest_offset = 10.0004\n\
         [sizes]\ncylinder_radius.greatest = {{ max = 20 }}\n[containment]\nfailures = 1\n\
         emission.failures = 0"
    );
    expecting(&kept, 0).says("is kept");
    for (contract, code, words) in [
        ("[census]\nsetups = 6", 1, "census: setups is 5, not 6"),
        ("[census]\nboth = { min = 2 }", 1, "both is 1, less than 2"),
        ("[sizes.cylinder_radius]\ngreatest = { max = 19.9 }", 1, "is 20, more than 19.9"),
        ("[census]\ndeepest_bsp_setup = '0x02000001'", 1, "not 0x02000001"),
        ("[census]\nsetup = 5", 2, "no figure `census.setup`; [census] has"),
        ("[census]\nmost_spheres = 2", 2, "put it under [extremes]"),
        ("[census]\nsetups = { min = 9, max = 1 }", 2, "must be a number"),
        ("[census]\nsetups = { min = 1, most = 9 }", 2, "must be a number"),
        ("[census]\nsetups = {}", 2, "must be a number"),
        ("[census]\nsetups = nan", 2, "must be a number"),
        ("[census]\nsetups = []", 2, "is a number"),
        ("[census]\ndeepest_bsp_setup = { min = 1 }", 2, "is no number"),
        ("[cencus]\nsetups = 5", 2, "cencus"),
        ("[setups]\nchanged = 0", 2, "two builds"),
        ("", 2, "expects no figure"),
    ] {
        let run = expecting(contract, code);
        if code == 1 {
            run.says(words)
        } else {
            run.complains(words)
        };
    }
    project.write("c.toml", "[sizes]\ncylinder_radius.least = { min = 0 }");
    project.run("sweep --models bsp-only --expect c.toml", 2).complains("has no value");
    project.write("c.toml", "[census]\nsetups = 6");
    let report = project.run("sweep --expect c.toml --format json", 1).json();
    assert_eq!(json!([report["verdict"], report["contract"]["kept"]]), json!(["drift", false]));
}

#[test]
fn a_contract_holds_the_radius_to_a_fix_and_not_to_its_revert() {
    let mut world = WorldBuilder::new();
    let cube = world.gfx(Gfx::solid([29.0, -1.0, -1.0], [31.0, 1.0, 1.0]));
    let far = world.setup(Setup::of([cube]));
    world.land(TOWN);
    world.land(WEST).object(far, at([90.0, 100.0, 0.0]));
    let project = project(&world, &[]);
    // Only a flood that keeps the bounding sphere's centre finds the cube, 30 m from its origin.
    let (faulty, fixed) = ("acdream-b52967de+bounds-centre=dropped", "acdream-b52967de");
    let engine =
        |build| format!("exec:\"{}\" engine --build {build}", env!("CARGO_BIN_EXE_floodmark"));
    let sweep = |contract: &str, [before, after]: [&str; 2], code| {
        project.write("c.toml", contract);
        let mut command = project.command("sweep --expect c.toml --format json");
        Run::of(command.args(["--before", before, "--after", after]), code)
    };
    let fix = "[[change]]\nowners = 'all'\nmodels = 'off-centre'\nmust = ['shapes', 'cells']\n";
    let covering = format!(
        "{fix}covered = true\n[setups]\nchanged = 1\nclasses.emptied = 0\n[census]\nsetups = 2"
    );
    for [faulty, fixed] in [[faulty, fixed].map(str::to_owned), [faulty, fixed].map(engine)] {
        let report = sweep(&covering, [&faulty, &fixed], 0).json();
        assert_eq!(
            json!([report["verdict"], report["contract"]["matched"]]),
            json!(["clean", [2]])
        );
        let breaches = &sweep(&covering, [&fixed, &faulty], 1).json()["contract"]["breaches"];
        assert_eq!(column(breaches, "term"), json!(vec!["covered"; 2]));
        assert_eq!(column(breaches, "model"), json!([far, far]));
        assert_eq!(column(breaches, "id"), json!([null, "0xAFB4FFFE#0"]));
    }

    let builds = [faulty, fixed];
    sweep(&fix.replace("'all'", "'live'"), builds, 1).says("no [[change]] matches it");
    sweep(&format!("{fix}[statics]\nchanged = 0"), builds, 1).says("changed is 1, not 0");
    sweep(fix, [fixed, "acdream-b52967de+cap=none"], 1).says("did not change");
    sweep(&format!("{fix}[statics]\nchange = 0"), builds, 2).complains("no figure");
    sweep(&format!("min-moves = 1\n{fix}"), builds, 2).complains("a sweep takes none");
    sweep(&format!("{fix}now-blocked = 'none'"), builds, 2).complains("a sweep takes none");
    sweep(&format!("{fix}[containment]\nfailures = 0"), builds, 2).complains("one build");
    project.write("c.toml", fix);
    let text = project.run(&format!("sweep --before {faulty} --after {fixed} --expect c.toml"), 0);
    text.says("The builds differ.").says("is kept");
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
