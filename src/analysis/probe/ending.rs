//! How each walk of a probe ended under one build.

use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{ObjectId, OwnerKey};
use floodmark_physics::results::Moved;

use super::course::{Course, WalkLine};
use crate::analysis::crossing::is_crossed;

/// A walker that was turned aside by less than this went straight through.
const LEAST_SLIDE: f32 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Passage {
    /// It crossed the geometry of an owner that is solid, or ended inside it.
    Through,
    /// It got behind the point that it was aimed at, in a straight line, and did not.
    Passed,
    /// It got behind that point by sliding around something.
    SlidPast,
    Blocked,
}

impl Passage {
    pub fn is_hindered(self) -> bool {
        matches!(self, Self::SlidPast | Self::Blocked)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Through => "through",
            Self::Passed => "passed",
            Self::SlidPast => "slid past",
            Self::Blocked => "blocked",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Ending {
    pub passage: Passage,
    /// Level metres from where it ended to the aim.
    pub distance: f32,
    /// Level metres from the line.
    pub slide: f32,
    /// Whether it met the owner. Moves name neither statics nor what is only grazed, so a walker
    /// that is first hindered within a stride of its shapes, by nothing that is named, counts too.
    pub met_owner: bool,
    /// The other live objects that it touched.
    pub others: Vec<ObjectId>,
}

impl Ending {
    /// The first of `steps` finds the ground.
    pub(super) fn of(course: &Course, line: &WalkLine, steps: &[Moved]) -> Self {
        let (owner, radius) = (course.owner.key, course.body.foot.radius);
        let in_aim_frame = |step: &Moved| step.place.in_frame_of(course.aim.cell.landblock());
        let offset = |step: &Moved| (in_aim_frame(step) - line.aim).with_z(0.0);
        let aside = |step: &Moved| offset(step).cross(line.direction).length();
        let end = steps.iter().rfind(|step| step.ok).map_or(line.direction * -line.to_aim, offset);
        let slide = steps.iter().filter(|step| step.ok).map(aside).fold(0.0, f32::max);
        // Sliding along a slanting wall also gains ground, but never gets within 45° of straight on.
        let is_behind = end.dot(line.direction) > end.cross(line.direction).length();

        let mut hit: Vec<ObjectId> = steps.iter().flat_map(|step| &step.hit).copied().collect();
        hit.sort_unstable();
        hit.dedup();
        let is_near = |step: &Moved| {
            let point = in_aim_frame(step) + Vec3::Z * radius;
            course
                .shapes
                .iter()
                .any(|shape| point.distance(point.clamp(shape.min, shape.max)) < 2.0 * radius)
        };
        // A hollow owner lets a walker get behind its middle, and stops it there.
        let could_be_owner = !owner.is_live() || hit.iter().any(|&id| owner == id.into());
        let is_trapped = could_be_owner
            && slide < LEAST_SLIDE
            && end.dot(line.direction) < line.length - line.to_aim - radius
            && steps.last().is_some_and(is_near);
        let is_through = steps.windows(2).zip(line.goals()).any(|(pair, goal)| {
            let path = [pair[0].place, goal, pair[1].place];
            pair.iter().all(|step| step.ok) && is_crossed(&course.owner, &course.body, path)
        });
        let passage = match is_behind && !is_trapped {
            _ if is_through && course.owner.is_solid() => Passage::Through,
            false => Passage::Blocked,
            true if slide < LEAST_SLIDE => Passage::Passed,
            true => Passage::SlidPast,
        };

        let first_touch = steps.iter().skip(1).find(|step| step.collision_normal.is_some());
        let met_owner = hit.iter().any(|&id| owner == id.into())
            || (hit.is_empty() && passage.is_hindered() && first_touch.is_some_and(is_near));
        hit.retain(|&id| OwnerKey::Live(id) != owner);
        Self { passage, distance: end.length(), slide, met_owner, others: hit }
    }

    /// Whether two builds ended a walk alike, with lengths within `tolerance`.
    pub fn is_like(&self, other: &Self, tolerance: f32) -> bool {
        (self.passage, self.met_owner, &self.others)
            == (other.passage, other.met_owner, &other.others)
            && (self.distance - other.distance).abs() <= tolerance
            && (self.slide - other.slide).abs() <= tolerance
    }
}
