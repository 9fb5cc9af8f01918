//! Single records, field by field.

use floodmark_physics::dat::*;
use floodmark_physics::geometry::{Sphere, Vec3, vec3};
use floodmark_physics::id::{CellId, ModelId, ObjectId};

use super::{archive, get};
use crate::support::bytes::bytes;
use crate::support::totals::{nodes, solid_leaves};

/// The numbers of vertices, drawn polygons and physics polygons.
fn sizes(gfx: &GfxObj) -> [usize; 3] {
    [gfx.vertices.positions.len(), gfx.drawn_polygons.len(), gfx.physics_polygons.len()]
}

fn only_structure(id: u32) -> (CellStructure, [usize; 3]) {
    let [structure] = <[_; 1]>::try_from(get::<Environment>(id).structures).unwrap();
    let CellStructure { vertices, drawn_polygons, physics_polygons, .. } = &structure;
    let sizes = [vertices.positions.len(), drawn_polygons.len(), physics_polygons.len()];
    (structure, sizes)
}

fn hooks(animation: &Animation, pose: usize) -> Vec<(i32, HookEffect)> {
    let in_pose = animation.poses.hooks.iter().filter(|&&(other, _)| other == pose);
    in_pose.map(|(_, hook)| (hook.direction, hook.effect)).collect()
}

fn portals(cell: &EnvCell) -> Vec<(u16, u16, u16, i16)> {
    cell.portals.iter().map(|p| (p.flags, p.polygon, p.other_cell, p.other_portal)).collect()
}

fn sorted(cells: &[u16]) -> Vec<u16> {
    std::collections::BinaryHeap::from(cells.to_vec()).into_sorted_vec()
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn gfx_obj_without_physics() {
    let gfx: GfxObj = get(0x0100_0001);
    assert_eq!((gfx.flags, sizes(&gfx), gfx.degrade_table), (0xA, [38, 67, 0], Some(0x1100_01FA)));
    assert_eq!(gfx.surfaces, [0x0800_120B]);
    let DrawingTree { bounds, counts } = gfx.drawing_tree.unwrap();
    assert_eq!((nodes(&counts), counts.root), (51, Tag::BPnN));
    assert_eq!(bounds.unwrap().radius.to_bits(), 0x3E8D_6CB5);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn gfx_obj_with_physics() {
    let gfx: GfxObj = get(0x0100_0439);
    assert_eq!((gfx.flags, sizes(&gfx), gfx.degrade_table), (0xB, [9, 12, 8], Some(0x1100_02ED)));
    assert_eq!(gfx.physics_polygons.get(7).unwrap(), [6, 7, 8]);
    let tree = gfx.physics_tree.unwrap();
    assert_eq!([Tag::BPnN, Tag::Leaf].map(|tag| tree.counts.nodes[tag as usize]), [10, 11]);
    assert_eq!(solid_leaves(&tree), 3);
    let root = [tree.counts.root_plane.d, tree.nodes[0].bounds.radius];
    assert_eq!(root.map(f32::to_bits), [0x3C20_F58E, 0x3FC5_081C]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn gfx_obj_of_one_polygon() {
    let gfx: GfxObj = get(0x0100_05E8);
    assert_eq!((gfx.flags, sizes(&gfx)), (0x2, [4, 1, 0]));
    assert_eq!(gfx.vertices.positions[0], vec3(0.05, 0.0, -0.0759375));
    let DrawingTree { bounds, counts } = gfx.drawing_tree.unwrap();
    assert_eq!((nodes(&counts), counts.root, bounds.unwrap().radius), (1, Tag::BPOL, 0.126001));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn gfx_obj_of_a_building() {
    let gfx: GfxObj = get(0x0100_0C1E);
    assert_eq!((gfx.flags, gfx.surfaces.len(), sizes(&gfx)), (0xB, 14, [103, 102, 96]));
    let (physics, drawing) = (gfx.physics_tree.unwrap(), gfx.drawing_tree.unwrap().counts);
    assert_eq!((physics.nodes.len(), solid_leaves(&physics)), (127, 26));
    assert_eq!(
        (nodes(&drawing), drawing.nodes[Tag::Port as usize], drawing.portal_pairs),
        (105, 7, 10)
    );
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn setup_of_the_human() {
    let human: Setup = get(0x0200_0001);
    assert_eq!((human.flags, human.parts.len(), human.parts[0]), (0x5, 34, ModelId(0x0100_004E)));
    assert_eq!(human.parts[17..], [ModelId(0x0100_01EC); 17]);
    let holding: Vec<_> = human.holding_locations.iter().map(|location| location.key).collect();
    assert_eq!((holding, human.placement_keys), (vec![0, 8, 4, 9, 5, 1, 6, 2, 3], vec![0]));
    let heights: Vec<_> = human.spheres.iter().map(|sphere| sphere.centre.z).collect();
    assert_eq!(
        (human.cylinders, heights, human.spheres[1].radius),
        (vec![], vec![0.475, 1.35], 0.48)
    );
    assert_eq!([human.height, human.step_up_height, human.step_down_height], [1.835, 0.6, 1.5]);
    assert_eq!((human.default_animation, human.default_motion_table), (None, None));
    assert_eq!(
        [human.default_script, human.default_sound_table, human.default_script_table],
        [None; 3]
    );
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn setup_with_a_sphere() {
    let setup: Setup = get(0x0200_0108);
    assert_eq!((setup.flags, setup.parts), (0x8, vec![ModelId(0x0100_08AB)]));
    assert_eq!(setup.spheres, [Sphere { centre: vec3(0.0, -0.1475, 0.439), radius: 0.439 }]);
    assert_eq!(
        [setup.height, setup.radius, setup.sorting_sphere.radius],
        [0.878, 0.5269661, 0.520641]
    );
    assert_eq!([setup.step_up_height, setup.step_down_height], [0.3612; 2]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn setup_with_default_scales() {
    let setup: Setup = get(0x0200_0240);
    assert_eq!((setup.flags, setup.parts.len()), (0x7, 5));
    assert_eq!([0, 4].map(|part| setup.default_scales[part]), [0.532, 0.795999].map(Vec3::splat));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn setup_with_a_cylinder() {
    let setup: Setup = get(0x0200_0279);
    assert_eq!(
        (setup.flags, setup.parts, setup.spheres),
        (0x4, vec![ModelId(0x0100_0C22)], vec![])
    );
    let cylinders: Vec<_> =
        setup.cylinders.iter().map(|c| [c.base.z, c.radius, c.height]).collect();
    assert_eq!(cylinders, [[-1.5, 0.3, 2.992]]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn setup_with_a_light() {
    let setup: Setup = get(0x0200_0EDF);
    assert_eq!((setup.flags, setup.placement_keys), (0x3, vec![0, 121, 103, 101, 3, 1]));
    let cone_angle = f32::from_bits(0xCDCD_CDCD);
    assert_eq!(
        setup.lights,
        [Light { colour: 0xFF80_FFFF, intensity: 100.0, falloff: 4.0, cone_angle }]
    );
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn degrade_table() {
    let levels = get::<DegradeInfo>(0x1100_0000).levels;
    let level = |id, distances| DegradeLevel { model: ModelId(id), mode: 1, distances };
    assert_eq!((levels.len(), levels[0]), (4, level(0x0100_3769, [10.0, 25.0, 50.0])));
    assert_eq!(levels[1], level(0x0100_376E, [25.0, 50.0, 100.0]));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn animations_with_sounds() {
    let first: Animation = get(0x0300_0001);
    assert_eq!((first.flags, first.poses.parts, first.poses.count), (2, 34, 33));
    assert_eq!(first.poses.frames[0].origin.z.to_bits(), 0x3F76_6666);
    assert_eq!(hooks(&first, 0)[0], (1, HookEffect::TableSound(1)));
    let second: Animation = get(0x0300_0514);
    assert_eq!((second.poses.parts, second.poses.count), (17, 44));
    assert_eq!(hooks(&second, 0), [(1, HookEffect::TableSound(15))]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn animations_that_change_physics() {
    assert!(hooks(&get(0x0300_0559), 1).contains(&(1, HookEffect::Ethereal(true))));
    let swap = |id| HookEffect::ReplacePart { part: 1, model: ModelId(id) };
    assert_eq!(hooks(&get(0x0300_055B), 0), [(0, swap(0x0100_0BB4)), (-1, swap(0x0100_0BB5))]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn motion_tables() {
    let table: MotionTable = get(0x0900_0001);
    let MotionTable { default_style, style_defaults, cycles, modifiers, links, .. } = &table;
    assert_eq!(
        [style_defaults.len(), cycles.len(), modifiers.len(), links.len()],
        [14, 366, 8, 318]
    );
    assert_eq!(
        [*default_style, cycles[0].key, modifiers[0].key],
        [0x8000_003D, 0x003D_0141, 0x0046_000D]
    );
    let clip = Clip { animation: 0x0300_08EA, low_frame: 15, high_frame: -1, rate: 0.0 };
    assert_eq!((table.clips_of(&cycles[0])[0], modifiers[0].clips.len()), (clip, 0));
    assert_eq!(modifiers[0].angular_velocity, Some(vec3(0.0, 0.0, -1.5)));

    let door: MotionTable = get(0x0900_0202);
    let substates: Vec<_> = door.style_defaults.iter().map(|&(_, substate)| substate).collect();
    assert_eq!((door.default_style, substates), (0x8000_003D, vec![0x4000_000C]));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn environment_that_draws_only_its_portal() {
    let (structure, sizes) = only_structure(0x0D00_00CA);
    assert_eq!((sizes, structure.portal_polygons), ([8, 1, 6], vec![0]));
    assert_eq!(structure.vertices.positions[0], vec3(-5.0, -5.0, 0.0));
    assert_eq!(structure.physics_tree.nodes[0].bounds.radius.to_bits(), 0x40E2_9821);
    let drawing = structure.drawing_tree.unwrap().counts;
    assert_eq!((nodes(&drawing), drawing.root), (1, Tag::BPOL));
    assert_eq!(drawing.root_plane.d.to_bits(), 0xCDCD_CDCD);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn environment_of_a_box() {
    let (structure, sizes) = only_structure(0x0D00_062E);
    assert_eq!((sizes, structure.vertices.positions[0]), ([8, 6, 6], vec3(4.0, -0.6, 1.8)));
    let CellStructure { cell_tree, physics_tree, drawing_tree, .. } = structure;
    let trees = [cell_tree.counts, physics_tree.counts, drawing_tree.unwrap().counts];
    let roots = trees.map(|tree| (tree.root, tree.root_plane.d));
    assert_eq!(roots, [(Tag::BPnn, -1.8), (Tag::BPnN, 1.8), (Tag::BPIn, -1.8)]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn region() {
    let Region { name, heights, scene_types, terrain_types, counts } = get(Region::ID);
    assert_eq!(
        (&*name, [0, 1, 100, 255].map(|n| heights[n])),
        ("Dereth", [0.0, 2.0, 200.0, 700.0])
    );
    let expected = RegionCounts {
        day_length: 7620.0,
        times_of_day: 16,
        weekdays: 6,
        seasons: 12,
        day_groups: 20,
        sky_objects: 232,
        sky_times: 232,
        sky_replacements: 897,
        sound_groups: 37,
        sounds: 383,
        land_surface: [4, 1, 3, 33],
    };
    assert_eq!(counts, expected);
    let scenes = scene_types.iter().flat_map(|entry| &entry.scenes).count();
    assert_eq!((scene_types.len(), scenes), (89, 169));
    let first = &scene_types[0];
    assert_eq!((first.sound_group, first.scenes.len(), first.scenes[0]), (8, 4, 0x1200_0076));
    assert_eq!(Vec::from_iter(terrain_types.iter().map(|t| t.scene_types.len())), [32; 32]);
    assert_eq!([0, 31].map(|n| &*terrain_types[n].name), ["BarrenRock", "DesolateLands"]);
    assert_eq!([10, 15, 17].map(|n| terrain_types[0].scene_types[n]), [0, 29, 86]);
    let last_words = bytes![1, 0x0600_127D, 0x0600_0261, 4, 0x0100_0FDE, 0x0100_1612];
    assert!(archive().read(RecordId::portal(Region::ID)).unwrap().unwrap().ends_with(&last_words));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn scene() {
    let [first, _, last] = <[_; 3]>::try_from(get::<Scene>(0x1200_0074).objects).unwrap();
    assert_eq!(
        (first.model.0, first.frequency, first.displacement),
        (0x0200_0247, 0.352, [7.38, 7.02])
    );
    assert_eq!([first.min_scale, first.max_scale, first.max_rotation], [0.7, 1.5, 360.0]);
    assert_eq!((last.model.0, last.displacement, last.weenie), (0, [-0.66, 1.38], true));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn land_blocks() {
    let LandBlock { has_info, terrain, heights } = get(0xA9B4_FFFF);
    assert_eq!((has_info, &heights[..9]), (true, &[45, 42, 39, 39, 35, 33, 29, 25, 20][..]));
    assert_eq!(terrain[..3], [0x0004, 0x7804, 0x000C]);
    let sums = [heights.map(u32::from), terrain.map(u32::from)].map(|all| all.iter().sum::<u32>());
    assert_eq!(sums, [2953, 1_175_405]);

    let LandBlock { has_info, terrain, heights } = get(0x9AB1_FFFF);
    assert_eq!((has_info, [0, 1, 40, 80].map(|n| heights[n])), (false, [120, 139, 93, 110]));
    assert_eq!([terrain[0] & 3, terrain[0] >> 2 & 31, terrain[0] >> 11], [0, 13, 9]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn info_of_holtburg() {
    let LandBlockInfo { cell_count, objects, buildings, restrictions } = get(0xA9B4_FFFE);
    assert_eq!((cell_count, objects.len(), buildings.len(), restrictions.len()), (123, 114, 12, 0));
    assert_eq!((objects[2].model.0, objects[2].frame.origin.z), (0x0200_0279, 67.5));
    let summary = [0, 6].map(|n| (buildings[n].model.0, buildings[n].portals.len()));
    assert_eq!((summary, buildings[0].leaf_count), ([(0x0100_0C1E, 10), (0x0100_0A2B, 5)], 64));
    let BuildingPortal { flags, entry_cell, entry_portal, visible_cells } =
        &buildings[6].portals[0];
    assert_eq!((*flags, *entry_cell, *entry_portal, visible_cells.len()), (1, 0x0145, 0, 18));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn info_with_one_building() {
    let info: LandBlockInfo = get(0x1455_FFFE);
    let [Building { model, frame, portals, .. }] = <[_; 1]>::try_from(info.buildings).unwrap();
    assert_eq!(
        (info.cell_count, model.0, frame.origin),
        (5, 0x0100_11A9, vec3(174.003, 17.634, 70.0))
    );
    assert_eq!(frame.rotation.to_array(), [0.392739, 0.0, 0.0, -0.91965]);
    let [portal] = <[_; 1]>::try_from(portals).unwrap();
    assert_eq!((portal.flags, portal.entry_cell, portal.entry_portal), (3, 0x0104, 1));
    assert_eq!(sorted(&portal.visible_cells), Vec::from_iter(0x0100..=0x0104));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn info_with_a_restriction() {
    let restrictions = vec![(CellId(0), ObjectId(0x7526_200C))];
    let expected = LandBlockInfo { cell_count: 74, restrictions, ..LandBlockInfo::default() };
    assert_eq!(get::<LandBlockInfo>(0x5262_FFFE), expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn env_cell_in_holtburg() {
    let cell: EnvCell = get(0xA9B4_0100);
    assert_eq!(
        (cell.flags, cell.surface_count, cell.environment, cell.structure),
        (3, 11, 0x0D00_034F, 0)
    );
    let exit = |polygon| (7, polygon, 0xFFFF, -1);
    let expected =
        [exit(25), exit(26), (1, 30, 0x0110, 0), (1, 28, 0x0102, 0), (1, 29, 0x0103, 1), exit(27)];
    assert_eq!(portals(&cell), expected);
    assert_eq!(sorted(&cell.visible_cells), Vec::from_iter(0x0101..=0x0110));
    assert_eq!((cell.objects.len(), cell.objects[0].model.0), (22, 0x0100_0C20));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn env_cells_in_dungeons() {
    let cell: EnvCell = get(0x01D9_0108);
    assert_eq!((cell.flags, cell.surface_count, cell.environment), (0, 5, 0x0D00_00F0));
    assert_eq!((cell.portals.len(), cell.visible_cells.len()), (1, 27));

    let cell: EnvCell = get(0x0002_0102);
    assert_eq!((cell.surface_count, cell.environment, cell.structure), (6, 0x0D00_02E6, 2));
    assert_eq!((cell.frame.origin, cell.visible_cells.len()), (vec3(0.0, -40.0, -12.0), 20));
    let stored: f32 = "-0.707107".parse().unwrap();
    assert_eq!(cell.frame.rotation.to_array(), [stored, 0.0, 0.0, stored]);
    assert_eq!(portals(&cell), [(2, 3, 0x0104, 3), (3, 4, 0x0101, 1), (1, 5, 0x0103, 2)]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn env_cell_with_objects() {
    let cell: EnvCell = get(0x7D64_010D);
    assert_eq!(
        (cell.flags, cell.surface_count, cell.environment, cell.structure),
        (3, 16, 0x0D00_03B2, 13)
    );
    assert_eq!(cell.frame.origin, vec3(85.5, 109.5, 12.0));
    assert_eq!([cell.portals.len(), cell.visible_cells.len(), cell.objects.len()], [2, 13, 4]);
    let first = cell.objects[0];
    assert_eq!((first.model.0, first.frame.origin), (0x0200_033F, vec3(77.0, 118.0, 12.0)));
}

#[test]
#[ignore = "needs both ACDREAM_DAT_DIR and ../shared"]
fn the_holtburg_dumps() {
    crate::shared::holtburg::assert_has_the_dumps(&archive());
}
