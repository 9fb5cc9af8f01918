//! Each four-lane routine gives the bits of the plain formula that it stands for.

use proptest::array::{uniform3, uniform4};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::rules::Footprint;

/// Half of the numbers are whole, so that points fall on edges and boxes touch.
fn number(reach: f32) -> impl Strategy<Value = f32> {
    prop_oneof![-reach..reach, (-reach..reach).prop_map(f32::round)]
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    uniform3(number(reach)).prop_map(Vec3::from)
}

fn aabb() -> impl Strategy<Value = Aabb> {
    [point(4.0), point(4.0)].prop_map(Aabb::around)
}

fn plane() -> impl Strategy<Value = Plane> {
    (point(1.0), number(5.0)).prop_map(|(normal, d)| Plane { normal, d })
}

fn frame() -> impl Strategy<Value = Frame> {
    let turn = uniform4(0.1f32..1.0).prop_map(|parts| Rotation::from(parts).normalised());
    (point(200.0), turn).prop_map(|(origin, rotation)| Frame::new(origin, rotation))
}

/// Level, of 3 to 11 corners. Some are dented, since only then does the order of the edges matter.
fn polygon() -> impl Strategy<Value = Vec<Vec3>> {
    let corner = (0.0..std::f32::consts::TAU, prop_oneof![3 => Just(3.0), 1 => 1.0f32..3.0]);
    let round = vec(corner, 3..12).prop_map(|mut corners| {
        corners.sort_by(|a, b| a.0.total_cmp(&b.0));
        let at = |(angle, radius)| vec3(libm::cosf(angle), libm::sinf(angle), 0.0) * radius;
        corners.into_iter().map(at).collect()
    });
    let square = [(-2.0, -2.0), (2.0, -2.0), (2.0, 2.0), (-2.0, 2.0)].map(|(x, y)| vec3(x, y, 0.0));
    prop_oneof![3 => round, 1 => Just(square.to_vec())]
}

/// Each edge's start and direction: from the last vertex to the first, then in winding order.
fn edges(vertices: &[Vec3]) -> impl Iterator<Item = (Vec3, Vec3)> {
    let starts = vertices.last().into_iter().chain(vertices);
    starts.zip(vertices).map(|(&from, &to)| (from, to - from))
}

fn meets_disc(vertices: &[Vec3], normal: Vec3, centre: Vec3, radius_squared: f32) -> bool {
    let mut is_inside = true;
    for (from, along) in edges(vertices) {
        let (offset, inward) = (centre - from, normal.cross(along));
        let side = offset.dot(inward);
        if side < 0.0 {
            if inward.length_squared() * radius_squared < side * side {
                return false;
            }
            if (0.0..=along.length_squared()).contains(&offset.dot(along)) {
                return true;
            }
            is_inside = false;
        }
        if offset.length_squared() <= radius_squared {
            return true;
        }
    }
    is_inside
}

fn axes(frame: &Frame) -> [Vec3; 3] {
    let Rotation { w, x, y, z } = frame.rotation();
    let (x2, y2, z2) = (x + x, y + y, z + z);
    [
        vec3(1.0 - y * y2 - z * z2, x * y2 + w * z2, x * z2 - w * y2),
        vec3(x * y2 - w * z2, 1.0 - x * x2 - z * z2, y * z2 + w * x2),
        vec3(x * z2 + w * y2, y * z2 - w * x2, 1.0 - x * x2 - y * y2),
    ]
}

fn farthest_corner(bounds: &Aabb, plane: &Plane) -> f32 {
    bounds.corners().map(|corner| plane.distance(corner)).into_iter().fold(f32::MIN, f32::max)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn polygon_edges(vertices in polygon(), centre in point(4.0), radius in number(2.0)) {
        let (centre, square) = (centre.with_z(0.0), radius * radius);
        let groups: Vec<_> = Edges::of_polygon(&vertices, Vec3::Z).collect();
        let expected = meets_disc(&vertices, Vec3::Z, centre, square);
        prop_assert_eq!(Edges::meet_disc(&groups, centre, square, Footprint::AllEdges), expected);

        let mut inwards = edges(&vertices).map(|(from, along)| (from, Vec3::Z.cross(along)));
        let first = inwards.find(|&(from, inward)| (centre - from).dot(inward) < 0.0);
        prop_assert_eq!(Edges::first_outside(&groups, centre), first.map(|edge| edge.1));
    }

    #[test]
    fn frames(frame in frame(), p in point(50.0)) {
        let ([x, y, z], origin) = (axes(&frame), frame.origin);
        let unrotate = |v: Vec3| vec3(x.dot(v), y.dot(v), z.dot(v));
        prop_assert_eq!(frame.rotate(p), x * p.x + y * p.y + z * p.z);
        prop_assert_eq!(frame.to_outer(p), origin + x * p.x + y * p.y + z * p.z);
        prop_assert_eq!(frame.unrotate(p), unrotate(p));
        prop_assert_eq!(frame.to_local(p), unrotate(p - origin));
        prop_assert_eq!(frame.up_in_local(), unrotate(Vec3::Z));
    }

    #[test]
    fn products_of_rotations(outer in frame(), inner in frame()) {
        let (a, b) = (outer.rotation(), inner.rotation());
        let product = Rotation {
            w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
            x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        };
        prop_assert_eq!(a.after(b), product.normalised());
    }

    #[test]
    fn refitted_boxes(frame in frame(), local in aabb()) {
        let corners = local.corners().map(|corner| frame.to_outer(corner));
        prop_assert_eq!(frame.refit(&local), Aabb::around(corners));
    }

    #[test]
    fn margins(planes in vec(plane(), 1..10), p in point(4.0), bounds in aabb(), padding in number(1.0)) {
        let (wide, wide_box) = (Planes::new(&planes), WideBox::from(bounds));
        let least = |of: &dyn Fn(&Plane) -> f32| planes.iter().map(|plane| of(plane) + padding).reduce(f32::min);
        let (of_point, of_box) = (least(&|plane| plane.distance(p)), least(&|plane| farthest_corner(&bounds, plane)));
        prop_assert_eq!(wide.margins_of_point(p, padding).map(Margins::least).reduce(f32::min), of_point);
        prop_assert_eq!(wide.margins_of_box(&wide_box, padding).map(Margins::least).reduce(f32::min), of_box);
        prop_assert_eq!(wide.margins_of_point(p, padding).any(|four| four.any_below(0.0)), of_point < Some(0.0));
        prop_assert_eq!(wide_box.farthest_beyond(&planes[0]), farthest_corner(&bounds, &planes[0]));
    }

    #[test]
    fn overlaps_of_boxes(boxes in vec(aabb(), 1..140), centre in point(6.0), radius in number(2.0)) {
        let sphere = Sphere { centre, radius: radius.abs() };
        let cube = Aabb::cube(centre, sphere.radius);
        let things: Vec<u16> = (0..boxes.len() as u16).collect();
        let (wide, around) = (BoxIndex::new(&boxes, &things), WideBox::around(centre.into(), centre.into(), sphere.radius));
        for (index, one) in boxes.iter().enumerate() {
            let overlaps = one.min.cmplt(cube.max).all() && cube.min.cmplt(one.max).all();
            prop_assert_eq!(wide.first_near(0, &sphere, true, |near| near == index).is_some(), overlaps);
            prop_assert!(!overlaps || wide.first_near(0, &sphere, false, |near| near == index).is_some());
            prop_assert_eq!(wide.first_near(index, &sphere, true, |_| true) == Some(index), overlaps);
            let is_clear = one.min.cmpgt(cube.max).any() || one.max.cmplt(cube.min).any();
            prop_assert_eq!(WideBox::from(*one).is_clear_of(&around), is_clear);
            prop_assert_eq!(Aabb::from(WideBox::from(*one).union(&around)), one.union(&cube));
            let shifted = Aabb { min: one.min + centre, max: one.max + centre };
            prop_assert_eq!(Aabb::from(WideBox::from(*one).shifted(centre)), shifted);
        }
    }

    #[test]
    fn spheres_and_planes(centres in [point(4.0), point(4.0)], radii in [number(4.0), number(4.0)], plane in plane()) {
        let [own, other] = [0, 1].map(|n| Sphere { centre: centres[n], radius: radii[n] });
        let measures = SphereAndPlane::new(own, plane).measure(&other.into());
        prop_assert_eq!(measures, (own.overlaps(&other), plane.distance(other.centre)));
    }

    #[test]
    fn equality_of_points(a in point(1.0), b in point(1.0)) {
        prop_assert_eq!(Lanes::from(a).is_at(b.into(), false), a == b);
        prop_assert_eq!(Lanes::from(a).is_at(b.into(), true), a.truncate() == b.truncate());
    }
}
