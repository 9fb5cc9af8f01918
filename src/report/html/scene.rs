//! What a picture shows, as plain data. `html/data.d.ts` has the same types for the page.
//!
//! Numbers are whole, which keeps a page small and lets equal geometry be stored once.

use std::collections::BTreeMap;
use std::hash::Hash;

use floodmark_physics::id::{CellId, LandblockId, ModelId};
use floodmark_physics::results::StepKind;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

/// In millimetres, like every length here.
pub type Point = [i32; 3];
pub type Polygon = Vec<Point>;

/// What stands for 1 in a rotation or a scale.
pub const ONE: f32 = 100_000.0;

/// An origin, and a rotation as w, x, y, z.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Pose(pub Point, pub [i32; 4]);

/// A shape or a flood volume, in its owner's frame.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Solid {
    /// Centre and radius.
    Sphere(Point, i32),
    /// Base, radius and height.
    Cylinder(Point, i32, i32),
    /// A GfxObj's polygons, their pose and scale, and the centre and radius of their bounds.
    Part(ModelId, Pose, i32, Point, i32),
    /// A pose, and the least and greatest corner.
    Box(Pose, Point, Point),
}

/// Solids at a pose.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Figure {
    pub pose: Pose,
    pub solids: Vec<Solid>,
}

/// What one side has of an owner. `None` is what is not known.
#[derive(Debug, Clone, Default)]
pub struct SceneSide {
    pub shapes: Option<Figure>,
    /// What its last flood measured.
    pub volumes: Option<Figure>,
    pub route: Option<&'static str>,
    pub cells: Option<Vec<CellId>>,
    /// The cells that its shapes reach.
    pub reached: Vec<CellId>,
    /// Runs of steps. A run of one point is the end of a step whose start is not known.
    pub path: Vec<Vec<Point>>,
    /// Where the first of those steps changes direction.
    pub bends: Vec<Point>,
    pub outcome: Option<Box<Outcome>>,
}

/// What came of the step that a scene is about.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub has_failed: bool,
    /// What it met, in words, if that is known.
    pub met: Option<Vec<String>>,
    /// The room whose own floor or walls it met.
    pub met_room: Option<CellId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Cells,
    Shapes,
    Walk,
    Placement,
    Tick,
}

impl Topic {
    pub fn is_step(self) -> bool {
        !matches!(self, Self::Cells | Self::Shapes)
    }
}

impl From<StepKind> for Topic {
    fn from(kind: StepKind) -> Self {
        match kind {
            StepKind::Placement => Self::Placement,
            StepKind::Move => Self::Walk,
            StepKind::Tick => Self::Tick,
        }
    }
}

/// Which sides have an obstacle as it is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Who {
    Both,
    Before,
    After,
}

/// An owner, or the shell of a building, near a step.
#[derive(Debug, Clone)]
pub struct Obstacle {
    /// The owner's key, or the building's land cell.
    pub id: String,
    pub figure: Figure,
    pub who: Who,
    pub role: Role,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Role {
    /// Its name, or else its model.
    pub label: String,
    /// By side: it hindered or carried the mover.
    pub is_met: [bool; 2],
    pub is_shell: bool,
}

/// One owner at one moment.
#[derive(Debug, Clone)]
pub struct Scene {
    pub topic: Topic,
    pub when: String,
    /// The landblock in whose frame it is. With none, it is in the owner's own.
    pub home: Option<LandblockId>,
    /// Before and after.
    pub sides: [SceneSide; 2],
    /// The cells to draw.
    pub around: Vec<CellId>,
    /// The steps that lead up to those of the sides.
    pub approach: Vec<Vec<Point>>,
    /// The start of the step that the scene is about.
    pub step_start: Option<Point>,
    /// Where that step was asked to go, if it is a move.
    pub target: Option<Point>,
    /// The last point that the sides have in common in that step, if they part and it is known.
    pub parting: Option<Point>,
    pub obstacles: Vec<Obstacle>,
    /// Sentences on what is not known.
    pub notes: Vec<String>,
}

impl Scene {
    /// Whether a side misses a cell that its shapes reach, and that the other side lists.
    pub fn misses_a_cell(&self, side: usize) -> bool {
        let lists = |side: usize, cell| self.sides[side].cells.iter().flatten().any(|c| c == cell);
        self.sides[side].cells.is_some()
            && self.sides[side].reached.iter().any(|c| !lists(side, c) && lists(1 - side, c))
    }
}

/// A cell, in its landblock's frame.
#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outline {
    /// Two triangles of ground.
    Land([[Point; 3]; 2]),
    /// Its mesh, its pose, and its portals: each a polygon of the mesh, and the room beyond if it
    /// does not lead outdoors.
    Room(usize, Pose, Vec<(usize, Option<CellId>)>),
}

/// The geometry that scenes share.
#[derive(Default, Serialize)]
pub struct Atlas {
    pub meshes: Interner<Vec<Polygon>>,
    /// The mesh of each GfxObj.
    pub parts: BTreeMap<ModelId, usize>,
    pub cells: BTreeMap<CellId, Outline>,
}

/// A list that holds each value once.
pub struct Interner<T>(FxHashMap<T, usize>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Hash + Eq> Interner<T> {
    /// The value's index.
    pub fn put(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }
}

impl<T: Serialize> Serialize for Interner<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries: Vec<_> = self.0.iter().collect();
        entries.sort_unstable_by_key(|entry| entry.1);
        serializer.collect_seq(entries.into_iter().map(|entry| entry.0))
    }
}
