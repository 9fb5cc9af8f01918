//! `show`

use std::collections::BTreeSet;
use std::path::Path;

use floodmark_physics::dat::RecordId;
use floodmark_physics::geometry::Frame;
use floodmark_physics::{
    CellId, LandblockId, ModelId, Move, ObjectId, Place, Rotation, Rules, Simulation, Spawn, Tick,
    Traits, Vec3, World,
};
use serde_json::{Value, json};

use crate::support::project::{Project, Run, own_file};
use crate::support::shared;
use crate::support::world::WorldBuilder;

const WALKER: ObjectId = ObjectId(0x5000_0001);

fn shown(project: &Project, arguments: &str) -> Value {
    project.run(&format!("show {arguments} --format json"), 0).json()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn point(value: &Value) -> Vec3 {
    serde_json::from_value::<[f32; 3]>(value.clone()).unwrap().into()
}

fn cell(value: &Value) -> CellId {
    value.as_str().unwrap().parse().unwrap()
}

fn place(pose: &Value) -> Place {
    Place::new(cell(&pose["cell"]), point(&pose["origin"]))
}

fn rotation(pose: &Value) -> Rotation {
    serde_json::from_value::<[f32; 4]>(pose["rotation"].clone()).unwrap().into()
}

fn ahead(pose: &Value) -> Vec3 {
    Frame::new(Vec3::ZERO, rotation(pose)).rotate(Vec3::Y)
}

fn human(pose: &Value, search: bool) -> Spawn {
    let spawn = Spawn::new(WALKER, ModelId::HUMAN, Some(place(pose)));
    Spawn { search, rotation: rotation(pose), traits: Traits::CREATURE, ..spawn }
}

fn assert_in_its_cell(world: &World, pose: &Value) {
    let at = place(pose);
    let block = world.landblock(at.cell.landblock()).unwrap().unwrap();
    match block.env_cell(at.cell) {
        Some(room) => assert!(room.contains(at.origin), "{pose}"),
        None => {
            let [x, y, _] = at.origin.to_array().map(|metres| (metres / 24.0).floor() as i32);
            assert_eq!(i32::from(at.cell.low()), 8 * x + y + 1, "{pose}");
            let body = at.origin + Vec3::Z * 0.5;
            let mut rooms = block.env_cells().iter().filter(|room| !block.is_left_over(room.id));
            assert!(block.buildings.is_empty() || !rooms.any(|it| it.contains(body)), "{pose}");
        }
    }
}

/// With the placement search and without, a human is still there a second later, on the ground.
fn assert_stands(world: &World, core: &mut Simulation, pose: &Value) {
    assert_in_its_cell(world, pose);
    for search in [true, false] {
        core.apply(human(pose, search)).unwrap();
        (0..30).for_each(|_| drop(core.apply(Tick::new(WALKER, 1.0 / 30.0)).unwrap()));
        let (start, end) = (place(pose), core.place(WALKER).unwrap());
        let ground = core.contact_state(WALKER).unwrap().contact.expect("he has landed").plane;
        // Retail lets him slide during the tick in which he lands on a slope.
        let slack = if search {
            0.001
        } else if ground.normal.z == 1.0 {
            0.01
        } else {
            0.1
        };
        assert!(end.origin.distance(start.origin) < slack, "{pose} {search} {end:?}");
        assert_eq!(end.cell, start.cell, "{pose} {search}");
        assert!(core.contact_state(WALKER).unwrap().on_walkable, "{pose} {search}");
    }
}

/// In one move, and in short steps where that needs no change of frame.
fn assert_arrives(core: &mut Simulation, from: &Value, target: &Value, to: &Value) {
    let (start, target, goal) = (place(from), point(target), place(to));
    for steps in if start.cell.landblock() == goal.cell.landblock() { [1, 12] } else { [1, 1] } {
        core.apply(human(from, true)).unwrap();
        for step in 1..=steps {
            let target = start.origin.lerp(target, step as f32 / steps as f32);
            core.apply(Move::new(WALKER, target)).unwrap();
        }
        let end = core.place(WALKER).unwrap();
        let short = end.origin.distance(goal.origin);
        assert!(end.cell == goal.cell && short <= 0.25, "{from} to {to} in {steps}: {end:?}");
    }
}

/// Tries every pose of a world. Gives the cells that have none, and how many doorways there are.
fn try_every_pose(world: &World, name: &Path) -> (BTreeSet<CellId>, usize) {
    let project = Project::bare();
    let (mut without, mut doorways) = (BTreeSet::new(), 0);
    for id in world.landblock_ids().unwrap() {
        let mut command = project.command(&format!("show {id} --format json"));
        let block: Value =
            serde_json::from_slice(&command.arg("--world").arg(name).output().unwrap().stdout)
                .unwrap();
        let mut core = Simulation::new(world, Rules::RETAIL);
        assert_eq!(items(&block["land_cells"]).len(), 64);
        let rooms = items(&block["rooms"]).len() + items(&block["left_over"]).len();
        assert_eq!(rooms, world.landblock(id).unwrap().unwrap().env_cells().len());
        for one in items(&block["land_cells"]).iter().chain(items(&block["rooms"])) {
            assert_ne!(one["stand"].is_null(), one["no_stand"].is_null(), "{one}");
            if one["stand"].is_null() {
                without.insert(cell(&one["id"]));
            } else {
                assert_eq!(one["stand"]["cell"], one["id"]);
                assert_stands(world, &mut core, &one["stand"]);
            }
        }
        for portal in items(&block["portals"]) {
            let [front, behind, door] = ["front", "behind", "door"].map(|key| &portal[key]);
            for pose in [front, behind].into_iter().filter(|pose| !pose.is_null()) {
                assert_stands(world, &mut core, pose);
                let to_portal = point(&portal["middle"]) - place(pose).in_frame_of(id);
                assert!(to_portal.dot(ahead(pose)) > 0.3, "{portal}");
            }
            if !door.is_null() {
                assert_in_its_cell(world, door);
            }
            if portal["kind"] == "doorway" {
                doorways += 1;
                assert!(ahead(front).dot(ahead(behind)) < -0.999, "{portal}");
                assert!(ahead(front).dot(ahead(door)) > 0.999, "{portal}");
                assert_arrives(&mut core, front, &portal["walk_out"], behind);
                assert_arrives(&mut core, behind, &portal["walk_in"], front);
            }
        }
    }
    (without, doorways)
}

/// No point of a grid over the cell lets the placement search stand a human in it.
fn assert_nowhere_to_stand(world: &World, id: CellId) {
    let block = world.landblock(id.landblock()).unwrap().unwrap();
    let corners: Vec<_> = match block.env_cell(id) {
        Some(room) => room.faces().flatten().map(|at| room.frame.to_outer(at)).collect(),
        None => block.terrain.triangles(id).concat(),
    };
    let bounds = floodmark_physics::geometry::Aabb::around(corners);
    let mut core = Simulation::new(world, Rules::RETAIL);
    for n in 0..7 * 7 * 4_u8 {
        let share = Vec3::new(
            (f32::from(n % 7) + 0.5) / 7.0,
            (f32::from(n / 7 % 7) + 0.5) / 7.0,
            f32::from(n / 49) / 4.0,
        );
        let start = Place::new(id, bounds.min + (bounds.max - bounds.min) * share + Vec3::Z * 0.05);
        let spawn = Spawn { search: true, ..Spawn::new(WALKER, ModelId::HUMAN, Some(start)) };
        let end = core.apply(spawn).unwrap().unwrap();
        // A pose on the very border of its room would be a tie.
        let around =
            [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y].map(|way| end.place.origin + way * 0.05);
        let is_inside =
            block.env_cell(id).is_none_or(|room| around.iter().all(|&at| room.contains(at)));
        let stands = end.ok && core.contact_state(WALKER).unwrap().on_walkable;
        assert!(!(stands && end.place.cell == id && is_inside), "{:?}", end.place);
    }
}

#[test]
fn every_pose_of_the_sample_holds_and_no_cell_with_room_goes_without() {
    let world = World::sample();
    let (without, doorways) = try_every_pose(&world, Path::new("sample"));
    assert!(doorways > 370, "{doorways}");
    // A sealed room, a closet, a shaft and the open sea.
    for id in [0x1019_0103, 0x1019_0104, 0x1019_0109, 0x2126_0001] {
        assert!(without.contains(&CellId(id)));
    }
    without.into_iter().for_each(|id| assert_nowhere_to_stand(&world, id));
}

#[test]
fn every_pose_of_the_full_world_holds() {
    let path = shared("worlds/full");
    let world = World::open(&path).unwrap();
    let (without, doorways) = try_every_pose(&world, &path);
    assert!(doorways > 880, "{doorways}");
    without.into_iter().for_each(|id| assert_nowhere_to_stand(&world, id));
}

#[test]
fn poses_pasted_from_the_text_make_a_trace_in_which_the_door_blocks() {
    let project = Project::with(&[]);
    let text = project.run("show 0xA9B40101", 0).stdout;
    let doorway = text.split_once("doorway from 0xA9B40101 to 0xA9B40102").unwrap().1;
    let pose =
        |name| doorway.lines().find_map(|line| line.trim().strip_prefix(name)).unwrap().trim();
    let (front, door) = (pose("front"), pose("door"));
    let behind: Value = serde_json::from_str(&format!("{{{}}}", pose("behind"))).unwrap();
    let walk = format!(
        r#"{{"ev":"spawn","id":"0x50000001","setup":"0x02000001",{front},"place":true}}
{{"ev":"move","id":"0x50000001","target":{}}}
"#,
        behind["origin"]
    );
    let door = format!(r#"{{"ev":"spawn","id":"0x80000001","setup":"0x020000BA",{door}}}"#);
    project.write("t.jsonl", format!("{walk}{door}\n{walk}"));
    let observations = project.run("replay t.jsonl --format jsonl", 0).stdout;
    let lines = observations.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let moves: Vec<_> = lines.filter(|line| line["obs"] == "moved").collect();
    assert_eq!(moves[0]["cell"], "0xA9B40103");
    assert_eq!(
        [&moves[1]["cell"], &moves[1]["hit"]],
        [&json!("0xA9B40101"), &json!(["0x80000001"])]
    );
}

/// The figures are those that crates/builder/src/ground gives these cells.
#[test]
fn a_cell_has_its_bounds_floor_portals_and_statics() {
    let project = Project::with(&[]);
    let room = shown(&project, "0x10190108");
    assert_eq!(room["bounds"], json!({"min": [10.0, 40.0, 0.0], "max": [20.0, 50.0, 4.0]}));
    assert_eq!(
        room["floor"],
        json!({"lowest": 0.0, "highest": 0.0, "steepest": 0.0, "walkable": true})
    );
    let row = |it: &Value| json!([it["kind"], it["to"], it["width"], it["height"], it["heading"]]);
    assert_eq!(
        Value::from_iter(items(&room["portals"]).iter().map(row)),
        json!([["hatch", "0x10190109", 2.0, 2.0, null], ["opening", "0x1019010B", 3.0, 2.3, 90.0]])
    );
    project.run("show 0x10190108", 0).says("does not get through");
    project.run("show 0x10190103", 0).says("nowhere to stand: a room with no portal");
    project.run("show 0xA9B40136", 0).says("nowhere to stand: the game never loads");
    project
        .run("show 0x21260001", 0)
        .says("nowhere to stand: nobody may enter the open sea")
        .says("0.9 m");
    project.run("show 0x4040002D", 0).says("0x74040002 keeps a player out");
    let post = &shown(&project, "0x10190100")["statics"][0];
    assert_eq!(
        json!([post["id"], post["origin"], post["collides_with"]]),
        json!(["0x10190100#0", [17.75, 12.0, 0.0], "cylinder"])
    );
}

#[test]
fn a_landblock_is_brief_in_text_and_whole_in_json_however_its_id_is_typed() {
    let project = Project::with(&[]);
    let text = project.run("show 0xA9B4", 0);
    text.says("4 buildings, 54 rooms").says("… and 34 more").says("water in 6 land cells");
    assert!(text.stdout.lines().count() < 100);
    for id in ["a9b4", "0XA9B4FFFF", "a9b4fffe", "0xA9B40000", "2847211519"] {
        assert_eq!(project.run(&format!("show {id}"), 0), text);
    }
    assert_eq!(project.run("show 0xA9B4 --html p.html", 0), text);
    let block = shown(&project, "a9b4");
    let housed = items(&block["buildings"]).iter().map(|building| items(&building["rooms"]).len());
    assert_eq!(housed.sum::<usize>(), 54);
    let statics = ["statics", "scenery"].into_iter().flat_map(|key| items(&block[key]));
    let expected = crate::support::shared_lines("worlds/small/statics.expected.jsonl");
    let row =
        |id: &Value, it: &Value| json!([id, it["model"], it["cell"], it["cells"]]).to_string();
    let own = expected.iter().filter(|it| it["key"].as_str().unwrap().starts_with("0xA9B4"));
    assert_eq!(
        BTreeSet::from_iter(statics.map(|it| row(&it["id"], it))),
        BTreeSet::from_iter(own.map(|it| row(&it["key"], it)))
    );
}

#[test]
fn a_model_says_what_retail_collides_with() {
    let project = Project::with(&[]);
    let human = shown(&project, "2000001");
    assert_eq!(
        human["collides_with"][1],
        json!({"kind": "sphere", "origin": [0.0, 0.0, 1.35], "radius": 0.48})
    );
    assert_eq!([&human["step_up"], &human["step_down"]], [0.6, 1.5]);
    assert_eq!(shown(&project, "33554433"), human);
    let door = shown(&project, "020000ba");
    assert_eq!([items(&door["cylinders"]).len(), items(&door["collides_with"]).len()], [1, 1]);
    assert_eq!(door["collides_with"][0]["model"], door["parts"][0]["model"]);
    project
        .run("show 020000ba", 0)
        .says("Retail collides with 1 bsp")
        .says("has-physics-bsp\n  cylinder");
    let slab = shown(&project, door["parts"][0]["model"].as_str().unwrap());
    assert_eq!([&slab["kind"], &slab["solid_bounds"]], [&json!("gfxobj"), &door["solid_bounds"]]);
    project.run("show 0x01001052", 0).says("cannot be loaded").complains("which the world lacks");
}

#[test]
fn the_index_has_the_published_counts_of_the_full_world() {
    let (project, path) = (Project::bare(), shared("worlds/full"));
    let output = project.command("show --format json").env("FLOODMARK_WORLD", &path).output();
    let index: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let facts: Value =
        serde_json::from_slice(&std::fs::read(path.join("world.json")).unwrap()).unwrap();
    let total =
        |key| items(&index["landblocks"]).iter().map(|it| it[key].as_u64().unwrap()).sum::<u64>();
    let (counts, census) = (&facts["counts"], &facts["census"]);
    assert_eq!(items(&index["landblocks"]).len(), items(&facts["landblocks"]).len());
    assert_eq!(
        json!([total("buildings"), total("rooms"), total("statics")]),
        json!([counts["buildings"], counts["env_cells"], counts["landblock_objects"]])
    );
    let setups = |kind| items(&index["setups"][kind]).len();
    assert_eq!(
        json!([setups("bsp"), setups("cylinders") + setups("spheres"), setups("nothing")]),
        json!([census["with_bsp_part"], census["primitive_only"], census["nothing"]])
    );
}

#[test]
fn the_index_is_the_same_for_compressed_records() {
    let index = |world| {
        let mut command = Project::bare().command("show --format json --world");
        Run::of(command.arg(shared(world)).current_dir("."), 0).json()
    };
    assert_eq!(index("worlds/small/respelled"), index("worlds/small"));
}

#[test]
fn a_large_world_is_listed_briefly_and_an_id_may_be_both_a_model_and_a_cell() {
    let mut world = WorldBuilder::new();
    for id in (0x0200..0x0264).map(LandblockId) {
        world.land(id).flat(10.0);
        // Enough rooms that some nodes of the directory hold nothing else.
        for x in (0..150_u8).map(f32::from).filter(|_| id.0 % 2 == 1) {
            world.room(id, [x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]);
        }
    }
    let project = Project::with(&[]);
    project.write("w/client_portal.dat", &world.files()[0]);
    project.write("w/client_cell_1.dat", &world.files()[1]);
    let index = project.run("show --world w", 0);
    index
        .says("100 landblocks")
        .says("50 of them")
        .says("0x0201FFFF  a dungeon: 150 rooms")
        .says("92 more");
    assert_eq!(items(&shown(&project, "--world w")["landblocks"]).len(), 100);

    let run = project.run("show 0x02000001 --world w", 0);
    run.says("Setup 0x02000001").complains("`floodmark show 0x02000001 --cell --world w`");
    project
        .run("show 0x02000001 --cell --world w", 0)
        .says("Land cell 0x02000001")
        .says(",10.005]");
    project.run("show 0x02000002 --world w", 0).says("Land cell 0x02000002");
}

#[test]
fn an_id_that_cannot_be_shown_is_refused_with_its_cause() {
    let project = Project::with(&[]);
    let environment =
        World::sample().archive().ids(RecordId::portal(0).file, 0x0D00_0000..=0x0DFF_FFFF).unwrap()
            [0];
    for (id, cause) in [
        ("0x1234", "the world has no landblock 0x1234FFFF"),
        ("12340100", "no landblock 0x1234FFFF, and so no cell 0x12340100"),
        ("a9b40fff", "the land cells 0x0001 to 0x0040 and 54 rooms"),
        ("a9b40041", "no cell 0xA9B40041"),
        ("0x02009999", "the world has no Setup 0x02009999"),
        ("0x01009999", "the world has no GfxObj 0x01009999"),
        (&format!("{environment:x}"), "Environment 0x0D"),
        ("0x80000001", "a live object's id"),
        ("0xA9B4FFFE#3", "a static's key"),
        ("door", "that is no id"),
        ("0x123456789", "that is no id"),
        ("--html p.html", "<ID>"),
    ] {
        project.run(&format!("show {id}"), 2).complains(cause);
    }
}

#[test]
fn a_partial_pack_shows_what_it_holds() {
    let project = Project::with(&[("t.jsonl", super::DOOR)]);
    project.run("pack t.jsonl -o t.pack", 0);
    project.run("show --world t.pack", 0).says("Part of a world of 9 landblocks");
    assert_eq!(shown(&project, "a9b40101 --world t.pack"), shown(&project, "a9b40101"));
    project.run("show a8b3 --world t.pack", 0);
    project.run("show 01d9 --world t.pack", 2).complains("holds only part of a world");
}

#[test]
fn the_page_has_a_plan_of_each_storey_and_replaces_only_a_page() {
    let project = Project::with(&[]);
    project.run("show 0x4040 --html p.html", 0);
    let page = project.read("p.html");
    assert!(!page.contains("<script") && !page.contains("http") && !page.contains("NaN"));
    // The house with a cellar and a loft, of which each is 4 m high.
    let house = page.split("<h2>").find(|part| part.matches("<h3>").count() == 3).unwrap();
    let rooms =
        |storey: &str| storey.split("</svg>").next().unwrap().matches("class=\"name\"").count();
    assert_eq!(Vec::from_iter(house.split("<h3>").skip(1).map(rooms)), [1, 2, 1]);

    project.run("show 0x020000BA --html p.html", 0);
    let page = project.read("p.html");
    assert!(page.contains("Plan:") && page.contains("From the south:"));
    project.write("t.jsonl", own_file("traces/door-across-doorway.jsonl"));
    project.run("show a9b4 --html t.jsonl", 2).complains("would be lost");
}

#[test]
fn the_help_lists_the_commands_under_headings() {
    let project = Project::bare();
    let help = project.run("--help", 0).stdout;
    let group = help.split("\n\n").find(|group| group.starts_with("Look into a fault:")).unwrap();
    for command in ["owners", "explain", "probe", "show", "trim"] {
        assert!(group.contains(&format!("\n  {command} ")), "{help}");
    }
    assert!(!group.contains("\n  check ") && !help.contains("Commands:"), "{help}");
    assert_eq!(project.run("help", 0).stdout, help);
    project.run("", 2).complains("Look into a fault:");
}
