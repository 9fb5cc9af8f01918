//! Records in the forms that the synthetic worlds lack.

use floodmark_physics::dat::*;
use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::id::{CellId, ModelId, MotionTableId, ObjectId};

use super::{assert_refused, parse};
use crate::support::bytes::{bytes, each, list};
use crate::support::world::at;

/// The frame at (1, 2, 3), tilted about y and turned.
const TILTED: [f32; 7] = [1.0, 2.0, 3.0, 0.8, 0.0, 0.36, 0.48];

#[test]
fn a_record_starts_with_its_id_and_ends_on_its_last_byte() {
    assert_eq!(parse::<Scene>(bytes![0]).unwrap().objects, []);
    assert_refused(Scene::parse(8, &bytes![7, 0]), "at byte 0, it has the id 0x00000007");
    assert_refused(parse::<Scene>(bytes![0, 0u8]), "at byte 8, it should end");
    assert_refused(parse::<Scene>(bytes![0u16]), "at byte 4, it ends too soon");
    assert_refused(parse::<Scene>(bytes![u32::MAX]), "too short for the 4294967295 items");
    assert_refused(parse::<Animation>(bytes![0, u32::MAX, u32::MAX]), "too short");
}

#[test]
fn a_setup_has_five_defaults_and_the_last_of_a_repeated_placement() {
    let placement = |key: u32, z: f32| bytes![key, at([0.0, 0.0, z]), 0];
    let placements = list([placement(1001, 1.0), placement(0, 2.0), placement(1001, 3.0)]);
    let defaults = [0x0300_0001, 0x3300_0002, 0x0900_0003, 0x2000_0004, 0x3400_0005];
    let sizes = [1.0, 2.0, 3.0, 4.0];
    let setup: Setup = parse(bytes![
        0x40,
        list([0x0100_0001]),
        0,
        0,
        placements,
        0,
        0,
        sizes,
        [0.0; 8],
        0,
        defaults
    ])
    .unwrap();
    assert_eq!([setup.height, setup.radius, setup.step_up_height, setup.step_down_height], sizes);
    assert_eq!(setup.default_animation, Some(0x0300_0001));
    assert_eq!(setup.default_script, Some(0x3300_0002));
    assert_eq!(setup.default_motion_table, Some(MotionTableId(0x0900_0003)));
    assert_eq!(setup.default_sound_table, Some(0x2000_0004));
    assert_eq!(setup.default_script_table, Some(0x3400_0005));
    let z = |key| setup.placement(key).map(|pose| pose[0].origin.z);
    assert_eq!([z(0), z(1001), z(0x65)], [Some(2.0), Some(3.0), None]);
}

#[test]
fn the_first_level_of_detail_may_face_the_camera() {
    let levels = list([bytes![0x0100_0009, 2, 1.0, 2.0, 3.0], bytes![0, 1, [f32::MAX; 3]]]);
    let first = DegradeLevel { model: ModelId(0x0100_0009), mode: 2, distances: [1.0, 2.0, 3.0] };
    assert_eq!(parse::<DegradeInfo>(levels).unwrap().levels[0], first);
}

#[test]
fn hooks_0_and_26_and_the_long_packed_id() {
    let hooks = [
        bytes![0, 0],
        bytes![26, 1, [0xEEu8; 40]],
        bytes![5, -1, 3u8, 0x8012u16, 0x3456u16, [0xCDu8; 3]],
        bytes![12, 0, 1.5, 0.25],
    ];
    let script: PhysicsScript =
        parse(list(hooks.clone().map(|hook| (0.5f64.to_le_bytes(), hook)))).unwrap();
    let animation: Animation = parse(bytes![0x2, 0, 2, 0, list(hooks)]).unwrap();
    let expected = [
        (0, 0, HookEffect::Other),
        (26, 1, HookEffect::Other),
        (5, -1, HookEffect::ReplacePart { part: 3, model: ModelId(0x0112_3456) }),
        (12, 0, HookEffect::Scale { end: 1.5, seconds: 0.25 }),
    ]
    .map(|(kind, direction, effect)| Hook { kind, direction, effect });
    assert_eq!(script.hooks, expected.map(|hook| (0.5, hook)));
    assert_eq!(animation.poses.hooks, expected.map(|hook| (1, hook)));
    assert_refused(parse::<Animation>(bytes![0x2, 0, 1, 1, 27, 0]), "unknown type 27");
}

#[test]
fn the_default_state_may_play_several_animations() {
    let cycle = |key: u32, animations: &[u32]| {
        let clips = each(animations.iter().map(|&id| bytes![id, 0, -1, 30.0]));
        bytes![key, [animations.len() as u8, 0, 0x2, 0], clips, Vec3::Z]
    };
    let styles = list([(0x8000_003Cu32, 0x4100_0003), (0x8000_003D, 0x4010_000C)]);
    let cycles =
        list([cycle(0x003D_0003, &[1]), cycle(0x003D_000C, &[2, 3]), cycle(0x003C_000C, &[])]);
    let table: MotionTable = parse(bytes![0x8000_003Du32, styles, cycles, 0, 0]).unwrap();
    let cycle = table.default_cycle().unwrap();
    assert_eq!(Vec::from_iter(table.clips_of(cycle).iter().map(|clip| clip.animation)), [2, 3]);
    assert_eq!((cycle.velocity, cycle.angular_velocity), (None, Some(Vec3::Z)));
}

#[test]
fn a_clip_is_held_within_its_animation() {
    let frames = |low_frame, high_frame, count| {
        Clip { animation: 0, low_frame, high_frame, rate: 1.0 }.frames(count)
    };
    assert_eq!(frames(2, -1, 10), Some(2..=9));
    assert_eq!(frames(-1, 3, 10), Some(9..=9));
    assert_eq!(frames(10, 99, 10), Some(9..=9));
    assert_eq!(frames(5, 3, 10), Some(5..=5));
    assert_eq!(frames(0, 0, 0), None);
}

fn region(version: u32, top: f32, sky_object: usize, land_surface: Vec<u8>) -> Vec<u8> {
    let time = bytes![[0; 3], 7620.0, 360, "P.Y.", list([(0, (0, "Dawn"))]), list(["a", "bc"]), 0];
    let sky_time = bytes![[0u8; 44], list([[0u8; 24]; 3])];
    let sky = bytes![[0; 4], 1, 0.5, "Sunny", list(vec![vec![0xEEu8; sky_object]; 2]), 1, sky_time];
    let sound = list([(0, list([[0u8; 20]; 4]))]);
    let scenes = list([(-1, list([0x1200_0001]))]);
    let terrain = list([bytes![0xFFFFu16, 3, *b"\xCEle", [0u8; 3], 0, list([-1, 0])]]);
    let head = bytes![1, version, "Dereth", [0; 8], [0.0; 255], top, time];
    bytes![head, 0x21F, sky, sound, scenes, terrain, land_surface]
}

#[test]
fn a_region_may_have_either_size_of_sky_object() {
    for size in [36, 32] {
        let land_surface = bytes![0, 0, list([[0; 2]]), 0, 0, list([[0; 11]; 2]), [0; 6]];
        let region: Region = parse(region(3, 700.0, size, land_surface)).unwrap();
        assert_eq!((&*region.name, region.heights[255]), ("Dereth", 700.0));
        assert_eq!(region.scene_types, [SceneType { sound_group: -1, scenes: vec![0x1200_0001] }]);
        assert_eq!(
            region.terrain_types,
            [TerrainType { name: "Île".into(), scene_types: vec![-1, 0] }]
        );
        let counts = RegionCounts {
            day_length: 7620.0,
            times_of_day: 1,
            weekdays: 2,
            seasons: 0,
            day_groups: 1,
            sky_objects: 2,
            sky_times: 1,
            sky_replacements: 3,
            sound_groups: 1,
            sounds: 4,
            land_surface: [1, 0, 0, 2],
        };
        assert_eq!(region.counts, counts);
    }
}

#[test]
fn a_region_is_refused_only_where_the_game_would() {
    let with = |version, top| parse::<Region>(region(version, top, 36, bytes![1, *b"unknown"]));
    assert_eq!(with(3, 800.0).unwrap().terrain_types.len(), 1, "another kind of land surface");
    assert_refused(with(2, 700.0), "its version is 2");
    assert_refused(with(3, 801.0), "outside 0 to 800");
    assert_refused(with(3, f32::NAN), "outside 0 to 800");
}

#[test]
fn a_scene_object_may_be_tilted_oriented_and_displaced_backwards() {
    let object =
        bytes![0x0200_0001, TILTED, 0.5, [-0.66, -1.38], [0.7, 1.5], 360.0, [0.1, 0.9], [0, 2, 0]];
    let expected = SceneObject {
        model: ModelId::HUMAN,
        base: StoredFrame {
            origin: Vec3::new(1.0, 2.0, 3.0),
            rotation: Rotation { w: 0.8, x: 0.0, y: 0.36, z: 0.48 },
        },
        frequency: 0.5,
        displacement: [-0.66, -1.38],
        min_scale: 0.7,
        max_scale: 1.5,
        max_rotation: 360.0,
        min_slope: 0.1,
        max_slope: 0.9,
        align: false,
        orient: true,
        weenie: false,
    };
    assert_eq!(parse::<Scene>(list([object])).unwrap().objects, [expected]);
}

#[test]
fn a_building_portal_may_match_none_and_a_restriction_may_have_the_key_0() {
    let portal = bytes![3u16, 0x0104u16, -1i16, 1u16, 0x0100u16, 0xCDCDu16];
    let building = bytes![0x0100_0001, TILTED, 64, list([portal])];
    let info: LandBlockInfo =
        parse(bytes![5, 0, [1u16, 0x3], building, [1u16, 8], (0, 0x7000_0001)]).unwrap();
    let portal = BuildingPortal {
        flags: 3,
        entry_cell: 0x0104,
        entry_portal: -1,
        visible_cells: vec![0x0100],
    };
    assert_eq!(info.buildings[0].portals, [portal]);
    assert_eq!(info.restrictions, [(CellId(0), ObjectId(0x7000_0001))]);

    assert_eq!(parse::<LandBlockInfo>(bytes![65_278, 0, [0u16, 0x2]]).unwrap().restrictions, []);
    assert_refused(parse::<LandBlockInfo>(bytes![65_279, 0, 0]), "65279 EnvCells");
}

#[test]
fn an_env_cell_may_see_hundreds_and_order_its_portals_freely() {
    let portals = [[2u16, 9, 0x0101, 3], [4, 4, 0x0102, 0xFFFF], [0, 6, 0xFFFF, 0xFFFF]];
    let visible: Vec<u16> = (0x0101..0x0101 + 301).rev().collect();
    let head = bytes![0x1, 7, [1u8, 3], 301u16, [0xEEEEu16, 0x034F, 2]];
    let cell: EnvCell = parse(bytes![head, TILTED, portals, visible]).unwrap();
    assert_eq!((cell.environment, cell.structure, &cell.visible_cells), (0x0D00_034F, 2, &visible));
    assert!(cell.is_seen_outside());
    assert_eq!(
        cell.portals[0],
        CellPortal { flags: 2, polygon: 9, other_cell: 0x0101, other_portal: 3 }
    );
    let exits: Vec<_> =
        cell.portals.iter().map(|portal| (portal.polygon, portal.is_exit())).collect();
    assert_eq!(exits, [(9, false), (4, true), (6, true)]);
}
