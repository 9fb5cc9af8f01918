//! `explain`, and what it adds to a diff. The margins are worked out from the sizes given here.

use floodmark_physics::id::CellId;
use serde_json::{Value, json};

use crate::support::project::{Project, Run, own_file};
use crate::support::world::{Gfx, Setup, Side, TOWN, WorldBuilder, at};

const WEST: &str = "0xA9B40100";
const MIDDLE: &str = "0xA9B40101";
const EAST: &str = "0xA9B40102";
/// The land cell under the house.
const YARD: &str = "0xA9B40001";
/// The land cells on either side of x = 48, for y from 48 to 72.
const FIELD: &str = "0xA9B4000B";
const NEXT_FIELD: &str = "0xA9B40013";
const SCALED: &str = "--before retail --after retail+flood-scale=scaled";

/// Three rooms of 4 m in a row from x = 10, with an exit at the west end.
pub(super) struct Scene {
    project: Project,
    /// 2 m wide and 2 m tall. Its gate sphere's radius is √2.01 + 0.01 = 1.4277.
    slab: String,
    /// A sphere of 0.5 m in a sorting sphere of 1 m.
    ball: String,
}

impl Scene {
    pub(super) fn new() -> Self {
        let mut world = WorldBuilder::new();
        let part = world.gfx(Gfx::solid([-1.0, -0.1, 0.0], [1.0, 0.1, 2.0]));
        let slab = world.setup(Setup::of([part]));
        let drawn = world.gfx(Gfx::solid([-0.1; 3], [0.1; 3]).without_physics());
        let ball = world
            .setup(Setup::of([drawn]).sphere([0.0, 0.0, 1.0], 0.5).sorting([0.0, 0.0, 1.0], 1.0));
        let post = world.setup(Setup::of([drawn]).cylinder([0.0; 3], 0.5, 1.0));
        let rooms: [CellId; 3] =
            [10.0, 14.0, 18.0].map(|x| world.room(TOWN, [x, 10.0, 0.0], [x + 4.0, 14.0, 3.0]));
        world.join(rooms[0], rooms[1]).join(rooms[1], rooms[2]).exit(rooms[0], Side::West);
        world.house(at([12.0, 12.0, 0.0]), &rooms[..1]);
        world.cell(rooms[0]).object(post, at([10.25, 12.0, 0.5]));
        world.land(TOWN).object(slab, at([47.5, 60.0, 0.0]));

        let project = Project::bare();
        project.write("floodmark.toml", "world = \"world\"\n");
        let [portal, cell] = world.files();
        project.write("world/client_portal.dat", portal);
        project.write("world/client_cell_1.dat", cell);
        Self { project, slab: slab.to_string(), ball: ball.to_string() }
    }

    pub(super) fn trace(&self, events: &[Value]) -> &Project {
        self.project
            .write("t.jsonl", events.iter().map(|event| format!("{event}\n")).collect::<String>());
        &self.project
    }

    fn slab(&self, cell: &str, origin: [f32; 3]) -> Value {
        json!({"ev": "spawn", "id": 1, "setup": self.slab, "cell": cell, "origin": origin})
    }

    pub(super) fn ball(&self, id: u32, cell: &str, origin: [f32; 3], scale: f32) -> Value {
        json!({"ev": "spawn", "id": id, "setup": self.ball, "cell": cell, "origin": origin, "scale": scale})
    }
}

fn own_trace(name: &str) -> Project {
    let project = Project::with(&[]);
    project.write("t.jsonl", own_file(&format!("traces/{name}.jsonl")));
    project
}

pub(super) fn data(project: &Project, arguments: &str) -> Value {
    project.run(&format!("explain t.jsonl {arguments} --format json"), 0).json()
}

/// Runs the command that ends a text.
pub(super) fn follow(project: &Project, run: &Run) -> Run {
    project.run(&run.last_line().split_once("floodmark ").unwrap().1.replace('"', ""), 0)
}

#[track_caller]
pub(super) fn assert_margin(check: &Value, test: &str, margin: f64) {
    assert_eq!(check["test"], test, "{check}");
    assert!((check["margin"].as_f64().unwrap() - margin).abs() < 1e-4, "not {margin}: {check}");
}

#[track_caller]
pub(super) fn cell<'a>(build: &'a Value, id: &str) -> &'a Value {
    build["cells"].as_array().unwrap().iter().find(|one| one["cell"] == id).unwrap()
}

#[test]
fn a_box_passes_one_portal_and_its_gate_sphere_falls_short_of_the_others() {
    let scene = Scene::new();
    let project = scene.trace(&[scene.slab(WEST, [13.25, 12.0, 0.5])]);
    let build = &data(project, "1")["builds"][0];
    assert_eq!(cell(build, WEST)["test"], "seed");
    assert!((cell(build, MIDDLE)["margin"].as_f64().unwrap() - 0.2502).abs() < 1e-4);
    assert_margin(cell(build, EAST), "gate", 13.25 + 1.4279 - 18.0);
    assert_margin(&build["missed_exit"], "gate", 10.0 - (13.25 - 1.4279));
    assert_eq!(build["reached_but_not_listed"], json!([]));
    assert_eq!(build["shapes_chosen_by"][0], "emission=by-flag");
    assert_eq!(build["flood"]["chosen_by"], json!(["priority=flag", "bsp-flood=boxes"]));

    let run = project.run("explain t.jsonl 1", 0);
    run.says("portal 0 of 0xA9B40100 by 0.250 m")
        .says("from (12.25, 11.9, 0.5) to (14.25, 12.1, 2.5)");
    run.says(
        "0xA9B40102  the gate sphere of part 0 falls short of portal 1 of 0xA9B40101 by 3.322 m",
    );
    assert_eq!(&follow(project, &run).json()["builds"][0], build);
}

#[test]
fn a_land_cell_is_reached_through_an_exit_and_a_room_through_its_building() {
    let scene = Scene::new();
    let project = scene.trace(&[
        scene.ball(1, WEST, [10.75, 12.0, 0.0], 1.0),
        scene.ball(2, YARD, [9.5, 12.0, 0.0], 1.0),
    ]);
    let inside = &data(project, "1")["builds"][0];
    assert_margin(&cell(inside, YARD)["exit"], "portal-plane", 0.2502);
    assert_margin(cell(inside, YARD), "under-sphere", 11.75);
    let outside = &data(project, "2")["builds"][0];
    assert_margin(cell(outside, WEST), "cell-bounds", 0.51);
    assert_margin(cell(outside, MIDDLE), "cell-bounds", -3.49);
    project.run("explain t.jsonl 2", 0).says("of the building on 0xA9B40001 by 0.510 m");
}

#[test]
fn any_cell_can_be_asked_about() {
    let scene = Scene::new();
    let project = scene.trace(&[
        scene.ball(1, FIELD, [47.5, 60.0, 0.0], 1.0),
        scene.ball(2, EAST, [20.0, 12.0, 0.0], 1.0),
        scene.ball(3, WEST, [12.0, 12.0, 0.0], 1.0),
    ]);
    for (owner, cell, said) in [
        (
            1,
            NEXT_FIELD,
            "is listed: the sorting sphere crosses the border from 0xA9B4000B by 0.500 m",
        ),
        (
            1,
            "0xA9B4000C",
            "is not listed: the sorting sphere falls short of the border from 0xA9B4000B by 11.000 m",
        ),
        (1, "0xA9B40040", "beyond the land cells next to the flood"),
        (1, WEST, "the only ways in are from 0xA9B40001 and 0xA9B40101"),
        (1, "0xA9B40177", "no such cell is loaded"),
        (2, YARD, "the walk met no exit"),
        (3, YARD, "misses the plane of exit portal 1 of 0xA9B40100 by 1.000 m"),
    ] {
        project.run(&format!("explain t.jsonl {owner} --cell {cell}"), 0).says(said);
    }
    assert_eq!(
        data(project, "1 --cell 0xA9B40040")["builds"][0]["cells"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn statics_are_explained_with_their_rectangle_and_their_pruning() {
    let scene = Scene::new();
    let project = scene.trace(&[json!({"ev": "load", "landblock": "0xA9B4FFFF"})]);
    let wall = &data(project, "0xA9B4FFFE#0")["builds"][0];
    assert_margin(cell(wall, NEXT_FIELD), "rectangle", 0.5);
    assert_margin(cell(wall, "0xA9B4000C"), "rectangle", 60.1 - 72.0);
    let run = project.run("explain t.jsonl 0xA9B40100#0", 0);
    run.says("where it is not listed:\n  0xA9B40001  reached, but pruned");
    run.says("the sphere walk over the cylspheres");
    follow(project, &run);
}

#[test]
fn it_leads_with_what_sticks_out_and_finds_the_first_flood_that_differs() {
    let scene = Scene::new();
    let put = |x: f32| json!({"ev": "position", "id": 1, "cell": FIELD, "origin": [x, 60, 0]});
    // At three times its size it collides out to 1.5 m, and is flooded out to 1 m or 3 m.
    let project = scene.trace(&[
        scene.ball(1, FIELD, [36.0, 60.0, 0.0], 3.0),
        put(46.7),
        put(46.8),
        put(36.0),
    ]);
    let run = follow(project, &project.run(&format!("diff t.jsonl {SCALED}"), 1));
    let lead: Vec<_> = run.stdout.lines().take(4).collect();
    assert!(lead[0].ends_with("event 2, the first that differs"), "{lead:?}");
    assert_eq!(
        lead[2],
        "Under retail its collision geometry reaches 1 cell where it is not listed:"
    );
    assert_eq!(
        lead[3],
        "  0xA9B40013  the sorting sphere falls short of the border from 0xA9B4000B by 0.300 m"
    );
    run.says("First at the flood's volumes   flood-scale: authored → scaled");
    run.says("Then at cell 0xA9B40013")
        .says("+ listed: the sorting sphere crosses the border from 0xA9B4000B by 1.700 m");

    assert_eq!(data(project, "1")["at"], 4);
    assert_margin(cell(&data(project, "1 --at 3")["builds"][0], NEXT_FIELD), "border", -0.2);
    project
        .run("explain t.jsonl 1 --before retail --after retail+cap=none", 0)
        .says("agree on this owner throughout");
}

#[test]
fn a_diff_flags_only_the_cells_that_hang_on_less_than_a_millimetre() {
    let scene = Scene::new();
    let project = scene.trace(&[
        // Short of the border by 0.5 mm, by 2 mm, and of the exit's padded plane by 0.5 mm.
        scene.ball(1, FIELD, [46.9995, 60.0, 0.0], 1.5),
        scene.ball(2, FIELD, [46.998, 60.0, 0.0], 1.5),
        scene.ball(3, WEST, [11.0007, 12.0, 0.0], 1.5),
        // Through that exit by 0.5 mm, though deep into the land cell beyond it.
        scene.ball(4, WEST, [11.4997, 12.0, 0.0], 1.5),
        // A mover whose step ends 0.5 mm short, and who is flooded afresh there.
        scene.ball(6, "0xA9B4000C", [46.0, 84.0, 10.0], 1.5),
        json!({"ev": "move", "id": 6, "target": [46.9995, 84, 10]}),
    ]);
    let (authored, scaled) =
        ("retail+after-step=reflood", "retail+after-step=reflood+flood-scale=scaled");
    for [before, after] in [[authored, scaled], [scaled, authored]] {
        let builds = format!("--before {before} --after {after}");
        let found = project.run(&format!("diff t.jsonl {builds} --format json"), 1).json();
        let changed = found["changed"].as_array().unwrap().iter();
        let flagged: Value =
            changed.map(|one| json!([one["id"], one["cells"]["possibly_rounding"]])).collect();
        let expected = json!([
            ["0x00000001", [NEXT_FIELD]],
            ["0x00000002", null],
            ["0x00000003", [YARD]],
            ["0x00000004", [YARD]],
            ["0x00000006", ["0xA9B40014"]],
        ]);
        assert_eq!(flagged, expected);
    }
    project
        .run(&format!("diff t.jsonl {SCALED}"), 1)
        .says("0xA9B40013 by under 1 mm, possibly rounding");
    project.run("explain t.jsonl 1", 0).says("0xA9B4000B by 0.00050 m");
}

#[test]
fn the_bounds_centre_fix_parts_at_the_shapes() {
    let project = own_trace("tall-off-centre-prop");
    let found = data(&project, "0x80000001 --before acdream-4abd1b5e --after acdream-b52967de");
    let first = &found["partings"][0];
    assert_eq!(first["stage"], "shapes");
    assert_eq!(
        first["switches"],
        json!([{"switch": "bounds-centre", "values": ["dropped", "kept"]}])
    );
    let uncovered = [0, 1].map(|side| &found["builds"][side]["reached_but_not_listed"]);
    assert_eq!(uncovered, [&json!(["0xA9B40024"]), &json!([])]);
}

#[test]
fn a_move_lists_what_it_hit_and_passed_over_and_leads_to_the_obstacle() {
    let project = own_trace("walk-into-closed-door");
    let run = project.run("explain t.jsonl 0x50000001 --at 6", 0);
    run.says("hit          0x80000001 setup 0x020000BA \"Inner Door\": shape 0 blocked it");
    run.says("clear        the floor and walls of 0xA9B40101").says("passed over  0xA9B40101#0");
    follow(&project, &run)
        .says("0x80000001 setup 0x020000BA \"Inner Door\"   t.jsonl   event 6")
        .says("Move of 0x50000001");
    project
        .run("explain t.jsonl 0x50000001 --at 6 --build acdream-0d62a5ff", 0)
        .says("shape 0 skipped under HAS_PHYSICS_BSP");
}

#[test]
fn two_moves_part_at_the_obstacle_that_one_never_met() {
    let project = own_trace("tall-off-centre-prop");
    let builds = "--before retail+bsp-flood=spheres+bounds-centre=dropped --after retail";
    let run = project.run(&format!("explain t.jsonl 0x50000001 {builds}"), 0);
    run.says("First at the move, over 0x80000001 setup 0x020000B8 \"Rock Shelf\"\n    − not among");
    follow(&project, &run)
        .says("where it is not listed:\n  0xA9B40024")
        .says("crossed      0x80000001");
}

#[test]
fn a_move_that_the_reach_filter_lets_through_names_that_switch() {
    let builds = "--before retail+reach=part-origin --after retail";
    let run =
        own_trace("tall-off-centre-prop").run(&format!("explain t.jsonl 0x50000001 {builds}"), 0);
    run.says("reach: part-origin → none\n    − passed over: shape 0 cut by the reach filter");
}

#[test]
fn the_history_has_every_state_and_says_why_an_owner_has_no_cells() {
    let project = own_trace("door-across-doorway");
    let found = data(&project, "0x80000001");
    let history = found["history"].as_array().unwrap().iter();
    let history: Value =
        history.map(|entry| json!([entry["at"], entry["event"], entry["state"]])).collect();
    let (shut, open) = ("0x00010008", "0x0001000C");
    let expected = json!([
        [2, "spawn", shut],
        [6, "state", open],
        [7, "state", shut],
        [9, "withdraw", shut],
        [10, "position", shut],
        [11, "despawn", null]
    ]);
    assert_eq!((history, &found["at"]), (expected, &json!(10)));
    project
        .run("explain t.jsonl 0x80000001 --at 6", 0)
        .says("(ethereal, has-physics-bsp)")
        .says("Flood at event 2");
    project.run("explain t.jsonl 0x80000001 --at 9", 0).says("No flood: it is not in the world");

    let project = own_trace("landblock-reload");
    project
        .run("explain t.jsonl 0x80000001 --at 6", 0)
        .says("0xAAB4FFFF was unloaded after the flood");
    project
        .run("explain t.jsonl 0x80000001 --at 9", 0)
        .says("No flood: its own cell is not loaded");
    own_trace("part-swap")
        .run("explain t.jsonl 0x80000002 --at 9 --build openac", 0)
        .says("wait for the next flood");

    let scene = Scene::new();
    let hide = json!({"ev": "state", "id": 1, "state": "0x4000"});
    let project = scene.trace(&[scene.ball(1, FIELD, [36.0, 60.0, 0.0], 1.0), hide]);
    let run = project.run("explain t.jsonl 1 --after retail+hidden=suspended", 0);
    run.says("First at cell 0xA9B4000B   hidden: listed → suspended")
        .says("+ not listed: it was hidden");
}

#[test]
fn a_long_history_is_cut_around_its_changes_of_state() {
    let scene = Scene::new();
    let put = |n: u32| json!({"ev": "position", "id": 1, "cell": FIELD, "origin": [36.0 + 11.5 * f64::from(n % 2), 60, 0]});
    let start =
        [scene.ball(1, FIELD, [36.0, 60.0, 0.0], 1.0), json!({"ev": "state", "id": 1, "state": 4})];
    let project = scene.trace(&start.into_iter().chain((1..=100).map(put)).collect::<Vec<_>>());
    project
        .run("explain t.jsonl 1", 0)
        .says("  event 2      state")
        .says("> event 102")
        .says("… and 90 more");
}

#[test]
fn what_cannot_be_explained_says_what_to_do() {
    let project = own_trace("door-across-doorway");
    for (arguments, said) in [
        (
            "0x80000009",
            "no owner 0x80000009. Find its key by --name, --setup or --near: floodmark owners t.jsonl",
        ),
        ("door", "an owner such as"),
        ("0x80000001 --at 1", "it comes at event 2"),
        ("0x80000001 --at 11", "it went at event 11"),
        ("0x80000001 --at 12", "its events run from 1 to 11"),
        ("0x80000001 --cell 0xA9B4FFFF", "that is no cell"),
        ("0x80000001 --build worktree", "needs an [engine] section"),
    ] {
        project.run(&format!("explain t.jsonl {arguments}"), 2).complains(said);
    }
}

#[test]
fn names_stay_text() {
    let scene = Scene::new();
    let name = "<b>\"x\"\nNext: y\u{1b}[2J\u{9b}\u{202e}";
    let mut slab = scene.slab(FIELD, [36.0, 60.0, 0.0]);
    slab["name"] = name.into();
    let step = json!({"ev": "move", "id": 2, "target": [36, 61, 0.1]});
    let project = scene.trace(&[slab, scene.ball(2, FIELD, [36.0, 59.0, 0.1], 1.0), step]);
    for command in ["explain t.jsonl 1", "explain t.jsonl 2", "owners t.jsonl"] {
        project.run(command, 0).says(r#""<b>\"x\"\nNext: y\u001b[2J\u009b\u202e""#);
    }
    for (command, pointer) in
        [("explain t.jsonl 1", "/name"), ("owners t.jsonl --name <B>", "/owners/0/name")]
    {
        let run = project.run(&format!("{command} --format json"), 0);
        assert!(!run.stdout.contains(['\u{1b}', '\u{9b}', '\u{202e}']));
        assert_eq!(run.json().pointer(pointer).unwrap(), name);
    }
}
