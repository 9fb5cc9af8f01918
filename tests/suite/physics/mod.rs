//! The world and the physics on small built worlds, with answers worked out by hand.

mod ace;
mod allocation;
mod animation;
mod content;
mod corrections;
mod extent;
mod floods;
mod life_cycle;
mod margins;
mod moves;
mod obstacles;
mod placement;
mod prepare;
pub mod properties;
mod rule_sets;
mod shapes;
mod shortcuts;
mod switches;
mod ticks;

use floodmark_physics::event::{Event, PartSwap};
use floodmark_physics::id::{CellId, LandblockId, ModelId, OwnerKey, StaticKey};
use floodmark_physics::results::Shape;

use crate::support::stage::{PROP, Stage};
use crate::support::world::{Gfx, Setup, TOWN, WorldBuilder};

const EAST: LandblockId = LandblockId(0xAAB4);
const FIRST_OBJECT: OwnerKey = OwnerKey::Static(TOWN, StaticKey::LandblockObject { index: 0 });

/// [`TOWN`] and its neighbours, level at height 0.
fn field() -> WorldBuilder {
    let mut world = WorldBuilder::new();
    for id in TOWN.neighbours().chain([TOWN]) {
        world.land(id);
    }
    world
}

fn cell_object(cell: CellId, index: u32) -> OwnerKey {
    OwnerKey::Static(cell.landblock(), StaticKey::CellObject { cell: cell.low(), index })
}

/// A solid that reaches `half` to the west and to the east, and a metre to the south and north.
fn slab(world: &mut WorldBuilder, half: f32) -> ModelId {
    world.gfx(Gfx::solid([-half, -1.0, 0.0], [half, 1.0, 2.0]))
}

/// A small part with no collision.
fn trinket(world: &mut WorldBuilder) -> ModelId {
    world.gfx(Gfx::solid([-0.1; 3], [0.1; 3]).without_physics())
}

/// One sphere that rests on the origin, and is the sorting sphere too.
fn ball(world: &mut WorldBuilder, radius: f32) -> ModelId {
    let (part, centre) = (trinket(world), [0.0, 0.0, radius]);
    world.setup(Setup::of([part]).sphere(centre, radius).sorting(centre, radius))
}

/// One cylinder, three metres tall.
fn post(world: &mut WorldBuilder, radius: f32) -> ModelId {
    let part = trinket(world);
    world.setup(Setup::of([part]).cylinder([0.0; 3], radius, 3.0))
}

/// Two rooms under [`TOWN`], from x = 10 to 16 and from 16 to 22, with no wall between them.
fn two_rooms(world: &mut WorldBuilder) -> [CellId; 2] {
    let rooms = [10.0, 16.0].map(|x| world.room(TOWN, [x, 10.0, 10.0], [x + 6.0, 16.0, 13.0]));
    world.join(rooms[0], rooms[1]);
    rooms
}

/// Gives the first slot of [`PROP`] another part.
fn swap(model: ModelId) -> Event {
    Event::Appearance(PROP, vec![PartSwap { index: 0, model }])
}

/// The kinds of shape in an owner's inventory.
fn kinds(stage: &Stage, key: impl Into<OwnerKey>) -> String {
    let kind = |shape: &Shape| match shape {
        Shape::Bsp(_) => "bsp",
        Shape::Cylinder(_) => "cylinder",
        Shape::Sphere(_) => "sphere",
    };
    stage.owner(key).collision.shapes.iter().map(kind).collect::<Vec<_>>().join(" ")
}
