//! The cells and models that scenes name, each read from the world once.

use std::collections::BTreeSet;
use std::sync::Arc;

use floodmark_physics::geometry::land;
use floodmark_physics::id::{CellId, ModelId};
use floodmark_physics::world::{Landblock, World};

use super::plain;
use crate::report::html::scene::{Atlas, Outline, Scene, Solid};

/// A scene of more cells than this is drawn without their neighbours.
const MOST_WITH_NEIGHBOURS: usize = 32;

/// Widens each scene by the neighbours of its cells, and gives the geometry of them all. What the
/// world lacks, or cannot read, is left out: the page says which cells it could not draw.
pub fn atlas<'a>(world: Option<&World>, scenes: impl Iterator<Item = &'a mut Scene>) -> Atlas {
    let (mut cells, mut models) = (BTreeSet::new(), BTreeSet::new());
    for scene in scenes {
        let own =
            scene.sides.iter().flat_map(|side| side.cells.iter().flatten().chain(&side.reached));
        let own: BTreeSet<_> = own.chain(&scene.around).copied().collect();
        let widened = own.iter().filter(|_| own.len() <= MOST_WITH_NEIGHBOURS);
        let mut around = own.clone();
        around.extend(widened.flat_map(|&cell| neighbours(world, cell)));
        scene.around = around.into_iter().filter(|cell| cell.is_valid()).collect();
        cells.extend(scene.around.iter().copied());
        models.extend(models_of(scene));
    }

    let mut atlas = Atlas::default();
    let Some(world) = world else { return atlas };
    for cell in cells {
        let outline = landblock(world, cell).and_then(|block| outline(&block, cell, &mut atlas));
        atlas.cells.extend(outline.map(|outline| (cell, outline)));
    }
    for model in models {
        if let Some(tree) = world.gfx_obj(model).ok().flatten().and_then(|mesh| mesh.tree.clone()) {
            atlas.parts.insert(model, atlas.meshes.put(plain::mesh(tree.polygons())));
        }
    }
    atlas
}

fn models_of(scene: &Scene) -> impl Iterator<Item = ModelId> {
    let own = scene.sides.iter().filter_map(|side| side.shapes.as_ref());
    let figures = own.chain(scene.obstacles.iter().map(|obstacle| &obstacle.figure));
    figures.flat_map(|figure| &figure.solids).filter_map(|solid| match solid {
        Solid::Part(model, ..) => Some(*model),
        _ => None,
    })
}

fn landblock(world: &World, cell: CellId) -> Option<Arc<Landblock>> {
    world.landblock(cell.landblock()).ok().flatten()
}

/// The land cells that touch a land cell, or what lies beyond a room's portals.
fn neighbours(world: Option<&World>, cell: CellId) -> Vec<CellId> {
    if !cell.is_indoor() {
        let (column, row) = cell.grid();
        return (0..9)
            .filter_map(|n| CellId::from_grid(column + n / 3 - 1, row + n % 3 - 1))
            .collect();
    }
    let block = world.and_then(|world| landblock(world, cell));
    let Some(room) = block.as_ref().and_then(|block| block.env_cell(cell)) else {
        return Vec::new();
    };
    let outdoors = land::look_up(cell.landblock(), room.frame.origin).map(|(under, _)| under);
    room.portals.iter().filter_map(|portal| portal.leads_to.or(outdoors)).collect()
}

fn outline(block: &Landblock, cell: CellId, atlas: &mut Atlas) -> Option<Outline> {
    if !cell.is_indoor() {
        let ground = block.terrain.triangles(cell);
        return Some(Outline::Land(ground.map(|triangle| triangle.map(plain::point))));
    }
    let room = block.env_cell(cell)?;
    let portals = room.portals.iter().filter(|portal| portal.is_sound());
    Some(Outline::Room(
        atlas.meshes.put(plain::mesh(room.faces())),
        plain::pose(room.frame.origin, room.frame.rotation()),
        portals.map(|portal| (portal.face, portal.leads_to)).collect(),
    ))
}
