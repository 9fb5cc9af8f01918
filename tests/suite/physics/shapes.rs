//! Corners of shape emission that neither the reference answers nor a single switch reach.

use floodmark_physics::dat::RecordId;
use floodmark_physics::event::Spawn;
use floodmark_physics::geometry::Vec3;
use floodmark_physics::results::BspShape;

use super::*;
use crate::support::bytes::bytes;
use crate::support::stage::*;
use crate::support::world::at;

const SPOT: [f32; 3] = [12.0, 12.0, 0.0];

fn bsp(stage: &Stage, key: impl Into<OwnerKey>) -> BspShape {
    match stage.owner(key).collision.shapes[..] {
        [Shape::Bsp(bsp)] => bsp,
        ref other => panic!("{other:?}"),
    }
}

#[test]
fn a_default_scale_of_zero_counts_as_one() {
    let mut world = field();
    let part = slab(&mut world, 1.0);
    let flat = world.setup(Setup::of([part]).scales(&[[1.0, 1.0, 0.0]]));
    assert_eq!(
        bsp(Stage::new(&world, "retail").spawn(PROP, flat, outdoors(SPOT)), PROP).scale,
        1.0
    );
}

#[test]
fn only_the_resting_pose_ignores_the_selected_placement() {
    let mut world = field();
    let part = slab(&mut world, 1.0);
    let setup =
        Setup::of([part]).placement(Setup::RESTING, &[at(Vec3::X)]).placement(3, &[at(Vec3::Y)]);
    let setup = world.setup(setup);
    for (pose, origin) in [("resting", Vec3::X), ("selected", Vec3::Y), ("playing", Vec3::Y)] {
        let mut stage = Stage::new(&world, &format!("retail+pose={pose}"));
        stage.run(Spawn { placement: 3, ..Spawn::new(PROP, setup, None) });
        assert_eq!(bsp(&stage, PROP).origin, origin, "{pose}");
    }
}

#[test]
fn a_part_whose_first_level_is_missing_fails_to_load_only_in_retail() {
    let mut world = field();
    let table = world.degrade_table(&[(ModelId(0x0100_DEAD), 1)]);
    let part = world.gfx(Gfx::solid([-1.0; 3], [1.0; 3]).degrades_by(table));
    world.land(TOWN).object(part, at(SPOT));
    // A static goes by the parts that it has, wherever live objects get their flag from.
    for (rules, expected) in [("retail", ""), ("retail+detail-level=live+flag=wire", "bsp")] {
        assert_eq!(kinds(&Stage::new(&world, rules), FIRST_OBJECT), expected, "{rules}");
    }
}

#[test]
fn a_cell_object_of_markers_alone_stays_for_its_light_or_its_script() {
    let mut world = field();
    let ([room, _], marker, table) = (two_rooms(&mut world), trinket(&mut world), 0x1100_0001);
    world.raw.insert(
        RecordId::portal(table),
        bytes![table, 2, (marker, 1), [0.0; 3], (0, 1), [f32::MAX; 3]],
    );
    world.gfx_objs.get_mut(&marker).unwrap().degrade_table = Some(table);
    for (has_light, script) in [(false, 0), (true, 0), (false, 0x3300_0001)] {
        let setup = world.setup(Setup {
            has_light,
            script,
            ..Setup::of([marker]).cylinder([0.0; 3], 0.5, 1.0)
        });
        world.cell(room).object(setup, at([12.0, 12.0, 10.0]));
    }
    let partless = world.setup(Setup::of([]).cylinder([0.0; 3], 0.5, 1.0));
    world.land(TOWN).object(partless, at(SPOT));
    for (value, kept) in [
        ("dropped", [false, true, false]),
        ("solid-kept", [false, true, true]),
        ("kept", [true; 3]),
    ] {
        let stage = Stage::new(&world, &format!("retail+markers={value}"));
        assert_eq!(
            [0, 1, 2].map(|index| kinds(&stage, cell_object(room, index)) == "cylinder"),
            kept,
            "{value}"
        );
        assert_eq!(kinds(&stage, FIRST_OBJECT), "cylinder", "{value}");
    }
}

#[test]
fn only_repairing_drops_a_primitive_of_no_radius() {
    let mut world = field();
    let part = trinket(&mut world);
    let setup = world.setup(Setup::of([part]).sphere([0.0; 3], 0.0).sphere([0.0; 3], 0.5));
    for (value, expected) in [("authored", "sphere sphere"), ("repaired", "sphere")] {
        let mut stage = Stage::new(&world, &format!("retail+degenerate={value}"));
        assert_eq!(kinds(stage.spawn(PROP, setup, outdoors(SPOT)), PROP), expected);
    }
}

#[test]
fn spheres_flood_beside_a_bsp_unless_the_bsp_comes_first() {
    let mut world = field();
    let part = slab(&mut world, 1.0);
    let setup = world.setup(Setup::of([part]).sphere([24.0, 0.0, 0.0], 0.5));
    for (priority, cells) in
        [("cylinders", &[0xA9B4_0009, 0xA9B4_0001][..]), ("bsp", &[0xA9B4_0001])]
    {
        let mut stage = Stage::new(&world, &format!("acdream-0d62a5ff+priority={priority}"));
        assert_eq!(stage.spawn(PROP, setup, outdoors(SPOT)).cells(PROP), cells);
    }
}
