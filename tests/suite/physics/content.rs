//! Records that the real files or custom content have and the synthetic worlds lack.

use floodmark_physics::dat::RecordId;
use floodmark_physics::event::{Spawn, Traits};
use floodmark_physics::geometry::{Frame, Rotation, Vec3};

use super::*;
use crate::support::stage::*;
use crate::support::world::{Clip, SceneObject, Side, at, polygon};

/// The vertex whose hashes are published: its turn is a quarter, and for the third object of its
/// Scene the roll along x is 0.66277 and the roll for the heading 0.19755.
const VERTEX: (usize, usize) = (3, 5);

#[test]
fn a_part_drawn_by_one_leaf_has_no_gate_sphere_and_passes_no_portal() {
    for (is_leaf, rules, count) in
        [(false, "retail", 2), (true, "retail", 1), (true, "retail+walk=acdream", 2)]
    {
        let mut world = field();
        let [room, _] = two_rooms(&mut world);
        let part = trinket(&mut world);
        world.gfx_objs.get_mut(&part).unwrap().is_drawn_by_leaf = is_leaf;
        world.cell(room).object(part, at([16.0, 12.0, 11.0]));
        assert_eq!(Stage::new(&world, rules).cells(cell_object(room, 0)).len(), count, "{rules}");
    }
}

#[test]
fn a_polygon_in_no_leaf_floods_and_does_not_block() {
    let wall = |x| polygon(&[[x, -2.0, 0.0], [x, -2.0, 3.0], [x, 2.0, 3.0], [x, 2.0, 0.0]]);
    let walls = Gfx::surfaces(vec![wall(0.0), wall(20.0)]);
    for (gfx, x) in [(walls.clone(), 31.3), (walls.with_last_in_no_leaf(), 31.7)] {
        let mut world = field();
        let model = world.gfx(gfx);
        let mut stage = Stage::new(&world, "retail");
        stage.spawn(PROP, model, outdoors([12.0, 12.0, 0.0]));
        assert_eq!(stage.cells(PROP), [0xA9B4_0001, 0xA9B4_0009]);
        let moved = stage.step(walk(outdoors([31.3, 12.0, SOLE]), [0.4, 0.0]));
        assert_near(moved.place.origin, [x, 12.0, SOLE]);
    }
}

#[test]
fn a_part_that_faces_the_camera_spans_a_square_in_retail() {
    for (mode, rules, count) in [(1, "retail", 1), (2, "retail", 2), (2, "openac", 1)] {
        let mut world = field();
        let board = world.gfx(Gfx::solid([-0.1, -5.0, 0.0], [0.1, 5.0, 1.0]));
        let table = world.degrade_table(&[(board, mode)]);
        world.gfx_objs.get_mut(&board).unwrap().degrade_table = Some(table);
        world.land(TOWN).object(board, at([22.0, 12.0, 0.0]));
        assert_eq!(Stage::new(&world, rules).cells(FIRST_OBJECT).len(), count, "{mode} {rules}");
    }
}

/// Frame n of the animation puts the part n metres up, and the placement 9 metres.
#[test]
fn the_default_state_poses_by_the_first_frame_of_its_first_clip() {
    for (clips, retail, openac) in [
        (&[(1, 2, 30.0)][..], [1.0, 1.0], [1.0, 9.0]),
        (&[(1, 2, -30.0)], [2.0, 2.0], [1.0, 9.0]),
        (&[(0, -1, -30.0)], [3.0, 3.0], [0.0, 9.0]),
        (&[(2, 3, 30.0), (0, 1, 30.0)], [2.0, 2.0], [2.0, 9.0]),
        (&[], [9.0, 9.0], [9.0, 9.0]),
    ] {
        let mut world = field();
        let poses = [0.0, 1.0, 2.0, 3.0].map(|z| [at([0.0, 0.0, z])]);
        let animation = world.animation(&poses.each_ref().map(|pose| &pose[..]));
        let clips = clips.iter().map(|&(low, high, rate)| Clip(animation, low, high, rate));
        let (table, part) = (world.motion_table(&Vec::from_iter(clips)), slab(&mut world, 1.0));
        let setup = world.setup(Setup::posed([(part, at([0.0, 0.0, 9.0]))]).moved_by(table));
        world.land(TOWN).object(setup, at([12.0; 3]));
        for (rules, heights) in [("retail", retail), ("openac", openac)] {
            let mut stage = Stage::new(&world, rules);
            stage.spawn(PROP, setup, outdoors([12.0; 3]));
            let height = |key| match stage.owner(key).collision.shapes[..] {
                [Shape::Bsp(bsp)] => bsp.origin.z,
                ref other => panic!("{other:?}"),
            };
            assert_eq!([PROP.into(), FIRST_OBJECT].map(height), heights, "{rules}");
        }
    }
}

/// The frame of what grows at [`VERTEX`] from an object that is based at (3, 1).
fn scenery(change: impl FnOnce(&mut SceneObject, &mut i32)) -> Option<Frame> {
    let mut world = field();
    let mut object = SceneObject::always(trinket(&mut world), at([3.0, 1.0, 7.0]));
    let (filler, mut index) = (SceneObject { weenie: true, ..object }, 1);
    change(&mut object, &mut index);
    let scene = world.scene(&[filler, filler, object]);
    world.land(TOWN).terrain[VERTEX.0][VERTEX.1] = world.region.scenery(5, 7, &[scene]);
    world.region.terrain_types[5][7] = index;
    Stage::new(&world, "retail").core.space.owners().next().map(|owner| owner.frame)
}

#[test]
fn a_scene_index_out_of_range_grows_nothing() {
    for (value, grows) in [(1, true), (-1, false), (2, false)] {
        assert_eq!(scenery(|_, index| *index = value).is_some(), grows, "{value}");
    }
}

#[test]
fn a_negative_displacement_is_none() {
    for (displacement, y) in [([-5.0, -5.0], 123.0), ([10.0, -5.0], 129.6277)] {
        let frame = scenery(|object, _| object.displacement = displacement).unwrap();
        assert_near(frame.origin, [71.0, y, 0.0]);
    }
}

/// The base is tilted by 30°, and the heading is 71.117°.
#[test]
fn of_a_tilted_base_only_the_rise_of_its_y_axis_survives_a_heading() {
    let (about_x, about_y) = ([0.965_926, 0.258_819, 0.0, 0.0], [0.965_926, 0.0, 0.258_819, 0.0]);
    for (tilt, max_rotation, y_axis, upright) in [
        (about_x, 360.0, [0.8463, 0.2895, 0.4472], 0.8944),
        (about_y, 360.0, [0.9462, 0.3236, 0.0], 1.0),
        (about_y, 0.0, [0.0, 1.0, 0.0], 0.866),
    ] {
        let frame = scenery(|object, _| {
            object.base = Frame::new(object.base.origin, Rotation::from(tilt));
            (object.max_rotation, object.orient) = (max_rotation, true);
        });
        assert_near(frame.unwrap().rotate(Vec3::Y), y_axis);
        assert!((frame.unwrap().rotate(Vec3::Z).z - upright).abs() < 0.001);
    }
}

#[test]
fn a_restriction_with_the_key_0_guards_no_cell() {
    let mut world = field();
    world.land(TOWN).restrictions.push((CellId(0), 0x7000_0001));
    let mut stage = Stage::new(&world, "retail");
    stage.run(Spawn { traits: Traits::PLAYER, ..Spawn::new(MOVER, ModelId::HUMAN, None) });
    for corner in [12.0, 180.0] {
        let moved = stage.step(walk(outdoors([corner, corner, SOLE]), [0.4, 0.0]));
        assert_near(moved.place.origin, [corner + 0.4, corner, SOLE]);
    }
}

#[test]
fn portals_need_neither_the_exact_flag_nor_the_order_of_their_structure() {
    let mut world = field();
    let [west, east] = two_rooms(&mut world);
    let (slab, post) = (slab(&mut world, 1.0), post(&mut world, 0.5));
    let cell = world.exit(west, Side::West).cell(west);
    cell.object(slab, at([15.8, 12.0, 10.0])).object(post, at([15.8, 12.0, 10.0]));
    cell.object(slab, at([10.2, 12.0, 10.0]));
    cell.portals.iter_mut().for_each(|portal| portal.flags &= !0x1);
    cell.visible = Some((0x0200..0x0300).map(|low| TOWN.cell(low)).chain([east]).collect());
    let mut record = world.records().remove(&RecordId::cell(west.0)).unwrap();
    // Two portals of eight bytes follow the frame.
    record[48..64].rotate_left(8);
    world.raw.insert(RecordId::cell(west.0), record);

    let stage = Stage::new(&world, "retail");
    let block = stage.world.landblock(TOWN).unwrap().unwrap();
    assert_eq!(block.env_cell(west).unwrap().portals[1].leads_to, Some(east));
    let cells = [0, 1, 2].map(|index| stage.cells(cell_object(west, index)));
    assert_eq!(cells, [[west.0, east.0], [west.0, east.0], [west.0, 0xA9B4_0001]]);
}

#[test]
fn a_leftover_room_can_be_stood_in_but_its_objects_do_not_appear() {
    let mut world = field();
    let (rooms, ball) = (two_rooms(&mut world), ball(&mut world, 0.5));
    for room in rooms {
        world.cell(room).object(ball, at([19.0, 12.0, 10.0]));
    }
    let info = RecordId::cell(TOWN.info_record());
    let mut record = world.records().remove(&info).unwrap();
    // The count of EnvCells follows the id.
    record[4] = 1;
    world.raw.insert(info, record);
    let mut stage = Stage::new(&world, "retail");
    let keys: Vec<_> = stage.core.space.owners().map(|owner| owner.key).collect();
    assert_eq!(keys, [cell_object(rooms[0], 0)]);
    stage.spawn(PROP, ball, within(rooms[1], [19.0, 12.0, 10.0]));
    assert_eq!((stage.cells(PROP), stage.world.faults()), (vec![rooms[1].0], vec![]));
}

/// A world in which every kind of reference is followed, and the record at the end of each.
fn furnished() -> (WorldBuilder, Vec<RecordId>) {
    let mut world = field();
    let [west, east] = two_rooms(&mut world);
    let (level, tree, shell) = (slab(&mut world, 1.0), trinket(&mut world), slab(&mut world, 2.0));
    let table = world.degrade_table(&[(level, 1)]);
    let part = world.gfx(Gfx::solid([-1.0; 3], [1.0; 3]).degrades_by(table));
    let [played, idle] = [1.0, 2.0].map(|z| world.animation(&[&[at([0.0, 0.0, z])]]));
    let motions = world.motion_table(&[Clip(played, 0, 0, 0.0)]);
    let setup = world.setup(Setup::of([part]).moved_by(motions).animated_by(idle));
    let scene = world.scene(&[SceneObject::always(tree, at([3.0, 1.0, 0.0]))]);
    world.land(TOWN).terrain[VERTEX.0][VERTEX.1] = world.region.scenery(5, 7, &[scene]);
    world.exit(east, Side::East).building(TOWN, shell, at([16.0, 13.0, 10.0]), &[east]);
    world.cell(west).object(setup, at([15.8, 12.0, 10.0]));
    let environment = 0x0D00_1001;
    let portal = [level.0, tree.0, shell.0, part.0, played, idle, motions.0, setup.0, scene];
    let portal = portal.into_iter().chain([environment]).map(RecordId::portal);
    (world, portal.chain([east.0, TOWN.info_record()].map(RecordId::cell)).collect())
}

#[test]
fn a_reference_that_leads_nowhere_is_noted_and_never_fatal() {
    let (mut world, targets) = furnished();
    assert_eq!(Stage::new(&world, "retail").world.faults(), [""; 0]);
    let sound = world.raw.clone();
    for target in targets {
        world.raw = sound.clone();
        world.raw.insert(target, Vec::new());
        for (rules, _) in floodmark_physics::Rules::SETS {
            let mut stage = Stage::new(&world, rules);
            assert!(
                stage.step(walk(within(TOWN.cell(0x0100), [13.0, 12.0, 10.005]), [4.0, 1.0])).ok
            );
            let faults = stage.world.faults().join("\n");
            assert!(faults.contains(&format!("{:08X}", target.id)), "{target}: {faults}");
        }
    }
}

#[test]
fn the_records_of_a_landblock_are_all_that_it_follows_and_each_is_in_its_hash() {
    use floodmark_physics::event::Content::Landblock;
    let (mut world, targets) = furnished();
    let open = |world: &WorldBuilder| floodmark_physics::world::World::new(world.archive());
    let (whole, sound) = (open(&world), world.raw.clone());
    let hash = whole.hash(Landblock(TOWN)).unwrap();
    for target in targets {
        assert!(whole.records(Landblock(TOWN)).unwrap().contains(&target), "{target}");
        world.raw = sound.clone();
        world.raw.insert(target, Vec::new());
        assert_ne!(open(&world).hash(Landblock(TOWN)).unwrap(), hash, "{target}");
    }
    world.raw = sound;
    world.land(EAST).flat(2.0);
    slab(&mut world, 7.0);
    assert_eq!(open(&world).hash(Landblock(TOWN)).unwrap(), hash, "nothing of its own changed");
    world.gfx_objs.get_mut(&ModelId(0x0100_1001)).unwrap().bounds.radius += 0.001;
    assert_ne!(open(&world).hash(Landblock(TOWN)).unwrap(), hash, "a first level changed");
}

#[test]
fn a_number_that_is_not_finite_is_an_error_that_names_its_record() {
    const NOWHERE: [f32; 3] = [f32::NAN, 0.0, 0.0];
    const LEVEL: ModelId = ModelId(0x0100_1001);
    const WEST: CellId = CellId(0xA9B4_0100);
    fn setup(world: &mut WorldBuilder) -> &mut Setup {
        world.setups.get_mut(&ModelId(0x0200_1000)).unwrap()
    }
    type Damage = fn(&mut WorldBuilder);
    let cases: [(&str, Damage); 10] = [
        ("0x01001001", |w| w.gfx_objs.get_mut(&LEVEL).unwrap().polygons[0][0].x = f32::INFINITY),
        ("0x01001001", |w| w.gfx_objs.get_mut(&LEVEL).unwrap().bounds.radius = f32::NAN),
        ("0x02001000", |w| setup(w).sorting_sphere.radius = f32::INFINITY),
        ("0x02001000", |w| setup(w).placements[0].1[0] = at(NOWHERE)),
        ("0xA9B4FFFE", |w| w.land(TOWN).buildings[0].frame = at(NOWHERE)),
        ("0xA9B40100", |w| w.cell(WEST).frame = at(NOWHERE)),
        ("0xA9B40100", |w| w.cell(WEST).objects[0].1 = Frame::new(Vec3::ONE, [0.0; 4].into())),
        ("0x0D001000", |w| w.cell(WEST).one_leaf = Some(vec![polygon(&[NOWHERE; 3])])),
        ("0x13000000", |w| w.region.heights[0] = f32::NAN),
        ("0x03001002", |w| {
            let animation = w.animation(&[&[at(NOWHERE)]]);
            setup(w).motion_table = Some(w.motion_table(&[Clip(animation, 0, 0, 0.0)]));
        }),
    ];
    for (record, damage) in cases {
        let mut world = furnished().0;
        damage(&mut world);
        let result = Stage::empty(world.archive(), "retail").core.perform(&Event::Load(TOWN));
        let error = format!("{:#}", result.expect_err(record));
        assert!(error.contains(record) && error.contains("sound copy"), "{record}: {error}");
    }
}
