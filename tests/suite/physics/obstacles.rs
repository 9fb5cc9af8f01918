//! Who blocks whom: creatures, players, missiles and houses.

use floodmark_physics::event::{Move, Spawn, Traits};
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{ObjectId, State};

use super::*;
use crate::support::stage::*;

/// What a mover or an obstacle is, beyond a fresh object.
#[derive(Debug, Clone, Copy)]
struct Kind(Traits, u32);

const PLAIN: Kind = Kind(Traits::empty(), 0);
const ETHEREAL: Kind = Kind(Traits::empty(), 0x4);
const MISSILE: Kind = Kind(Traits::empty(), 0x40);
const CREATURE: Kind = Kind(Traits::CREATURE, 0);
const PLAYER: Kind = Kind(Traits::PLAYER, 0);

fn state(bits: u32) -> Kind {
    Kind(Traits::empty(), bits)
}

fn player(traits: Traits) -> Kind {
    Kind(Traits::PLAYER | traits, 0)
}

fn spawn(id: ObjectId, setup: ModelId, Kind(traits, bits): Kind, spot: [f32; 3]) -> Spawn {
    let state = Some(State::FRESH.with(State(bits), true));
    Spawn { traits, state, ..Spawn::new(id, setup, Some(outdoors(spot))) }
}

/// A ball of radius 1 at (12, 12), and a human at `spot`.
fn meeting(mover: Kind, spot: [f32; 3], obstacle: Kind) -> Stage {
    let mut world = field();
    let ball = ball(&mut world, 1.0);
    let mut stage = Stage::new(&world, "retail");
    stage.run(spawn(PROP, ball, obstacle, [12.0, 12.0, 0.0]));
    stage.run(spawn(MOVER, ModelId::HUMAN, mover, spot));
    stage
}

#[derive(Debug, PartialEq)]
enum Result {
    Stopped,
    StoppedUnreported,
    Touched,
    Ignored,
}

#[track_caller]
fn check(mover: Kind, aim: Option<ObjectId>, obstacle: Kind, expected: Result) {
    let start = [10.3, 12.0, SOLE];
    let step = Move { aim, ..walk(outdoors(start), [0.4, 0.0]) };
    let moved = meeting(mover, start, obstacle).step(step);
    let actual = match (moved.place.origin.x > 10.69, &moved.hit[..]) {
        (false, []) => Result::StoppedUnreported,
        (false, _) => Result::Stopped,
        (true, []) => Result::Ignored,
        (true, _) => Result::Touched,
    };
    assert_eq!(actual, expected);
}

#[test]
fn ethereal_and_static_objects() {
    check(PLAIN, None, PLAIN, Result::Stopped);
    check(PLAIN, None, ETHEREAL, Result::Touched);
    check(ETHEREAL, None, PLAIN, Result::Touched);
    check(PLAIN, None, state(0x10), Result::Stopped);
    check(PLAIN, None, state(0x14), Result::Ignored);
    check(ETHEREAL, None, state(0x1), Result::StoppedUnreported);
    check(PLAIN, None, state(0x5), Result::StoppedUnreported);
}

#[test]
fn players_pass_through_each_other_unless_both_fight_alike_or_one_is_impenetrable() {
    let [pk, lite, solid] = [Traits::PK, Traits::PK_LITE, Traits::IMPENETRABLE].map(player);
    check(PLAYER, None, PLAYER, Result::Ignored);
    check(PLAYER, None, CREATURE, Result::Stopped);
    check(CREATURE, None, PLAYER, Result::Stopped);
    check(pk, None, PLAYER, Result::Ignored);
    check(pk, None, lite, Result::Ignored);
    check(pk, None, pk, Result::Stopped);
    check(lite, None, lite, Result::Stopped);
    check(solid, None, PLAYER, Result::Stopped);
    check(PLAYER, None, solid, Result::Stopped);
}

#[test]
fn missiles_block_nobody_and_spare_the_creatures_that_they_are_not_aimed_at() {
    let elsewhere = Some(ObjectId(7));
    check(PLAYER, None, MISSILE, Result::Ignored);
    check(MISSILE, None, CREATURE, Result::Stopped);
    check(MISSILE, Some(PROP), CREATURE, Result::Stopped);
    check(MISSILE, elsewhere, CREATURE, Result::Ignored);
    check(MISSILE, elsewhere, PLAIN, Result::Stopped);
    check(MISSILE, None, ETHEREAL, Result::Ignored);
    check(MISSILE, Some(PROP), ETHEREAL, Result::Touched);
}

#[test]
fn nobody_lands_on_the_sphere_of_a_creature() {
    for (obstacle, z, water) in [(PLAIN, 2.005, Some(true)), (CREATURE, 2.2, None)] {
        let mut stage = meeting(PLAIN, [12.0, 12.0, 2.2], obstacle);
        let moved = stage.step(Move::new(MOVER, [12.0, 12.0, 1.9].into()));
        assert_near(moved.place.origin, [12.0, 12.0, z]);
        assert_eq!(moved.contact.map(|contact| contact.water), water);
    }
}

#[test]
fn a_house_keeps_players_out_while_it_is_unknown_or_barred() {
    let mut world = field();
    let [west, east] = two_rooms(&mut world);
    let ball = ball(&mut world, 1.0);
    world.cell(east).restriction = Some(PROP.0);
    world.land(TOWN).restrictions.push((TOWN.cell(0x12), PROP.0));
    let (open, barred) = (Some(Traits::empty()), Some(Traits::BARRED));
    let from_west = (outdoors([47.3, 36.0, SOLE]), [0.4, 0.0]);
    let from_room = (within(west, [15.3, 12.0, 10.0 + SOLE]), [0.4, 0.0]);
    // With no normal of its own, a refused step reports one that points up.
    for (mover, house, (place, offset), normal) in [
        (PLAYER, None, from_west, Some(Vec3::Z)),
        (PLAYER, open, from_west, None),
        (PLAYER, barred, from_west, Some(Vec3::NEG_X)),
        (PLAYER, barred, (outdoors([72.7, 36.0, SOLE]), [-0.4, 0.0]), Some(Vec3::X)),
        (PLAYER, barred, (outdoors([60.0, 23.3, SOLE]), [0.0, 0.4]), Some(Vec3::NEG_Y)),
        (PLAYER, barred, (outdoors([60.0, 48.7, SOLE]), [0.0, -0.4]), Some(Vec3::Y)),
        (player(Traits::BYPASS), barred, from_west, None),
        (CREATURE, None, from_west, None),
        (PLAYER, barred, from_room, Some(Vec3::Z)),
        (PLAYER, open, from_room, None),
    ] {
        let mut stage = Stage::new(&world, "retail");
        stage.run(spawn(MOVER, ModelId::HUMAN, mover, [0.0; 3]));
        if let Some(traits) = house {
            stage.run(Spawn { traits, ..Spawn::new(PROP, ball, None) });
        }
        let step = walk(place, offset);
        let end = if normal.is_some() { place.origin } else { step.target };
        let moved = stage.step(step);
        assert_eq!(moved.collision_normal, normal, "{mover:?} {house:?} {place:?}");
        assert_near(moved.place.origin, end);
    }
}
