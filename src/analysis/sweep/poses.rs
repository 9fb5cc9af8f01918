//! The few places at which every Setup is tried. They depend on the world alone.

use std::collections::BTreeSet;

use floodmark_physics::event::Place;
use floodmark_physics::geometry::{Rotation, Vec3, land, vec3};
use floodmark_physics::id::LandblockId;
use floodmark_physics::world::{EnvCell, Landblock, Portal, World};

/// Holtburg. Looking here first spares the game's own world a search for a house.
const TOWN: LandblockId = LandblockId(0xA9B4);

/// x and y in the landblock, heading and scale. Their distances from the borders of their land cells
/// rise in steps, from 0.1 m to 11 m, so that a volume of any size crosses some and not others.
const OUTDOORS: [(f32, f32, f64, f32); 9] = [
    (96.1, 96.3, 0.0, 1.0),
    (47.5, 96.2, 70.0, 1.0),
    (95.3, 73.4, 125.0, 1.0),
    (121.0, 46.0, 175.0, 1.0),
    (189.2, 5.2, 230.0, 1.0),
    (55.5, 133.0, 310.0, 1.0),
    (96.45, 119.25, 40.0, 1.75),
    (70.7, 74.2, 160.0, 1.75),
    (3.7, 185.7, 280.0, 1.75),
];

/// Whether the doorway is an exit, metres before it, heading and scale.
const INDOORS: [(bool, f32, f64, f32); 3] =
    [(true, 0.35, 20.0, 1.0), (false, 0.6, 200.0, 1.0), (false, 0.25, 100.0, 0.6)];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SweepPose {
    pub place: Place,
    pub rotation: Rotation,
    pub scale: f32,
}

/// None if no landblock can be read, and none indoors without a doorway to stand at.
pub fn choose(world: &World, landblocks: &BTreeSet<LandblockId>) -> Vec<SweepPose> {
    let sound = || {
        let ids = landblocks.get(&TOWN).into_iter().chain(landblocks);
        ids.filter_map(|&id| world.landblock(id).ok().flatten())
    };
    let pose = |place, heading, scale| SweepPose {
        place,
        rotation: Rotation::facing(heading, 0.0),
        scale,
    };
    let mut poses = Vec::new();
    if let Some(block) = sound().next() {
        poses.extend(OUTDOORS.map(|(x, y, heading, scale)| {
            pose(on_the_ground(&block, vec3(x, y, 0.0)), heading, scale)
        }));
    }
    for (is_exit, metres, heading, scale) in INDOORS {
        let place = sound().find_map(|block| {
            block.env_cells().iter().find_map(|room| {
                let mut portals = room.portals.iter().filter(|p| p.leads_to.is_none() == is_exit);
                portals.find_map(|portal| before_doorway(room, portal, metres))
            })
        });
        poses.extend(place.map(|place| pose(place, heading, scale)));
    }
    poses
}

fn on_the_ground(block: &Landblock, point: Vec3) -> Place {
    let cell = land::clamp(block.id, point);
    let plane = block.terrain.under(cell, point);
    let height = plane.map_or(0.0, |plane| -plane.distance(point) / plane.normal.z);
    Place { cell, origin: point.with_z(height) }
}

/// On the sill's level, so far inside the room. `None` for an opening in a floor or ceiling.
fn before_doorway(room: &EnvCell, portal: &Portal, metres: f32) -> Option<Place> {
    let corners = room.faces().nth(portal.face)?;
    let centre = corners.iter().sum::<Vec3>() / corners.len() as f32;
    let sill = corners.iter().map(|corner| corner.z).fold(centre.z, f32::min);
    let origin = room.frame.to_outer(centre.with_z(sill + 0.005) - portal.outward.normal * metres);
    (portal.is_sound() && portal.outward.normal.z.abs() < 0.1 && room.contains(origin))
        .then_some(Place { cell: room.id, origin })
}
