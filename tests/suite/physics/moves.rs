//! Rules of movement that the reference answers do not reach.

use floodmark_physics::LimitError;
use floodmark_physics::event::{Contact, ContactState, Move, Spawn};
use floodmark_physics::geometry::{Plane, Rotation, Sphere, Vec3, vec3};
use floodmark_physics::id::{ObjectId, State};

use super::*;
use crate::support::stage::*;
use crate::support::world::{at, polygon};

const WEIGHTLESS: State = State(0);
const WATER: u16 = 16 << 2;

/// A field with one static, whose coordinates are the landblock's, and a human out of the world.
fn with_static(gfx: Gfx, mover: State) -> Stage {
    let mut world = field();
    let model = world.gfx(gfx);
    world.land(TOWN).object(model, at([0.0; 3]));
    let mut stage = Stage::new(&world, "retail");
    stage.run(Spawn { state: Some(mover), ..Spawn::new(MOVER, ModelId::HUMAN, None) });
    stage
}

fn wall() -> Gfx {
    Gfx::solid([14.0, 1.0, 0.0], [15.0, 23.0, 9.0])
}

fn beam(underside: f32) -> Gfx {
    Gfx::solid([14.0, 1.0, underside], [15.0, 23.0, underside + 0.4])
}

/// Twelve strides of a third of a metre each way. The fifth would touch the wall.
#[test]
fn a_missile_stops_at_its_first_hit_where_another_flier_slides_on() {
    for (state, y) in [(State::MISSILE, 6.0 + 4.0 / 3.0), (WEIGHTLESS, 6.0 + 11.0 / 3.0)] {
        let moved =
            with_static(wall(), state).step(fly(outdoors([12.0, 6.0, 2.0]), [16.0, 10.0, 2.0]));
        assert_near(moved.place.origin, [12.0 + 4.0 / 3.0, y, 2.0]);
        assert_eq!(moved.collision_normal, Some(Vec3::NEG_X));
    }
}

#[test]
fn the_head_of_a_missile_is_not_tested() {
    for (state, x) in [(State::MISSILE, 13.8), (WEIGHTLESS, 13.4)] {
        let step = fly(outdoors([13.4, 12.0, 2.0]), [13.8, 12.0, 2.0]);
        assert_near(with_static(beam(3.2), state).step(step).place.origin, [x, 12.0, 2.0]);
    }
}

#[test]
fn a_turn_is_blended_spherically_over_the_strides_unless_the_mover_turns_freely() {
    let heading = |stage: &Stage| stage.owner(MOVER).frame.rotate(Vec3::Y);
    let turning = |x| Move {
        rotation: Some(Rotation::facing(120.0, 0.0)),
        ..fly(outdoors([13.0, 12.0, 2.0]), [x, 12.0, 2.0])
    };
    let (at_30, at_120) = ([0.5, 0.866, 0.0], [0.866, -0.5, 0.0]);
    // The second of four strides is refused. A linear blend would stop at 27.8°.
    for (x, expected) in [(14.6, at_30), (11.4, at_120), (13.0, at_120)] {
        let mut stage = with_static(wall(), State::MISSILE);
        stage.step(turning(x));
        assert_near(heading(&stage), expected);
    }
    let mut stage = with_static(wall(), State::MISSILE);
    let bare_part = stage.owner(FIRST_OBJECT).part_array.model.id;
    stage.run(Spawn { state: Some(State::MISSILE), ..Spawn::new(MOVER, bare_part, None) });
    assert!(stage.step(turning(14.6)).collision_normal.is_some());
    assert_near(heading(&stage), at_120);
}

#[test]
fn turning_alone_is_progress() {
    for (rotation, stall) in [(None, 1), (Some(Rotation::facing(10.0, 0.0)), 0)] {
        let mut stage = with_static(wall(), State::GRAVITY);
        stage.step(Move { rotation, ..fly(outdoors([1.0; 3]), [1.000_15; 3]) });
        assert_eq!(stage.owner(MOVER).contact_state.stall, stall);
    }
}

#[test]
fn a_mover_with_no_spheres_has_an_unscaled_foot_of_ten_centimetres() {
    let mut stage = with_static(wall(), WEIGHTLESS);
    let bare_part = stage.owner(FIRST_OBJECT).part_array.model.id;
    stage.run(Spawn { scale: 3.0, ..Spawn::new(MOVER, bare_part, None) });
    let moved = stage.step(fly(outdoors([13.8, 12.0, 2.0]), [13.95, 12.0, 2.0]));
    assert_near(moved.place.origin, [13.875, 12.0, 2.0]);
}

#[test]
fn the_third_stalled_step_gives_a_falling_mover_a_floor() {
    let (start, up) = (outdoors([14.5, 12.0, 1.3]), vec3(14.5, 12.0, 1.6));
    for (state, stalls) in [(WEIGHTLESS, [0, 0, 0]), (State::GRAVITY, [1, 2, 0])] {
        let mut stage = with_static(beam(3.2), state);
        stage.put(MOVER, start);
        for (count, stall) in (1..).zip(stalls) {
            let moved = stage.step(Move::new(MOVER, up));
            let (footing, has_floor) =
                (stage.owner(MOVER).contact_state, count == 3 && stalls[0] > 0);
            assert_eq!(
                (moved.place, footing.stall, footing.on_walkable),
                (start, stall, has_floor)
            );
            assert_eq!(moved.collision_normal, Some(if has_floor { Vec3::Z } else { Vec3::NEG_Z }));
            let floor = moved.contact.map(|contact| (contact.plane.d * 1000.0).round());
            assert_eq!(floor, has_floor.then_some(-1295.0));
        }
    }
}

#[test]
fn contact_and_sliding_are_kept_from_step_to_step_until_a_position_clears_them() {
    let mut stage = with_static(wall(), State::FRESH);
    let (start, ahead) = (outdoors([13.4, 12.0, SOLE]), vec3(13.8, 12.0, SOLE));
    let landed = stage.step(fly(outdoors([13.4, 12.0, 0.3]), [13.4, 12.0, -0.1]));
    assert_near(landed.place.origin, start.origin);
    assert!(stage.owner(MOVER).contact_state.on_walkable);

    let blocked = stage.step(Move::new(MOVER, ahead));
    assert_eq!((blocked.ok, blocked.sliding), (true, Some(Vec3::NEG_X)));
    let footing = stage.owner(MOVER).contact_state;
    // Pressing straight at the wall is steered to nothing, which fails and changes nothing.
    assert!(!stage.step(Move::new(MOVER, ahead)).ok);
    assert_eq!(stage.owner(MOVER).contact_state, footing);
    let slid = stage.step(Move::new(MOVER, ahead + 0.2 * Vec3::Y));
    assert_near(slid.place.origin, [13.4, 12.2, SOLE]);
    assert_eq!(slid.collision_normal, None);

    assert_eq!(stage.put(MOVER, start).owner(MOVER).contact_state, ContactState::default());
    stage.step(walk(start, [-15.0, 0.0]));
    assert_eq!(stage.cells(MOVER), [0xA8B4_0039]);
}

#[test]
fn a_tree_is_culled_by_its_bounds_with_a_tolerance_on_the_square() {
    // The radii add up to 1.48, so 0.0002 on the square is a gap of 0.000068.
    for (gap, x) in [(0.000_1, 2.0), (0.000_04, 1.7)] {
        let mut gfx = Gfx::solid([2.3, 1.0, 0.0], [3.0, 4.0, 5.0]);
        gfx.bounds = Sphere { centre: vec3(3.48 + gap, 2.0, 2.475), radius: 1.0 };
        let moved = with_static(gfx, WEIGHTLESS).step(fly(outdoors([1.7, 2.0, 2.0]), [2.0; 3]));
        assert_near(moved.place.origin, [x, 2.0, 2.0]);
    }
}

#[test]
fn a_ceiling_that_is_all_but_level_blocks_against_the_travel() {
    let ceiling = [[0.0, 0.0, 1.857], [0.0, 4.0, 1.857], [4.0, 4.0, 1.817], [4.0, 0.0, 1.817]];
    let mut stage = with_static(Gfx::surfaces(vec![polygon(&ceiling)]), State::FRESH);
    let moved = stage.step(walk(outdoors([2.0, 2.0, SOLE]), [0.4, 0.0]));
    assert_near(moved.place.origin, [2.0, 2.0, SOLE]);
    assert_near(moved.collision_normal.unwrap(), Vec3::NEG_X);
}

#[test]
fn a_head_that_rises_into_a_cylinder_meets_its_underside() {
    let mut world = field();
    let (post, place) = (post(&mut world, 2.0), outdoors([12.0, 12.0, 1.0]));
    let mut stage = Stage::new(&world, "retail");
    stage.spawn(PROP, post, outdoors([12.0, 12.0, 2.84]));
    let plane = Plane::through(place.origin, vec3(-0.6, 0.0, 0.8));
    let slope = Contact { plane, cell: place.cell, water: true };
    assert_eq!(
        stage.step(walk_on(slope, place, [0.4, 0.0, 0.0])).collision_normal,
        Some(Vec3::NEG_Z)
    );
}

/// The first stride grazes the back of a sign with the head, and is blocked by a post. The second
/// slides a centimetre along the post, and must not act on that graze.
#[test]
fn a_blocked_stride_forgets_its_graze() {
    let sign = [[11.74, 11.73, 1.2], [10.14, 12.93, 1.2], [10.14, 12.93, 2.0], [11.74, 11.73, 2.0]];
    let mut world = field();
    let (sign, post) = (world.gfx(Gfx::surfaces(vec![polygon(&sign)])), post(&mut world, 1.0));
    let mut stage = Stage::new(&world, "retail");
    stage.spawn(ObjectId(1), sign, outdoors([0.0; 3])).spawn(
        PROP,
        post,
        outdoors([12.0, 12.0, 0.0]),
    );
    let moved = stage.step(walk(outdoors([10.3, 12.0, SOLE]), [0.8, 0.02]));
    assert_near(moved.place.origin, [10.3, 12.01, SOLE]);
    assert_near(moved.collision_normal.unwrap(), Vec3::NEG_X);
}

#[test]
fn a_jump_leaves_its_plane_and_a_refused_one_keeps_the_plane_with_its_cell() {
    for (x, speed, z, cell) in [(5.0, 5.0, 0.305, None), (14.5, 5.0, SOLE, Some(TOWN.cell(1)))] {
        let standing = walk(outdoors([x, 12.0, SOLE]), [0.0; 2]);
        let jump = Move { target: vec3(x, 12.0, 0.305), velocity: speed * Vec3::Z, ..standing };
        let moved = with_static(beam(1.9), State::FRESH).step(jump);
        assert_near(moved.place.origin, [x, 12.0, z]);
        assert_eq!(moved.contact.map(|contact| contact.cell), cell);
    }
}

#[test]
fn a_mover_sinks_by_the_wet_corners_of_its_cell() {
    let (south_east, all) = (&[(1, 0)][..], &[(0, 0), (0, 1), (1, 0), (1, 1)][..]);
    for (wet, [x, y], depth) in [
        (&[][..], [12.0, 6.0], 0.0),
        (south_east, [12.01, 6.0], 0.45),
        (south_east, [12.0, 6.0], 0.1),
        (south_east, [18.0, 12.0], 0.45),
        (south_east, [18.0, 12.01], 0.1),
        (all, [12.0, 6.0], 0.9),
    ] {
        let mut world = field();
        wet.iter().for_each(|&(i, j): &(usize, usize)| world.land(TOWN).terrain[i][j] = WATER);
        let moved = Stage::new(&world, "retail").step(fly(outdoors([x, y, 0.2]), [x, y, -1.5]));
        assert_near(moved.place.origin, [x, y, SOLE - depth]);
        let contact = moved.contact.unwrap();
        assert_eq!((contact.water, contact.plane.d), (depth > 0.0, 0.0));
    }
}

#[test]
fn open_sea_stops_all_but_missiles_at_any_height() {
    for (state, dry_corner, cell) in [
        (WEIGHTLESS, false, 0xA9B4_0039),
        (WEIGHTLESS, true, 0xAAB4_0001),
        (State::MISSILE, false, 0xAAB4_0001),
    ] {
        let mut world = field();
        world.land(EAST).terrain = [[WATER; 9]; 9];
        world.land(EAST).terrain[8][8] = if dry_corner { 0 } else { WATER };
        let mut stage = Stage::new(&world, "retail");
        stage.run(Spawn { state: Some(state), ..Spawn::new(MOVER, ModelId::HUMAN, None) });
        let moved = stage.step(fly(outdoors([191.8, 12.0, 50.0]), [192.2, 12.0, 50.0]));
        assert_eq!(moved.place.cell.0, cell);
    }
}

#[test]
fn a_mover_that_walks_out_of_what_is_loaded_waits_there_for_the_load() {
    let mut stage = Stage::empty(field().archive(), "retail");
    let (step, onward) = (walk(outdoors([191.8, 12.0, SOLE]), [0.4, 0.0]), vec3(0.6, 12.0, SOLE));
    assert!(!stage.step(step.clone()).ok, "it has no cell to start from");
    let moved = stage.run(Event::Load(TOWN)).step(step);
    assert_eq!((moved.ok, moved.place.cell, stage.cells(MOVER)), (true, EAST.cell(1), vec![]));
    assert_near(moved.place.origin, [0.2, 12.0, SOLE]);
    assert!(!stage.step(Move::new(MOVER, onward)).ok);
    assert_eq!(stage.run(Event::Load(EAST)).cells(MOVER), [0xAAB4_0001, 0xA9B4_0039]);
    assert_near(stage.step(Move::new(MOVER, onward)).place.origin, onward);
}

#[test]
fn the_edge_of_the_map_blocks() {
    let mut world = WorldBuilder::new();
    world.land(LandblockId(0));
    let start = within(CellId(1), [0.2, 12.0, SOLE]);
    assert_eq!(Stage::new(&world, "retail").step(walk(start, [-0.4, 0.0])).place, start);
}

#[test]
fn a_step_of_a_kilometre_ends_and_one_of_five_is_refused() {
    let mut world = WorldBuilder::new();
    for x in 0..6 {
        world.land(LandblockId::at(TOWN.x() + x, TOWN.y()).unwrap());
    }
    let (mut stage, start) = (Stage::new(&world, "retail"), outdoors([12.0, 12.0, SOLE]));
    let moved = stage.step(walk(start, [1000.0, 0.0]));
    assert_eq!((moved.place.cell.0, moved.contact.is_some()), (0xAEB4_0011, true));
    assert!((moved.place.origin.x - 52.0).abs() < 0.02, "{moved:?}");

    let far = walk(start, [5000.0, 0.0]);
    let refusal = LimitError::MoveTooLong { length: 5000.0, radius: 0.48 };
    assert_eq!(stage.core.space.step(&far), Err(refusal));
    assert!(!stage.step(Move { derived: true, ..far }).ok);
}
