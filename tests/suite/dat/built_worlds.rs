//! What the world builder encodes, the parsers read back.

use floodmark_physics::dat::{self, Archive, NodeKind, PhysicsTree, Record};
use floodmark_physics::geometry::{Sphere, Vec3, vec3};
use floodmark_physics::id::{CellId, ModelId};

use crate::support::world::*;

pub fn get<T: Record>(archive: &Archive, id: u32) -> T {
    archive.get(id).unwrap().unwrap()
}

/// A world with a record of every kind that the builder makes.
///
/// The hall 0x0100 has a narrower porch 0x0101 to its north, which opens outdoors.
pub fn cottage() -> WorldBuilder {
    let mut world = WorldBuilder::new();
    let slab = world.gfx(Gfx::solid([-1.0, -0.1, 0.0], [1.0, 0.1, 2.5]));
    let table = world.degrade_table(&[(slab, 2), (ModelId(0), 1)]);
    let triangle = polygon(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let handle = world.gfx(Gfx::surfaces(vec![triangle; 200]).without_physics().degrades_by(table));
    let swing = world.animation(&[&[at([0.0; 3]); 2], &[at([0.0, 1.0, 0.0]); 2]]);
    let motions = world.motion_table(&[Clip(swing, 1, -1, 0.0)]);
    let door = Setup::of([slab, handle])
        .placement(Setup::RESTING, &[at([0.0, 0.0, 1.0]), at([2.0, 0.0, 0.0])])
        .scales(&[[1.0, 2.0, 3.0], [1.0; 3]])
        .cylinder([0.0, 0.0, 0.1], 0.2, 0.3)
        .animated_by(swing)
        .moved_by(motions);
    let door = world.setup(door);
    let scene = world.scene(&[SceneObject::always(slab, at([3.0, 4.0, 0.0]))]);
    world.land(TOWN).terrain[2][3] = world.region.scenery(5, 7, &[scene]);
    world.land(TOWN).flat(10.0).object(slab, at([50.0, 60.0, 10.0]));
    let hall = world.room(TOWN, [10.0, 10.0, 10.0], [16.0, 16.0, 13.0]);
    let porch = world.room(TOWN, [12.0, 16.0, 10.0], [14.0, 17.0, 12.5]);
    world.join(hall, porch).exit(porch, Side::North).house(at([13.0, 13.0, 10.0]), &[porch]);
    world.cell(hall).object(door, turned([13.0, 16.0, 10.0], 90.0)).restriction = Some(0x7000_0001);
    world.land(TOWN).restrictions.push((TOWN.cell(1), 0x7000_0001));
    world
}

fn is_solid_at(tree: &PhysicsTree, point: [f32; 3]) -> bool {
    let mut index = 0;
    loop {
        match tree.nodes[index].kind {
            NodeKind::Leaf { solid, .. } => return solid,
            NodeKind::Split { plane, positive, negative } => {
                let next = if plane.distance(point.into()) >= 0.0 { positive } else { negative };
                index = next.unwrap() as usize;
            }
        }
    }
}

#[test]
fn models_read_back() {
    let archive = cottage().archive();
    let door: dat::Setup = get(&archive, 0x0200_1000);
    assert_eq!(door.flags, 0x2 | dat::Setup::HAS_PHYSICS_BSP);
    assert_eq!(door.placement(Setup::RESTING).unwrap()[1].origin, vec3(2.0, 0.0, 0.0));
    assert_eq!((door.default_scales[0].z, door.cylinders[0].height), (3.0, 0.3));

    let tree = get::<dat::GfxObj>(&archive, door.parts[0].0).physics_tree.unwrap();
    assert!(is_solid_at(&tree, [0.9, 0.0, 2.4]));
    assert!(!is_solid_at(&tree, [0.9, 0.2, 2.4]) && !is_solid_at(&tree, [-1.1, 0.0, 1.0]));
    let handle: dat::GfxObj = get(&archive, door.parts[1].0);
    assert_eq!((handle.physics_tree, handle.drawn_polygons.len()), (None, 200));
    let first = get::<dat::DegradeInfo>(&archive, handle.degrade_table.unwrap()).levels[0];
    assert_eq!((first.model, first.mode), (door.parts[0], 2));

    let table: dat::MotionTable = get(&archive, door.default_motion_table.unwrap().0);
    let clip = table.clips_of(table.default_cycle().unwrap())[0];
    assert_eq!((Some(clip.animation), clip.frames(2)), (door.default_animation, Some(1..=1)));
    assert_eq!(
        get::<dat::Animation>(&archive, clip.animation).poses.get(1).unwrap()[0].origin,
        Vec3::Y
    );

    let human: dat::Setup = get(&archive, ModelId::HUMAN.0);
    assert_eq!(human.spheres[1], Sphere { centre: vec3(0.0, 0.0, 1.35), radius: 0.48 });
    assert_eq!((human.flags, human.step_up_height, human.step_down_height), (0, 0.6, 1.5));
}

#[test]
fn land_reads_back_from_a_folder() {
    let folder = cottage().folder();
    let archive = Archive::open(folder.path()).unwrap();
    let land: dat::LandBlock = get(&archive, TOWN.terrain_record());
    assert_eq!((land.has_info, land.heights[80], land.terrain[9 * 2 + 3]), (true, 5, 0x3814));
    let region: dat::Region = get(&archive, dat::Region::ID);
    let scenes = &region.scene_types[region.terrain_types[5].scene_types[7] as usize].scenes;
    assert_eq!(get::<dat::Scene>(&archive, scenes[0]).objects[0].base.origin.y, 4.0);

    let info: dat::LandBlockInfo = get(&archive, TOWN.info_record());
    assert_eq!((info.cell_count, info.objects[0].frame.origin.y), (2, 60.0));
    assert_eq!(info.restrictions[0].0, CellId(0xA9B4_0001));
    let portal = &info.buildings[0].portals[0];
    assert_eq!((portal.entry_cell, portal.entry_portal), (0x0101, 1));
}

#[test]
fn rooms_are_joined_through_a_hole_in_the_wider_wall() {
    let archive = cottage().archive();
    let [hall, porch] = [0xA9B4_0100, 0xA9B4_0101].map(|id| get::<dat::EnvCell>(&archive, id));
    let portals = |cell: &dat::EnvCell| -> Vec<_> {
        cell.portals.iter().map(|p| (p.flags, p.other_cell, p.other_portal)).collect()
    };
    // Every portal faces north: out of the hall, into the porch, and out of the porch.
    assert_eq!(portals(&hall), [(1, 0x0101, 0)]);
    assert_eq!(portals(&porch), [(3, 0x0100, 0), (5, 0xFFFF, -1)]);
    assert_eq!((hall.flags, &hall.visible_cells[..]), (0xB, &[0x0101][..]));
    assert!(hall.objects[0].frame.rotation.z > 0.7);

    let structure = get::<dat::Environment>(&archive, hall.environment).structures.remove(0);
    assert_eq!(structure.physics_polygons.len(), 5 + 3, "a wall on each side of it, and a lintel");
    assert_eq!(structure.cell_tree.planes.len(), 6);
    assert!(structure.cell_tree.planes.iter().all(|p| p.distance(vec3(15.9, 10.1, 12.9)) > 0.0));
    let tree = &structure.physics_tree;
    assert!(is_solid_at(tree, [13.0, 13.0, 9.9]) && is_solid_at(tree, [16.1, 13.0, 11.0]));
    assert!(!is_solid_at(tree, [13.0, 13.0, 11.0]) && !is_solid_at(tree, [13.0, 16.5, 11.0]));
}
