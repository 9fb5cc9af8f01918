//! A Setup or a GfxObj, as retail makes it when it is spawned with every default.

use std::sync::Arc;

use anyhow::{Context, Result};
use floodmark_physics::geometry::{Aabb, Frame, Vec3, vec3};
use floodmark_physics::id::{AnimationId, ModelId, MotionTableId, ObjectId, State};
use floodmark_physics::results::{Route, Shape};
use floodmark_physics::shapes::{self, PartArray};
use floodmark_physics::world::{FirstLevel, GfxObj, Setup, World};
use floodmark_physics::{Object, PosedShape, Rules, Space};
use serde::{Serialize, Serializer};

use super::measures::{Bounds, Point};
use crate::analysis::geometry::{posed, round_rotation};
use crate::observation::spelling::quaternion;
use crate::observation::wire;

#[derive(Serialize)]
pub struct Model {
    pub id: ModelId,
    /// Around what is drawn, and around what retail collides with.
    pub bounds: Option<Bounds>,
    pub solid_bounds: Option<Bounds>,
    pub parts: Vec<Part>,
    #[serde(serialize_with = "as_observed")]
    pub spheres: Vec<Shape>,
    #[serde(serialize_with = "as_observed")]
    pub cylinders: Vec<Shape>,
    #[serde(serialize_with = "as_observed")]
    pub collides_with: Vec<Shape>,
    #[serde(serialize_with = "route_name")]
    pub flood: Route,
    pub sorting_sphere: Ball,
    pub step_up: f32,
    pub step_down: f32,
    /// Of a spawn that gives none.
    pub state: State,
    pub flags: Vec<&'static str>,
    pub placements: Vec<u32>,
    pub motion_table: Option<MotionTableId>,
    pub animation: Option<AnimationId>,
    /// `collides_with`, to be drawn.
    #[serde(skip)]
    pub solids: Vec<PosedShape>,
}

#[derive(Serialize)]
pub struct Ball {
    pub origin: Point,
    pub radius: f32,
}

#[derive(Serialize)]
pub struct Part {
    pub index: usize,
    /// `None` if the world lacks it.
    pub model: Option<ModelId>,
    /// The GfxObj that its degrade table puts in its place, and that the rest describes.
    pub first_level: Option<ModelId>,
    /// `None` if it cannot be loaded.
    #[serde(flatten)]
    pub mesh: Option<Mesh>,
    pub flags: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct Mesh {
    pub origin: Point,
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
    /// Along its own axes, scaled.
    pub size: Point,
    /// `None` if it has no physics BSP.
    pub bsp_polygons: Option<usize>,
    /// Of its box in the model's frame, in the order of [`Aabb::corners`].
    #[serde(skip)]
    pub corners: [Vec3; 8],
}

fn as_observed<S: Serializer>(shapes: &[Shape], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(shapes.iter().map(wire::Shape::from))
}

fn route_name<S: Serializer>(route: &Route, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(route.name())
}

fn names<const N: usize>(flags: [(bool, &'static str); N]) -> Vec<&'static str> {
    flags.into_iter().filter_map(|(is_set, name)| is_set.then_some(name)).collect()
}

/// Points whose bounds are the shape's.
pub fn extremes(shape: &PosedShape) -> Vec<Vec3> {
    match shape {
        PosedShape::Tree(part) => posed(&part.tree, &part.frame, part.scale).flatten().collect(),
        PosedShape::Sphere(ball) => vec![ball.centre - ball.radius, ball.centre + ball.radius],
        PosedShape::Cylinder(it) => {
            let reach = vec3(it.radius, it.radius, 0.0);
            vec![it.base - reach, it.base + reach + Vec3::Z * it.height]
        }
    }
}

fn bounds(points: impl Iterator<Item = Vec3>) -> Option<Bounds> {
    let mut points = points.peekable();
    points.peek().is_some().then(|| Bounds::around(points))
}

impl Model {
    pub fn of(world: &World, model: Arc<Setup>) -> Result<Self> {
        let (id, mut space) = (ObjectId(1), Space::new(Rules::RETAIL));
        space.create(world, Object::new(id, PartArray::new(model.clone(), 1.0, None)), None)?;
        let owner = space.owner(id.into()).context("the model cannot be spawned")?;
        let loaded = owner.part_array.parts(&Rules::RETAIL);
        let part = |(index, named): (usize, &Option<Arc<GfxObj>>)| {
            let scale = model.default_scales.get(index).copied().unwrap_or(Vec3::ONE);
            let mesh = loaded.iter().find(|it| it.slot == index).map(|it| Mesh::of(it, scale));
            Part::of(index, named.as_deref(), mesh)
        };
        let parts: Vec<_> = model.parts.iter().enumerate().map(part).collect();
        let solids: Vec<_> = owner.posed_shapes().collect();
        let sorting = model.sorting_sphere;
        Ok(Self {
            id: model.id,
            bounds: bounds(parts.iter().flat_map(|part| &part.mesh).flat_map(|mesh| mesh.corners)),
            solid_bounds: bounds(solids.iter().flat_map(extremes)),
            parts,
            spheres: model.spheres.iter().copied().map(Shape::Sphere).collect(),
            cylinders: model.cylinders.iter().copied().map(Shape::Cylinder).collect(),
            collides_with: owner.collision.shapes.clone(),
            flood: owner.collision.route,
            sorting_sphere: Ball { origin: Point(sorting.centre), radius: sorting.radius },
            step_up: model.step_up,
            step_down: model.step_down,
            state: owner.part_array.state,
            flags: names([
                (model.claims_bsp, "has-physics-bsp"),
                (model.turns_freely, "free-heading"),
                (model.has_light, "light"),
                (model.has_script, "script"),
            ]),
            placements: model.placements.iter().map(|(key, _)| *key).collect(),
            motion_table: model.default_motion_table,
            animation: model.default_animation,
            solids,
        })
    }

    /// Its spheres and cylinders that retail does not collide with.
    pub fn unused(&self) -> impl Iterator<Item = &Shape> {
        self.cylinders.iter().chain(&self.spheres).filter(|it| !self.collides_with.contains(it))
    }
}

impl Part {
    fn of(index: usize, named: Option<&GfxObj>, mesh: Option<Mesh>) -> Self {
        let first_level = named.and_then(|named| match &named.first_level {
            FirstLevel::Other(other) => Some(other.id),
            FirstLevel::Same | FirstLevel::Missing => None,
        });
        let flags = names([
            (named.is_some_and(|named| named.faces_camera), "faces-camera"),
            (named.is_some_and(|named| named.is_marker), "editor-marker"),
        ]);
        Self { index, model: named.map(|named| named.id), first_level, mesh, flags }
    }
}

impl Mesh {
    fn of(part: &shapes::Part, scale: Vec3) -> Self {
        let frame = Frame::new(part.part_frame.origin, part.part_frame.rotation);
        let Aabb { min, max } = part.gfx_obj.bounds;
        Self {
            origin: Point(frame.origin),
            rotation: quaternion(round_rotation(frame.rotation())),
            scale: scale.to_array(),
            size: Point((max - min) * scale),
            bsp_polygons: part.gfx_obj.tree.as_ref().map(|tree| tree.polygons().count()),
            corners: part.gfx_obj.bounds.corners().map(|corner| frame.to_outer(corner * scale)),
        }
    }
}
