//! Whether the volumes that an object floods from hold all that a mover can collide with.
//!
//! The volumes come from the code that floods, and the vertices from the records' polygons. No
//! bounding volume stands in for the vertices, so the test cannot pass by algebra.

use std::sync::Arc;

use floodmark_physics::Rules;
use floodmark_physics::geometry::{Frame, Vec3};
use floodmark_physics::id::ModelId;
use floodmark_physics::results::{Route, Shape};
use floodmark_physics::shapes::{CollisionShapes, PartArray, PartBox, Volumes};
use floodmark_physics::world::Setup;
use rayon::prelude::*;

/// How far a vertex may lie outside, in metres.
const TOLERANCE: f32 = 0.001;

/// Failures on the last retail files, from the tests of acdream and OpenAC: rule set, scale, count.
const PUBLISHED: [(&str, f32, usize); 3] =
    [("acdream-4abd1b5e", 1.0, 412), ("acdream-4abd1b5e", 1.75, 428), ("acdream-b52967de", 1.0, 0)];

pub struct Containment {
    pub scale: f32,
    /// How many models have a BSP shape, and so any vertices.
    pub tested: usize,
    /// The worst first.
    pub failures: Vec<Miss>,
    /// How many failures were published for the retail files, at this rule set and scale.
    pub published: Option<usize>,
}

/// A model's vertex that lies farthest outside its flood volumes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Miss {
    pub model: ModelId,
    pub route: Route,
    /// The GfxObj that has the vertex.
    pub part: ModelId,
    /// In the object's frame.
    pub vertex: Vec3,
    /// From the nearest volume; negative inside a sphere.
    pub metres: f32,
}

impl Containment {
    /// Tests each model as a freshly made live object.
    pub fn of(models: &[Arc<Setup>], rules: &Rules, scale: f32) -> Self {
        let farthest = |model| farthest_vertex(model, rules, scale);
        let mut failures: Vec<_> = models.par_iter().filter_map(farthest).collect();
        let tested = failures.len();
        failures.retain(|miss| miss.metres > TOLERANCE);
        failures.sort_by(|a, b| b.metres.total_cmp(&a.metres));
        let published = PUBLISHED
            .into_iter()
            .find(|&(name, at, _)| name.parse() == Ok(*rules) && at == scale)
            .map(|(.., failures)| failures);
        Self { scale, tested, failures, published }
    }
}

fn farthest_vertex(model: &Arc<Setup>, rules: &Rules, scale: f32) -> Option<Miss> {
    let form = CollisionShapes::new(&PartArray::new(model.clone(), scale, None), rules);
    let outside = distance_from(&form.volumes);
    let parts = form.shapes.iter().filter_map(|shape| match shape {
        Shape::Bsp(part) => Some(part),
        _ => None,
    });
    let mut farthest: Option<Miss> = None;
    for (part, tree) in parts.zip(&form.trees) {
        let frame = Frame::new(part.origin, part.rotation);
        for stored in tree.polygons().flatten() {
            let vertex = frame.to_outer(stored * part.scale);
            let metres = outside(vertex);
            if farthest.is_none_or(|miss| metres > miss.metres) {
                let (model, route) = (model.id, form.route);
                farthest = Some(Miss { model, route, part: part.model, vertex, metres });
            }
        }
    }
    farthest
}

/// Measures from a point to the nearest volume. A part's box is taken in that part's own frame.
fn distance_from(volumes: &Volumes) -> impl Fn(Vec3) -> f32 {
    let framed = |part: &PartBox| (part.frame(&Frame::IDENTITY), part.bounds);
    let (spheres, boxes) = match volumes {
        Volumes::Spheres(spheres) => (&spheres[..], Vec::new()),
        Volumes::Boxes(parts) => (&[][..], parts.iter().map(framed).collect()),
        Volumes::OwnCell | Volumes::None => (&[][..], Vec::new()),
    };
    move |point| {
        let to_spheres = spheres.iter().map(|one| (point - one.centre).length() - one.radius);
        let to_boxes = boxes.iter().map(|(frame, bounds)| {
            let local = frame.to_local(point);
            (bounds.min - local).max(local - bounds.max).max(Vec3::ZERO).length()
        });
        to_spheres.chain(to_boxes).fold(f32::MAX, f32::min)
    }
}
