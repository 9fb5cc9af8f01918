//! The proving ground: what the sample holds so that every branch of the physics can be reached.
//!
//! Every static of a loaded landblock goes into a baseline, and neighbours load with it. So the
//! landblocks lie in small clusters that are far apart, and what can be a room or a Setup is one.
//!
//! Ids are given out in order, and traces name them. Add things after the others of their kind.

mod animated;
mod fixtures;
mod galleries;
mod house;
mod movers;
mod obstacles;
mod odd_models;
mod odd_rooms;
mod oddities;
mod roads;
mod terrain;
mod town;

use floodmark_physics::geometry::Aabb;
use floodmark_physics::id::ModelId;

use crate::records::Records;
use crate::sample;
use crate::world::{Gfx, WorldBuilder};

pub fn records() -> Records {
    let mut world = WorldBuilder::new();
    movers::add(&mut world);
    let props = obstacles::add(&mut world);
    let animated = animated::add(&mut world);
    let odd = odd_models::add(&mut world);
    galleries::add(&mut world);
    odd_rooms::add(&mut world, &props, &odd);
    terrain::add(&mut world, &props);
    town::add(&mut world, &props);
    oddities::add(&mut world, &props, &animated, &odd);
    roads::add(&mut world);
    // A builder starts with a Region and a human of its own, and the sample's must stay.
    let mut records = world.records();
    records.retain(|&id, _| !sample::is_original(id));
    records
}

/// A part that is only drawn, for a Setup that collides by its primitives.
fn drawn(world: &mut WorldBuilder, half_width: f32, height: f32) -> ModelId {
    let corner = [half_width, half_width, height];
    world.gfx(Gfx::solid([-half_width, -half_width, 0.0], corner).without_physics())
}

fn between(min: [f32; 3], max: [f32; 3]) -> Aabb {
    Aabb { min: min.into(), max: max.into() }
}
