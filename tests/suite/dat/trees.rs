//! GfxObjs and their trees, in the forms that the synthetic worlds lack.

use floodmark_physics::dat::{Environment, GfxObj, MAX_TREE_DEPTH, Malformed, NodeKind, Tag};
use floodmark_physics::geometry::{Plane, Sphere, Vec3};

use super::{assert_refused, parse};
use crate::support::bytes::{aligned, bytes, each, list, tag};

fn plane(d: f32) -> Plane {
    Plane { normal: Vec3::Z, d }
}

fn sphere(radius: f32) -> Sphere {
    Sphere { centre: Vec3::X, radius }
}

fn vertices() -> Vec<u8> {
    bytes![1, list((0..).zip(Vec3::AXES).map(|(id, at): (u16, _)| bytes![id, 0u16, at, Vec3::Z]))]
}

fn triangle() -> Vec<u8> {
    bytes![0u16, 3u8, 0u8, 0, [0i16, -1], [0u16, 1, 2], [0u8; 3]]
}

fn leaf(polygons: &[u16]) -> Vec<u8> {
    bytes![tag(b"LEAF"), 0, true, sphere(1.0), list(polygons.to_vec())]
}

/// A GfxObj with two physics polygons.
fn with_physics(tree: Vec<u8>) -> Result<GfxObj, Malformed> {
    parse(bytes![0x1, 0u8, vertices(), 2u8, triangle(), triangle(), tree, Vec3::ZERO])
}

fn with_drawing(tree: Vec<u8>) -> Result<GfxObj, Malformed> {
    parse(bytes![0x2, 0u8, vertices(), Vec3::ZERO, 1u8, triangle(), tree])
}

/// `length` nodes, each the positive child of the last, around an innermost one.
fn chain(name: &[u8; 4], length: usize, innermost: Vec<u8>, tail: Vec<u8>) -> Vec<u8> {
    bytes![bytes![tag(name), plane(0.0)].repeat(length), innermost, tail.repeat(length)]
}

#[test]
fn a_compact_count_may_have_four_bytes() {
    let (count, polygons) = ([0xC0u8, 0x01, 0x45, 0x23], triangle().repeat(0x12345));
    let gfx: GfxObj =
        parse(bytes![0x1, 0u8, vertices(), count, polygons, leaf(&[]), Vec3::ZERO]).unwrap();
    assert_eq!(gfx.physics_polygons.len(), 0x12345);
}

#[test]
fn a_drawing_leaf_may_stand_anywhere() {
    let leaf = bytes![tag(b"LEAF"), 0];
    assert_eq!(with_drawing(leaf.clone()).unwrap().drawing_tree.unwrap().bounds, None);

    let port = bytes![tag(b"PORT"), plane(0.0), leaf, leaf, sphere(1.0), 1, 2, [0u16; 5]];
    let root = bytes![tag(b"BPnN"), plane(3.0), leaf, port, sphere(2.0), list([0u16])];
    let tree = with_drawing(root).unwrap().drawing_tree.unwrap();
    assert_eq!(tree.bounds, Some(sphere(2.0)));
    let counts = tree.counts;
    assert_eq!((counts.root, counts.root_plane.d), (Tag::BPnN, 3.0));
    assert_eq!(
        (counts.nodes[Tag::Leaf as usize], counts.polygon_numbers, counts.portal_pairs),
        (3, 2, 2)
    );
}

#[test]
fn each_tag_has_its_own_children() {
    let tags =
        [b"BPnN", b"BPIN", b"BPnn", b"BPIn", b"BpIN", b"BpnN", b"BpIn", b"BPOL", b"BPFL", b"BPXN"];
    for (name, sides) in tags.into_iter().zip(["+-", "+-", "+", "+", "-", "-", "", "", "", ""]) {
        let root = bytes![tag(name), plane(2.0), leaf(&[0]).repeat(sides.len()), sphere(5.0)];
        let tree = with_physics(root).unwrap().physics_tree.unwrap();
        let child = |side| sides.find(side).map(|position| position as u32 + 1);
        let kind =
            NodeKind::Split { plane: plane(2.0), positive: child('+'), negative: child('-') };
        assert_eq!((&tree.nodes[0].kind, tree.nodes[0].bounds), (&kind, sphere(5.0)));
    }
    assert_refused(with_physics(bytes![tag(b"bPnN"), plane(0.0)]), "unknown tag 0x62506E4E");
}

#[test]
fn a_port_node_in_a_physics_tree_has_children_and_no_bounds() {
    let gfx = with_physics(bytes![tag(b"PORT"), plane(0.0), leaf(&[0]), leaf(&[1])]).unwrap();
    assert_eq!(gfx.physics_tree.unwrap().polygons, [0, 1]);
}

#[test]
fn a_polygon_may_be_in_no_leaf() {
    let gfx = with_physics(leaf(&[1])).unwrap();
    let tree = gfx.physics_tree.unwrap();
    let NodeKind::Leaf { polygons, .. } = &tree.nodes[0].kind else { panic!("{tree:?}") };
    assert_eq!((gfx.physics_polygons.len(), tree.leaf_polygons(polygons)), (2, &[1][..]));
}

#[test]
fn numbers_outside_their_lists_are_refused() {
    assert_refused(with_physics(leaf(&[2])), "names polygon 2");
    let no_vertices = bytes![0x1, 0u8, (1, 0), 1u8, triangle(), leaf(&[]), Vec3::ZERO];
    assert_refused(parse::<GfxObj>(no_vertices), "names vertex 0");
    assert_refused(parse::<GfxObj>(bytes![0, 0u8, (2, 0), Vec3::ZERO]), "unknown type 2");
}

#[test]
fn a_drawing_tree_may_have_any_depth() {
    let tree = chain(b"BPIn", 300_000, bytes![tag(b"LEAF"), 0], bytes![sphere(1.0), 0]);
    let counts = with_drawing(tree).unwrap().drawing_tree.unwrap().counts;
    assert_eq!(counts.nodes[Tag::BPIn as usize], 300_000);
}

#[test]
fn a_physics_tree_may_be_as_deep_as_the_limit_and_no_deeper() {
    let deep = |levels: usize| {
        with_physics(chain(b"BPnN", levels - 1, leaf(&[0]), bytes![leaf(&[]), sphere(1.0)]))
    };
    let nodes = deep(MAX_TREE_DEPTH).unwrap().physics_tree.unwrap().nodes;
    assert!(matches!(
        nodes[0].kind,
        NodeKind::Split { positive: Some(1), negative: Some(8190), .. }
    ));
    assert_refused(deep(MAX_TREE_DEPTH + 1), "more than 4096 levels");
}

#[test]
fn a_cell_keeps_the_planes_along_positive_children_only() {
    let planes = |tree: Vec<u8>| -> Vec<f32> {
        let head = aligned(bytes![0, [1, 0, 0], vertices(), triangle()]);
        let environment: Environment = parse(list([bytes![head, tree, leaf(&[]), false]])).unwrap();
        environment.structures[0].cell_tree.planes.iter().map(|plane| plane.d).collect()
    };
    let nodes =
        |names: &[&[u8; 4]]| each((1u8..).zip(names).map(|(d, name)| (tag(name), plane(d.into()))));
    assert_eq!(planes(nodes(&[b"BPnn", b"BPnn", b"BPFL"])), [1.0, 2.0, 3.0]);
    assert_eq!(planes(nodes(&[b"BPnN", b"BPFL", b"BPnn", b"BPFL"])), [1.0, 2.0]);
    assert_eq!(planes(nodes(&[b"BpnN", b"BPnn", b"BPFL"])), [1.0]);
    assert_eq!(planes(bytes![nodes(&[b"BPnn"]), tag(b"LEAF"), 0]), [1.0]);
}
