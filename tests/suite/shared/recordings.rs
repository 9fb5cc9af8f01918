//! Real recordings, replayed on the Holtburg dumps and held to the verdicts that come with them.
//!
//! Only the cell picks are the retail client's. The resolve captures are OpenAC's, mostly of its
//! own bugs. Ticks 3631 and 3636 start inside the door and tick 3351 has no agreed answer, so those
//! three are not judged.

use floodmark::capture::{self, CapturedEvent, Item, Options};
use floodmark_physics::event::{Body, Contact, Event, Move, Spawn};
use floodmark_physics::geometry::{Frame, Plane, Rotation, Sphere, Vec3, vec3};
use floodmark_physics::id::{CellId, LandblockId, ModelId, State};
use floodmark_physics::results::Moved;
use floodmark_physics::world::World;
use serde_json::Value;

use super::holtburg::{HOLTBURG, facts, float, holtburg, items, parsed};
use crate::support::stage::*;
use crate::support::world::{Cell, Gfx, Setup, Side, WorldBuilder, at, turned};
use crate::support::{shared, shared_lines};

const YARD: CellId = CellId(0xA9B4_0031);
/// The door's origin is known to a centimetre, as y = 17.11. Tick 22760 only grazes the slab, and
/// meets it in the upper part of that range, so this is assumed.
const DOOR_Y: f32 = 17.114;

fn point(value: &Value) -> Vec3 {
    Vec3::from_array(parsed(value))
}

fn vector(value: &Value) -> Vec3 {
    vec3(float(&value["x"]), float(&value["y"]), float(&value["z"]))
}

/// OpenAC's body for a height: two spheres, the lower of which rests on the origin.
fn body(height: f32) -> Body {
    let sphere = |z| Sphere { centre: vec3(0.0, 0.0, z), radius: 0.48 };
    Body { foot: sphere(0.48), head: Some(sphere(height - 0.48)), step_up: 0.6, step_down: 1.5 }
}

/// The dumps with stand-ins for what they lack. A ramp is only its top face. The west cottage's
/// front room and alcove are boxes over their recorded floors, and its door is 2.5 m tall.
fn furnished() -> Stage {
    let (mut world, facts) = (holtburg(), facts());
    for ramp in items(&facts["surroundings"]["ramps"]) {
        let foot = point(&ramp["vertices"][0]);
        let top = items(&ramp["vertices"]).map(|vertex| point(vertex) - foot).collect();
        let model = world.gfx(Gfx::surfaces(vec![top]));
        world.cell(parsed(&ramp["cell"])).object(model, at(foot));
    }
    let (room, alcove) = (HOLTBURG.cell(0x013F), HOLTBURG.cell(0x0150));
    world.cells.insert(room, Cell::room([124.52, 14.3, 94.0], [136.3, 16.5, 97.0]));
    world.cells.insert(alcove, Cell::room([131.6, 16.5, 94.0], [133.5, 17.1, 96.5]));
    world.join(room, alcove).exit(alcove, Side::North);
    world.land(HOLTBURG).buildings[0].portals.push((alcove, 1));
    let slab = world.gfx(Gfx::solid([-0.95, -0.009, -0.1], [0.97, 0.252, 2.4]));
    let door = world.setup(Setup::of([slab]).sphere([0.0, 0.0, 0.018], 0.1));

    let mut stage = Stage::new(&world, "retail");
    stage.run(Spawn {
        rotation: Rotation::facing(180.0, 0.0),
        state: Some(State(0x0001_0008)),
        ..Spawn::new(PROP, door, Some(outdoors([132.56, DOOR_Y, 94.1])))
    });
    stage
}

struct Replayed {
    tick: u32,
    record: Value,
    moved: Moved,
}

impl Replayed {
    #[track_caller]
    fn assert_ends_as_recorded(&self) {
        assert_near(self.moved.place.origin, vector(&self.record["result"]["position"]));
        let collided = self.record["result"]["collisionNormalValid"] == true;
        assert_eq!(self.moved.collision_normal.is_some(), collided, "{}", self.tick);
    }

    /// The share of the requested distance that it covered, seen from above.
    fn advance(&self) -> f32 {
        let [start, target] = ["currentPos", "targetPos"].map(|k| vector(&self.record["input"][k]));
        let level = |to: Vec3| (to - start).with_z(0.0).length();
        level(self.moved.place.origin) / level(target)
    }
}

/// Each record, with the step that floodmark reads from it.
fn records(name: &str, stage: &Stage) -> Vec<(Value, Move)> {
    let path = format!("real/client/captures/{name}.jsonl");
    let world = Some(World::new(stage.world.archive().clone()).into());
    let mut steps = Vec::new();
    let mut keep = |item| {
        if let Item::Event(CapturedEvent { event: Event::Move(step), .. }) = item {
            steps.push(*step);
        }
        Ok(())
    };
    capture::read(&shared(&path).into(), &Options { world, ..Options::default() }, &mut keep)
        .unwrap();
    let records = shared_lines(&path);
    assert_eq!(records.len(), steps.len());
    records.into_iter().zip(steps).collect()
}

/// Each record from its own recorded start.
fn replay(name: &str) -> Vec<Replayed> {
    let mut stage = furnished();
    let records = records(name, &stage);
    let replay = |(record, step): (Value, Move)| {
        let moved = stage.step(step);
        println!("{} {moved:?}", record["tick"]);
        Replayed { tick: parsed(&record["tick"]), record, moved }
    };
    records.into_iter().map(replay).collect()
}

fn tick(all: &[Replayed], tick: u32) -> &Replayed {
    all.iter().find(|replayed| replayed.tick == tick).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn the_resolver_picks_the_cells_that_the_retail_client_picked() {
    let log = std::fs::read_to_string(shared("real/client/captures/find-cell-list-threshold.log"));
    let (log, mut stage) = (log.unwrap(), Stage::new(&holtburg(), "retail"));
    assert_eq!(log.lines().count(), 19);
    for line in log.lines() {
        let fields: Vec<_> = line.split(' ').filter_map(|f| Some(f.split_once('=')?.1)).collect();
        let feet = [1, 2, 3].map(|n| fields[n].parse::<f32>().unwrap());
        let picked = stage.pick(within(fields[0].parse().unwrap(), feet), None);
        assert_eq!(picked, fields[4].parse().unwrap(), "{line}");
    }
}

/// The 23 records from tick 17402 name the porch, though the runner has left it.
#[test]
#[ignore = "needs ../shared"]
fn the_run_through_the_doorway_has_the_recorded_positions_and_no_lag_in_its_cell() {
    let (mut stage, mut corrected) = (furnished(), 0);
    for (record, step) in records("cellar-ascent-doorway-threshold-capture", &stage) {
        let replayed = Replayed { tick: parsed(&record["tick"]), moved: stage.step(step), record };
        replayed.assert_ends_as_recorded();
        let expected = if replayed.tick < 17402 { HOLTBURG.cell(0x0170) } else { YARD };
        assert_eq!(replayed.moved.place.cell, expected, "{}", replayed.tick);
        corrected += usize::from(replayed.record["result"]["cellId"] != expected.0);
    }
    assert_eq!(corrected, 23);
}

#[test]
#[ignore = "needs ../shared"]
fn the_closed_door_blocks_from_both_sides() {
    let live = replay("door-bug-live-capture");
    let (deep, right) = (replay("door-bug-over-penetration-capture"), tick(&live, 22760));
    right.assert_ends_as_recorded();
    assert_near(right.moved.collision_normal.unwrap(), Vec3::Y);
    for (bug, most) in [(tick(&live, 13558), 17.0), (tick(&deep, 3630), 16.38)] {
        assert_eq!(bug.moved.hit[..], [PROP], "{}", bug.tick);
        assert!(bug.moved.collision_normal.is_some() && bug.moved.place.origin.y <= most);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_west_cellar_ramp_is_climbed_under_the_shell() {
    let all = replay("issue98-live-capture");
    tick(&all, 0).assert_ends_as_recorded();
    tick(&all, 376).assert_ends_as_recorded();
    let bug = tick(&all, 1183);
    assert!(bug.moved.collision_normal.is_none_or(|normal| normal.z > -0.99));
    assert!(bug.advance() > 0.25);
}

#[test]
#[ignore = "needs ../shared"]
fn the_lip_of_the_east_cellar_does_not_wedge() {
    let all = replay("cellar-lip-wedge-records");
    let advancing = all.iter().filter(|replayed| replayed.advance() > 0.25).count();
    assert!(all.len() == 29 && advancing >= 18, "{advancing} advance");
    let bug = tick(&all, 3885);
    assert!(bug.advance() > 0.25 && bug.moved.place.origin.z >= 93.95);
}

/// No building of its own, and level ground.
fn bare(landblock: LandblockId, height: f32) -> WorldBuilder {
    let mut world = holtburg();
    world.cells.clear();
    world.lands.clear();
    world.land(landblock).flat(height);
    world
}

/// The runner is on the building's plinth, two metres above ground that is taken to be level.
/// Without the building, the ground takes the plinth's place.
#[test]
#[ignore = "needs ../shared"]
fn a_runner_does_not_fit_between_a_post_and_a_ledge() {
    let facts = &facts()["scenarios_without_a_capture_file"]["tight_gap"];
    for (has_building, first_post, passes) in [(true, 0, false), (false, 0, true), (true, 1, true)]
    {
        let ground = if has_building { 94.0 } else { float(&facts["floor_z"]) };
        let (mut world, building) = (bare(HOLTBURG, ground), &facts["building"]);
        let [x, y, z, w]: [f32; 4] = parsed(&building["quaternion_xyzw"]);
        let frame = Frame::new(point(&building["origin"]), [w, x, y, z].into());
        if has_building {
            world.building(HOLTBURG, parsed(&building["model"]), frame, &[]);
        }
        for post in items(&facts["posts"]).skip(first_post) {
            let (radius, height) = (float(&post["radius"]), float(&post["height"]));
            let model = world.setup(Setup::of([]).cylinder([0.0; 3], radius, height));
            world.land(HOLTBURG).object(model, at(point(&post["base"])));
        }
        let moves: Vec<[f32; 2]> = parsed(&facts["moves_xy"]);
        let first = walk(outdoors(point(&facts["start"])), moves[0]);
        let rest = moves[1..].iter().map(|&[x, y]| vec3(x, y, 0.0));
        let end = Stage::new(&world, "retail").steps(first, rest).place.origin;
        let limit = float(&facts["expect"]["final_y_below"]);
        assert_eq!(end.y > limit, passes, "{has_building} {first_post}: {end}");
    }
}

/// The runner's contact plane is not given, so it is taken to be level.
#[test]
#[ignore = "needs ../shared"]
fn a_runner_climbs_over_the_seams_of_the_outdoor_stairs() {
    let facts = &facts()["scenarios_without_a_capture_file"]["outdoor_stairs"];
    let (cell, model): (CellId, ModelId) = (parsed(&facts["cell"]), parsed(&facts["model"]));
    let mut world = bare(cell.landblock(), 0.0);
    for n in 0..parsed::<u8>(&facts["steps"]) {
        let origin =
            point(&facts["first_origin"]) + point(&facts["offset_per_step"]) * f32::from(n);
        world.land(cell.landblock()).object(model, turned(origin, parsed(&facts["yaw_degrees"])));
    }
    let (start, offset) = (within(cell, point(&facts["start"])), point(&facts["move"]));
    let level = Contact { plane: Plane::through(start.origin, Vec3::Z), cell, water: false };
    let first = Move { body: Some(body(1.835)), ..walk_on(level, start, offset) };
    let rest = std::iter::repeat_n(offset, parsed::<usize>(&facts["moves"]) - 1);
    let end = Stage::new(&world, "retail").steps(first, rest);
    assert!(end.place.origin.y > float(&facts["expect"]["final_y_above"]), "{end:?}");
    assert!(end.place.origin.z > start.origin.z && end.sliding.is_none(), "{end:?}");
}
