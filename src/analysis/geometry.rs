//! Polygons in a landblock's frame, and coordinates that are short enough to write in a trace.

use floodmark_physics::geometry::{Frame, Plane, Rotation, Vec3, vec3};
use floodmark_physics::world::BspTree;
use floodmark_physics::{Owner, PosedShape};

pub type Polygon = Vec<Vec3>;

/// To so many decimals.
pub fn round(value: f32, decimals: i32) -> f32 {
    let unit = libm::exp10(f64::from(decimals));
    // Adding zero makes -0 into 0.
    ((f64::from(value) * unit).round() / unit) as f32 + 0.0
}

pub fn round_vector(vector: Vec3, decimals: i32) -> Vec3 {
    vector.map(|part| round(part, decimals))
}

/// With fewer decimals, its length would be far enough from 1 for engines to differ by it.
pub fn round_rotation(rotation: Rotation) -> Rotation {
    let [w, x, y, z] = rotation.to_array().map(|part| round(part, 6));
    Rotation { w, x, y, z }
}

/// Level, `degrees` clockwise from the north.
pub fn towards(degrees: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    vec3(sin, cos, 0.0)
}

pub fn centre(polygon: &[Vec3]) -> Vec3 {
    polygon.iter().sum::<Vec3>() / polygon.len() as f32
}

/// Polygons on an owner's shapes. Those of a sphere or a cylinder only sample it.
pub fn outlines(owner: &Owner) -> Vec<Polygon> {
    let ring = |middle: Vec3, radius: f32| -> Polygon {
        (0..7u8).map(|step| middle + towards(f32::from(step) * 360.0 / 7.0) * radius).collect()
    };
    let of_shape = |shape| match shape {
        PosedShape::Tree(part) => posed(&part.tree, &part.frame, part.scale).collect(),
        PosedShape::Cylinder(shape) => [0.0, 0.4, 1.0, 1.0]
            .map(|share| ring(shape.base + Vec3::Z * shape.height * share, shape.radius))
            .to_vec(),
        PosedShape::Sphere(shape) => [(0.0, 1.0), (0.7, 0.7), (0.98, 0.2)]
            .map(|(up, out)| ring(shape.centre + Vec3::Z * shape.radius * up, shape.radius * out))
            .to_vec(),
    };
    owner.posed_shapes().flat_map(of_shape).collect()
}

/// The polygons of a tree, in the outer frame.
pub fn posed(tree: &BspTree, frame: &Frame, scale: f32) -> impl Iterator<Item = Polygon> {
    let pose = move |polygon: Polygon| {
        polygon.iter().map(|&corner| frame.to_outer(corner * scale)).collect()
    };
    tree.polygons().filter(|polygon| polygon.len() >= 3).map(pose)
}

/// The height of a floor at a point, if the point is over it.
pub fn height_on(floor: &[Vec3], point: Vec3) -> Option<f32> {
    let edges = floor.iter().zip(floor.iter().cycle().skip(1));
    let is_over = edges.into_iter().all(|(&from, &to)| (to - from).cross(point - from).z >= 0.0);
    is_over.then(|| height_of(&Plane::of_polygon(floor), point))
}

pub fn height_of(plane: &Plane, point: Vec3) -> f32 {
    point.z - plane.distance(point) / plane.normal.z
}

/// Twice a polygon's area as seen from above, negative if it winds clockwise.
pub fn plan_area(polygon: &[Vec3]) -> f32 {
    polygon.windows(2).map(|pair| (pair[0] - polygon[0]).cross(pair[1] - polygon[0]).z).sum()
}
