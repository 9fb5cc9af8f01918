//! Whether the volumes that an object floods from hold all that a mover can collide with.
//!
//! The volumes come from the code that floods, and the vertices from the records' polygons. No
//! bounding volume stands in for the vertices, so the test cannot pass by algebra.

use std::sync::Arc;

use floodmark_physics::Rules;
use floodmark_physics::geometry::{Frame, Vec3};
use floodmark_physics::id::{ModelId, StaticKey};
use floodmark_physics::results::{BspShape, Route, Shape};
use floodmark_physics::rules::Emission;
use floodmark_physics::shapes::{CollisionShapes, PartArray, PartBox, Volumes};
use floodmark_physics::world::Setup;
use rayon::prelude::*;

/// How far a vertex may lie outside, in metres.
const TOLERANCE: f32 = 0.001;

/// One below 1 and one above, since a volume that misses its scale may be too small at either.
pub const OTHER_SCALES: [f32; 2] = [0.6, 1.75];

/// Failures on the last retail files, from the tests of acdream and OpenAC: rule set, scale, count.
const PUBLISHED: [(&str, f32, usize); 3] =
    [("acdream-4abd1b5e", 1.0, 412), ("acdream-4abd1b5e", 1.75, 428), ("acdream-b52967de", 1.0, 0)];

pub struct Containment {
    pub scale: f32,
    /// Each model as a freshly made live object at that scale.
    pub live: Test<Miss>,
    /// How many failures of that test were published for the retail files, under this rule set.
    pub published: Option<usize>,
    /// The same at [`OTHER_SCALES`].
    pub other_scales: Test<Miss>,
    /// As a landblock's object, and as scenery at each of the scales.
    pub as_statics: Test<Miss>,
    /// Whether a live object gets a shape for each of its BSP parts.
    pub emission: Test<Unemitted>,
}

/// A model fails a test at most once.
pub struct Test<T> {
    /// How many models had something to test.
    pub tested: usize,
    /// The worst first.
    pub failures: Vec<T>,
}

/// A model whose BSP parts are drawn and are not solid.
pub struct Unemitted {
    pub model: ModelId,
    pub parts: Vec<ModelId>,
}

/// A model's vertex that lies farthest outside its flood volumes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Miss {
    pub model: ModelId,
    pub scale: f32,
    pub route: Route,
    /// The GfxObj that has the vertex.
    pub part: ModelId,
    /// In the object's frame.
    pub vertex: Vec3,
    /// From the nearest volume; negative inside a sphere.
    pub metres: f32,
}

impl Containment {
    pub fn of(models: &[Arc<Setup>], rules: &Rules, scale: f32) -> Self {
        let published = PUBLISHED
            .into_iter()
            .find(|&(name, at, _)| name.parse() == Ok(*rules) && at == scale)
            .map(|(.., failures)| failures);
        let object = (1.0, Some(StaticKey::LandblockObject { index: 0 }));
        let scenery = |scale| (scale, Some(StaticKey::Scenery { i: 0, j: 0, index: 0 }));
        let statics = [&[object, scenery(scale)][..], &OTHER_SCALES.map(scenery)].concat();
        // A record's own slack grows with the object. The published test makes no allowance for that.
        let scaled = |miss: &Miss| TOLERANCE * miss.scale.max(1.0);
        Self {
            scale,
            live: Test::of_volumes(models, rules, &[(scale, None)], |_| TOLERANCE),
            published,
            other_scales: Test::of_volumes(
                models,
                rules,
                &OTHER_SCALES.map(|at| (at, None)),
                scaled,
            ),
            as_statics: Test::of_volumes(models, rules, &statics, scaled),
            emission: Test::of_emission(models, rules),
        }
    }

    /// Whether any model had something to test.
    pub fn is_of_something(&self) -> bool {
        self.live.tested + self.as_statics.tested + self.emission.tested > 0
    }

    pub fn holds(&self) -> bool {
        [&self.live, &self.other_scales, &self.as_statics].iter().all(|one| one.failures.is_empty())
            && self.emission.failures.is_empty()
    }
}

impl Test<Miss> {
    /// Each use is a scale, and a key if it is a static's.
    fn of_volumes(
        models: &[Arc<Setup>],
        rules: &Rules,
        uses: &[(f32, Option<StaticKey>)],
        tolerance: fn(&Miss) -> f32,
    ) -> Self {
        let excess = |miss: &Miss| miss.metres - tolerance(miss);
        let worst = |model: &Arc<Setup>| {
            let objects =
                uses.iter().map(|&(scale, key)| PartArray::new(model.clone(), scale, key));
            let misses = objects.filter_map(|object| farthest_vertex(&object, rules));
            misses.max_by(|a, b| excess(a).total_cmp(&excess(b)))
        };
        let mut failures: Vec<_> = models.par_iter().filter_map(worst).collect();
        let tested = failures.len();
        failures.retain(|miss| excess(miss) > 0.0);
        failures.sort_by(|a, b| b.metres.total_cmp(&a.metres));
        Self { tested, failures }
    }
}

impl Test<Unemitted> {
    fn of_emission(models: &[Arc<Setup>], rules: &Rules) -> Self {
        // The rule set still decides which meshes the parts have.
        let every_part = Rules { emission: Emission::Additive, ..*rules };
        let unemitted = |model: &Arc<Setup>| {
            let object = PartArray::new(model.clone(), 1.0, None);
            let [all, emitted] = [&every_part, rules].map(|rules| {
                bsp_shapes(&CollisionShapes::new(&object, rules)).map(|one| one.model).collect()
            });
            let (all, emitted): (Vec<_>, Vec<_>) = (all, emitted);
            let parts = all.iter().copied().filter(|part| !emitted.contains(part)).collect();
            (!all.is_empty()).then_some(Unemitted { model: model.id, parts })
        };
        let mut failures: Vec<_> = models.par_iter().filter_map(unemitted).collect();
        let tested = failures.len();
        failures.retain(|one| !one.parts.is_empty());
        failures.sort_by_key(|one| std::cmp::Reverse(one.parts.len()));
        Self { tested, failures }
    }
}

fn bsp_shapes(form: &CollisionShapes) -> impl Iterator<Item = &BspShape> {
    form.shapes.iter().filter_map(|shape| match shape {
        Shape::Bsp(part) => Some(part),
        _ => None,
    })
}

fn farthest_vertex(object: &PartArray, rules: &Rules) -> Option<Miss> {
    let form = CollisionShapes::new(object, rules);
    let outside = distance_from(&form.volumes);
    let mut farthest: Option<Miss> = None;
    for (part, tree) in bsp_shapes(&form).zip(&form.trees) {
        let frame = Frame::new(part.origin, part.rotation);
        for stored in tree.polygons().flatten() {
            let vertex = frame.to_outer(stored * part.scale);
            let metres = outside(vertex);
            if farthest.is_none_or(|miss| metres > miss.metres) {
                let (model, scale, route) = (object.model.id, object.scale, form.route);
                farthest = Some(Miss { model, scale, route, part: part.model, vertex, metres });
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
