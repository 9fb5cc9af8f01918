//! From a model and how it is used to its shape inventory and the volumes that it floods from.

mod behaviours;
mod rough;

use std::sync::Arc;

use smallvec::SmallVec;

use self::rough::RoughBounds;
pub(crate) use self::rough::RoughBox;
use crate::animation::AnimationFrame;
use crate::event::RESTING;
use crate::flood::WalkRules;
use crate::geometry::{Aabb, Cylinder, Frame, Sphere, Vec3, vec3};
use crate::id::{ModelId, State, StaticKey};
use crate::results::{BspShape, Route, Shape};
use crate::rules::*;
use crate::world::{BspTree, DefaultState, FirstLevel, GfxObj, PartFrame, Setup};

/// Where a capped list of flood spheres ends.
const CAP: usize = 10;

/// All that decides an owner's shapes.
#[derive(Debug, Clone)]
pub struct PartArray {
    pub model: Arc<Setup>,
    /// Slots of the model and what replaces them. The last swap of a slot wins.
    pub swaps: Vec<(u32, Arc<GfxObj>)>,
    pub scale: f32,
    pub state: State,
    pub placement: u32,
    /// The default state of a live object's motion table.
    pub motion: Option<Arc<DefaultState>>,
    pub playing: Playing,
    /// Where a part stands that the pose has no frame for.
    pub unposed_frame: PartFrame,
    /// `None` for a live object.
    pub static_key: Option<StaticKey>,
}

/// Where its animation has last posed an object's parts.
#[derive(Debug, Clone)]
pub enum Playing {
    /// In the first frame of its default state or animation, as when it was made.
    FirstFrame,
    Frame(AnimationFrame),
    Nothing,
}

/// What a rule set makes of a [`PartArray`], in the owner's frame.
#[derive(Debug, Clone)]
pub struct CollisionShapes {
    /// Cylinders or spheres in the Setup's order, then BSP shapes in the order of the parts.
    pub shapes: Vec<Shape>,
    /// The tree of each BSP shape.
    pub trees: Vec<Arc<BspTree>>,
    /// HAS_PHYSICS_BSP, as the rule set sees it.
    pub flag: bool,
    pub route: Route,
    pub reason: Reason,
    pub volumes: Volumes,
    pub(crate) rough_bounds: RoughBounds,
}

/// Why a flood takes its route.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// `priority` puts the BSP first.
    BspFirst,
    /// Cylspheres were emitted.
    Cylspheres,
    /// There is a BSP shape and no cylsphere.
    BspOnly,
    /// `live-fallback` or `static-fallback`.
    Fallback,
    /// `shapeless` leaves it unlisted.
    Shapeless,
    /// `markers` dropped every part.
    Marker,
    /// It is a particle emitter: one without HAS_PHYSICS_BSP, or any under `emitters=unlisted`.
    Emitter,
}

/// What a flood measures, in the owner's frame.
#[derive(Debug, Clone, PartialEq)]
pub enum Volumes {
    Spheres(Vec<Sphere>),
    Boxes(Vec<PartBox>),
    /// The owner is listed in its own cell alone.
    OwnCell,
    /// The owner is not flooded at all.
    None,
}

/// A part as the box walk sees it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PartBox {
    pub part_frame: PartFrame,
    /// In the part's frame, like `gate`.
    pub bounds: Aabb,
    pub gate: Option<Sphere>,
    /// Outdoors it spans a square as wide as its gate sphere, whichever way it is turned.
    pub faces_camera: bool,
    pub(crate) rough: RoughBox,
}

/// An effective part.
pub struct Part<'a> {
    /// Its slot in the model.
    pub slot: usize,
    pub gfx_obj: &'a GfxObj,
    faces_camera: bool,
    pub part_frame: PartFrame,
    /// The factor that its default scale adds.
    pub default_scale: f32,
}

pub type Parts<'a> = SmallVec<[Part<'a>; 4]>;

/// How much of an object's scale applies to what.
#[derive(Clone, Copy)]
struct Scaling {
    part_origins: f32,
    /// `None` leaves every volume at its authored size, default scales included.
    volumes: Option<f32>,
}

impl Scaling {
    fn of_part(self, part: &Part) -> f32 {
        let scale = self.volumes.map_or(1.0, |scale| scale * part.default_scale);
        if scale > 0.0 { scale } else { 1.0 }
    }
}

impl PartArray {
    /// A static, or with no key a freshly made live object.
    pub fn new(model: Arc<Setup>, scale: f32, static_key: Option<StaticKey>) -> Self {
        let state = if static_key.is_some() { State::STATIC } else { State::FRESH };
        Self {
            state: state.with(State::HAS_PHYSICS_BSP, model.has_bsp_part()),
            motion: model.default_state.clone(),
            model,
            swaps: Vec::new(),
            scale,
            placement: RESTING,
            playing: Playing::FirstFrame,
            unposed_frame: PartFrame::default(),
            static_key,
        }
    }

    fn is_live(&self) -> bool {
        self.static_key.is_none()
    }

    /// The parts after swaps, detail levels and dropped markers, posed.
    pub fn parts(&self, rules: &Rules) -> Parts<'_> {
        let poses = self.poses(rules);
        let part = |(slot, named)| {
            let default_scale = self.model.default_scales.get(slot).unwrap_or(&Vec3::ONE);
            (!self.drops_marker(named, rules)).then_some(Part {
                slot,
                gfx_obj: self.detailed(named, rules)?,
                faces_camera: named.faces_camera && rules.detail_level != DetailLevel::Never,
                part_frame: poses
                    .iter()
                    .find_map(|pose| pose.get(slot).copied())
                    .unwrap_or(self.unposed_frame),
                default_scale: match rules.default_scale {
                    DefaultScale::AllZ => default_scale.z,
                    DefaultScale::StaticX if self.is_live() => 1.0,
                    DefaultScale::StaticX => default_scale.x,
                },
            })
        };
        let mut parts = Parts::with_capacity(self.model.parts.len());
        parts.extend(self.model.parts_after(&self.swaps).filter_map(part));
        parts
    }

    /// The slot and GfxObj of each effective part, in the order of the box walk's volumes.
    pub fn part_models(&self, rules: &Rules) -> Vec<(usize, ModelId)> {
        self.parts(rules).iter().map(|part| (part.slot, part.gfx_obj.id)).collect()
    }

    /// The landblock's corner as a part's frame, if some part has no other.
    pub(super) fn corner_from(&self, owner: &Frame, rules: &Rules) -> Option<PartFrame> {
        let is_short = |pose: &[PartFrame]| pose.len() < self.model.parts.len();
        self.poses(rules).into_iter().all(is_short).then(|| PartFrame {
            origin: owner.to_local(Vec3::ZERO) / self.scale,
            rotation: owner.rotation().inverse(),
        })
    }

    /// Where a part looks for its frame: the first of these that has one.
    fn poses(&self, rules: &Rules) -> [&[PartFrame]; 2] {
        let model = &self.model;
        let heeds_table = self.is_live() || rules.static_pose == StaticPose::MotionTable;
        let motion = self.motion.as_deref().filter(|_| heeds_table);
        let placement = |key| model.placement(key).or_else(|| model.placement(0));
        if rules.pose == Pose::Playing {
            let pose = match &self.playing {
                Playing::FirstFrame => {
                    motion.map(|state| &state.first_played[..]).or(model.default_pose.as_deref())
                }
                Playing::Frame(frame) => Some(frame.pose()),
                Playing::Nothing => None,
            };
            return [pose.or_else(|| placement(self.placement)).unwrap_or_default(), &[]];
        }
        let placed = if rules.pose == Pose::Selected && self.is_live() {
            placement(self.placement)
        } else {
            placement(RESTING).or_else(|| model.placements.first().map(|first| &first.1[..]))
        };
        let sent = motion.filter(|_| self.is_live()).map(|state| &state.lowest[..]);
        [sent.unwrap_or_default(), placed.unwrap_or_default()]
    }

    /// The mesh that physics reads for a named one; `None` if the part fails to load.
    fn detailed<'a>(&self, named: &'a GfxObj, rules: &Rules) -> Option<&'a GfxObj> {
        match (&named.first_level, rules.detail_level) {
            (FirstLevel::Other(gfx_obj), DetailLevel::Always) => Some(gfx_obj),
            (FirstLevel::Other(gfx_obj), DetailLevel::Live) if self.is_live() => Some(gfx_obj),
            (FirstLevel::Missing, DetailLevel::Always) => None,
            _ => Some(named),
        }
    }

    fn drops_marker(&self, gfx_obj: &GfxObj, rules: &Rules) -> bool {
        let dropped = match rules.markers {
            Markers::Dropped => true,
            Markers::SolidKept => gfx_obj.tree.is_none(),
            Markers::Kept => false,
        };
        dropped && gfx_obj.is_marker && self.is_cell_object()
    }

    fn is_cell_object(&self) -> bool {
        matches!(self.static_key, Some(StaticKey::CellObject { .. }))
    }

    /// Whether a cell object that has no part left is dropped whole.
    fn vanishes_without_parts(&self, rules: &Rules) -> bool {
        self.is_cell_object()
            && match rules.markers {
                Markers::Dropped => !self.model.has_light,
                Markers::SolidKept => !self.model.has_light && !self.model.has_script,
                Markers::Kept => false,
            }
    }

    fn own_parts_have_bsp(&self, rules: &Rules) -> bool {
        let own = self.model.parts.iter().flatten();
        own.filter_map(|named| self.detailed(named, rules)).any(|gfx_obj| gfx_obj.tree.is_some())
    }

    /// Its cylinders, or its spheres if it has no cylinder.
    #[inline]
    fn primitives(&self, scale: f32, rules: &Rules) -> impl Iterator<Item = Shape> + use<'_> {
        let repairs = rules.degenerate == Degenerate::Repaired;
        let is_kept = move |radius: f32| !repairs || radius > 0.0;
        let Setup { cylinders, spheres, .. } = &*self.model;
        let spheres = if cylinders.is_empty() { &spheres[..] } else { &[] };
        let cylinders = cylinders.iter().filter(move |cylinder| is_kept(cylinder.radius));
        let cylinders = cylinders.map(move |&Cylinder { base, radius, height }| {
            let height = if repairs && height <= 0.0 { 4.0 * radius } else { height };
            let (base, radius, height) = (base * scale, radius * scale, height * scale);
            Shape::Cylinder(Cylinder { base, radius, height })
        });
        let as_cylinders = !self.is_live() && rules.static_spheres == StaticSpheres::Cylinders;
        let spheres = spheres.iter().filter(move |sphere| is_kept(sphere.radius));
        let emit = move |sphere @ Sphere { centre, radius }| {
            if as_cylinders {
                let base = centre - vec3(0.0, 0.0, radius);
                Shape::Cylinder(Cylinder { base, radius, height: 2.0 * radius })
            } else {
                Shape::Sphere(sphere)
            }
        };
        cylinders.chain(spheres.map(move |sphere| emit(sphere.scaled(scale))))
    }

    fn bsp_shape(&self, part: &Part, scaling: Scaling, rules: &Rules) -> Option<Shape> {
        let root = part.gfx_obj.tree.as_ref()?.bounds();
        let scale = scaling.of_part(part);
        let PartFrame { origin, rotation } = part.part_frame;
        let centre = match rules.bounds_centre {
            BoundsCentre::Dropped => Vec3::ZERO,
            BoundsCentre::LiveOnly if !self.is_live() => Vec3::ZERO,
            BoundsCentre::Kept | BoundsCentre::LiveOnly => root.centre * scale,
            BoundsCentre::Unscaled => root.centre,
            BoundsCentre::Unrotated => Frame::new(origin, rotation).unrotate(root.centre * scale),
        };
        Some(Shape::Bsp(BspShape {
            model: part.gfx_obj.id,
            origin: origin * scaling.part_origins,
            rotation,
            scale,
            bounds: Sphere { centre, radius: root.radius * scale },
        }))
    }
}

/// Which classes of shape an owner gets.
#[derive(Clone, Copy)]
struct Classes {
    primitives: bool,
    bsp: bool,
}

/// A part array under a rule set, with its parts worked out.
struct ShapeBuilder<'a> {
    part_array: &'a PartArray,
    rules: &'a Rules,
    parts: Parts<'a>,
}

impl ShapeBuilder<'_> {
    fn has_bsp_part(&self) -> bool {
        self.parts.iter().any(|part| part.gfx_obj.tree.is_some())
    }

    fn flag(&self) -> bool {
        match self.rules.flag {
            _ if !self.part_array.is_live() => self.has_bsp_part(),
            Flag::Wire => self.part_array.state.has(State::HAS_PHYSICS_BSP),
            Flag::Setup => self.part_array.model.claims_bsp,
            Flag::Derived => self.part_array.own_parts_have_bsp(self.rules),
        }
    }

    fn classes(&self, flag: bool) -> Classes {
        let exclusive = |bsp: bool| Classes { primitives: !bsp, bsp };
        match self.rules.emission {
            _ if !self.part_array.is_live() => exclusive(flag),
            Emission::Additive => Classes { primitives: true, bsp: true },
            Emission::ByParts => exclusive(self.has_bsp_part()),
            Emission::ByFlag => exclusive(flag),
            Emission::BaseParts => {
                Classes { primitives: !self.part_array.own_parts_have_bsp(self.rules), bsp: true }
            }
            Emission::PrimitivesFirst => {
                exclusive(self.part_array.primitives(1.0, self.rules).next().is_none())
            }
        }
    }

    /// What `convert` makes of each shape. There are many owners, so the list has no spare room.
    fn shapes<T>(
        &self,
        classes: Classes,
        scaling: Scaling,
        convert: impl Fn(Shape) -> T,
    ) -> Vec<T> {
        let primitives = || {
            let scale = scaling.volumes.unwrap_or(1.0);
            classes.primitives.then(|| self.part_array.primitives(scale, self.rules))
        };
        let solid = || self.parts.iter().filter(|part| classes.bsp && part.gfx_obj.tree.is_some());
        let mut all = Vec::with_capacity(primitives().map_or(0, Iterator::count) + solid().count());
        let parts = solid().filter_map(|part| self.part_array.bsp_shape(part, scaling, self.rules));
        primitives().into_iter().flatten().chain(parts).for_each(|one| all.push(convert(one)));
        all
    }

    fn flood_scaling(&self) -> Scaling {
        let scale = self.part_array.scale;
        match (self.rules.flood_scale, self.part_array.static_key) {
            (FloodScale::Scaled, _) => Scaling { part_origins: scale, volumes: Some(scale) },
            // Scenery is given its scale only after it has been flooded.
            (_, Some(StaticKey::Scenery { .. })) => Scaling { part_origins: 1.0, volumes: None },
            _ => Scaling { part_origins: scale, volumes: None },
        }
    }

    fn flood(&self, shapes: &[Shape], emitted: Classes, flag: bool) -> (Reason, (Route, Volumes)) {
        let has_bsp = shapes.iter().any(|shape| matches!(shape, Shape::Bsp(_)));
        let has_cylspheres = !self.part_array.model.cylinders.is_empty()
            && shapes.iter().any(|shape| matches!(shape, Shape::Cylinder(_)));
        let bsp_first = match self.rules.priority {
            Priority::Cylinders => false,
            Priority::Bsp => has_bsp,
            Priority::Flag => flag,
        };
        let from_bsp = |classes| match self.rules.bsp_flood {
            BspFlood::Spheres => (Route::ShapeSpheres, self.spheres(classes)),
            BspFlood::Boxes => self.boxes(),
        };
        let is_emitter = self.part_array.state.has(State::PARTICLE_EMITTER);
        if is_emitter && self.rules.emitters == Emitters::Unlisted {
            (Reason::Emitter, (Route::None, Volumes::None))
        } else if shapes.is_empty() && self.rules.shapeless == Shapeless::Unregistered {
            (Reason::Shapeless, (Route::None, Volumes::None))
        } else if !flag && is_emitter && WalkRules::of(self.rules.walk).keeps_emitters_in_own_cell {
            (Reason::Emitter, (Route::OwnCell, Volumes::OwnCell))
        } else if bsp_first {
            (Reason::BspFirst, from_bsp(Classes { primitives: false, ..emitted }))
        } else if has_cylspheres {
            (
                Reason::Cylspheres,
                (Route::Cylspheres, self.spheres(Classes { bsp: false, ..emitted })),
            )
        } else if has_bsp {
            (Reason::BspOnly, from_bsp(emitted))
        } else {
            (Reason::Fallback, self.fallback(emitted))
        }
    }

    fn fallback(&self, emitted: Classes) -> (Route, Volumes) {
        match (self.part_array.is_live(), self.rules.live_fallback, self.rules.static_fallback) {
            (true, LiveFallback::SortingSphere, _) => {
                let scale = self.flood_scaling().volumes.unwrap_or(1.0);
                let sphere = self.part_array.model.sorting_sphere.scaled(scale);
                (Route::SortingSphere, Volumes::Spheres(vec![sphere]))
            }
            (true, LiveFallback::Boxes, _) | (false, _, StaticFallback::Boxes) => self.boxes(),
            _ => (Route::ShapeSpheres, self.spheres(emitted)),
        }
    }

    fn spheres(&self, classes: Classes) -> Volumes {
        let mut spheres = self.shapes(classes, self.flood_scaling(), |shape| flood_sphere(&shape));
        let first = || self.part_array.primitives(1.0, self.rules).next();
        let is_capped = match self.rules.cap {
            Cap::All => true,
            Cap::Cylinders => classes.primitives && matches!(first(), Some(Shape::Cylinder(_))),
            Cap::None => false,
        };
        if is_capped {
            spheres.truncate(CAP);
        }
        Volumes::Spheres(spheres)
    }

    fn boxes(&self) -> (Route, Volumes) {
        let scaling = self.flood_scaling();
        let walk = WalkRules::of(self.rules.walk);
        let part_box = |part: &Part| {
            let (gfx_obj, scale) = (part.gfx_obj, scaling.of_part(part));
            let gate = match &gfx_obj.tree {
                Some(tree) => Some(tree.bounds()),
                None if walk.gates_by_drawing_bounds => gfx_obj.drawing_bounds,
                None => Some(gfx_obj.bounds.enclosing_sphere()),
            };
            let origin = part.part_frame.origin * scaling.part_origins;
            let part_frame = PartFrame { origin, ..part.part_frame };
            let bounds = gfx_obj.bounds.scaled(scale);
            PartBox {
                part_frame,
                bounds,
                rough: RoughBox::new(part_frame, &bounds),
                gate: gate.map(|gate| gate.scaled(scale)),
                faces_camera: walk.squares_camera_facing_parts && part.faces_camera,
            }
        };
        let mut boxes: Vec<_> = self.parts.iter().map(part_box).collect();
        // A span that is not a number disturbs those that it is merged with, so none is skipped.
        if let Some(unbounded) = boxes.iter().map(|part| part.rough).find(RoughBox::is_unbounded) {
            boxes.iter_mut().for_each(|part| part.rough = unbounded);
        }
        (Route::Box, Volumes::Boxes(boxes))
    }
}

/// The sphere that stands for a shape in a flood. A cylinder's is at its base: height is ignored.
pub fn flood_sphere(shape: &Shape) -> Sphere {
    match *shape {
        Shape::Sphere(sphere) => sphere,
        Shape::Cylinder(Cylinder { base, radius, .. }) => Sphere { centre: base, radius },
        Shape::Bsp(BspShape { origin, rotation, bounds, .. }) => {
            Sphere { centre: Frame::new(origin, rotation).to_outer(bounds.centre), ..bounds }
        }
    }
}

impl CollisionShapes {
    /// Whether another pose of the parts could change it.
    #[inline]
    pub(super) fn follows_parts(&self) -> bool {
        !self.trees.is_empty() || matches!(self.volumes, Volumes::Boxes(_))
    }

    /// Whether movers pass over its cylinders and spheres.
    #[inline]
    pub(super) fn hides_primitives(&self, rules: &Rules) -> bool {
        self.flag && rules.query_dispatch == QueryDispatch::Flag
    }

    /// Shapes that a rule passes over are counted at any distance, as the builds that have those
    /// rules count them.
    pub(super) fn counts_at_any_distance(&self, rules: &Rules) -> bool {
        let has_primitive = self.shapes.len() > self.trees.len();
        rules.reach != Reach::None || (has_primitive && self.hides_primitives(rules))
    }

    pub fn new(part_array: &PartArray, rules: &Rules) -> Self {
        let builder = ShapeBuilder { part_array, rules, parts: part_array.parts(rules) };
        let flag = builder.flag();
        if builder.parts.is_empty() && part_array.vanishes_without_parts(rules) {
            let (route, reason, volumes) = (Route::None, Reason::Marker, Volumes::None);
            let (shapes, trees) = Default::default();
            let rough_bounds = RoughBounds::fixed(Aabb::EVERYTHING);
            return Self { shapes, trees, flag, route, reason, volumes, rough_bounds };
        }
        let classes = builder.classes(flag);
        let shapes = builder.shapes(
            classes,
            Scaling { part_origins: part_array.scale, volumes: Some(part_array.scale) },
            |shape| shape,
        );
        let emitted = builder.parts.iter().filter(|_| classes.bsp);
        let trees = emitted.filter_map(|part| part.gfx_obj.tree.clone()).collect();
        let (reason, (route, volumes)) = builder.flood(&shapes, classes, flag);
        let rough_bounds = RoughBounds::fixed(Aabb::EVERYTHING);
        let mut collision = Self { shapes, trees, flag, route, reason, volumes, rough_bounds };
        if !collision.counts_at_any_distance(rules) {
            collision.rough_bounds = RoughBounds::of(&collision);
        }
        collision
    }
}

impl PartBox {
    /// The part's frame, given its owner's.
    #[inline]
    pub fn frame(&self, owner: &Frame) -> Frame {
        owner.child(self.part_frame.origin, self.part_frame.rotation)
    }
}
