//! Where the walks of a probe start, and the events that make them.
//!
//! They are laid out once, on the retail core, so that every build gets the same walks.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use floodmark_physics::event::{
    Body, ContactState, Event, Move, Place, Position, Spawn, Start, Traits,
};
use floodmark_physics::geometry::{Aabb, Sphere, Vec3, land, unit};
use floodmark_physics::id::{CellId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::world::World;
use floodmark_physics::{Owner, PosedShape, Simulation};

use super::NEARBY;
use super::sides::{self, Side};
use crate::analysis::crossing::is_crossed;

const HEADINGS: [&str; 8] =
    ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"];
/// Metres of free ground before the owner. The first that there is room for is taken.
const RUN_UPS: [f32; 3] = [1.0, 0.4, 0.1];
/// How far a walk goes on beyond the owner.
const RUN_OUT: f32 = 0.5;
const STEP: f32 = 0.25;
/// A walk starts this far above the ground, and drops twice as far to find it.
const DROP: f32 = 0.05;
/// How far the placement search may shift the start of a walk from a heading.
const MOST_SHIFT: f32 = 0.25;
/// How far into a neighbouring cell a walk starts.
const INSETS: [f32; 3] = [1.2, 0.6, 0.2];
const MOST_NEIGHBOURS: usize = 16;
/// The walks at an owner's sides are so far from each other and from its middle, unless they start
/// in another cell.
const BETWEEN_SIDES: f32 = 2.0;
const MOST_SIDES: usize = 16;
/// How many sides are tried, since a human has no room beside some.
const MOST_TRIES: usize = 400;

/// Where a walk comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Approach {
    Heading(&'static str),
    Cell(CellId),
    /// Straight at one of its sides, counted from 1.
    Side(usize),
}

impl std::fmt::Display for Approach {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Heading(name) => f.write_str(name),
            Self::Cell(cell) => cell.fmt(f),
            Self::Side(number) => write!(f, "side {number}"),
        }
    }
}

/// A straight, level line at the owner.
#[derive(Debug, Clone, Copy)]
pub struct WalkLine {
    pub start: Place,
    pub direction: Vec3,
    /// In the frame of the course's own aim.
    pub aim: Vec3,
    /// From the start to the point that is aimed at, and to the end.
    pub to_aim: f32,
    pub length: f32,
}

impl WalkLine {
    /// Where each step is to end. A target is in the frame of the landblock that the walker is in by
    /// then, so where that may change on the way, the whole walk is one move.
    pub fn goals(self) -> impl Iterator<Item = Place> {
        let Self { start, direction, length, .. } = self;
        let inside = length..land::BLOCK_SIDE - length;
        let stays = inside.contains(&start.origin.x) && inside.contains(&start.origin.y);
        let steps = if stays { (length / STEP).ceil() } else { 1.0 };
        let goal = move |n| start.origin + direction * (length * n as f32 / steps);
        (1..=steps as u32).map(move |n| Place { origin: goal(n), ..start })
    }
}

pub struct Course {
    pub walker: ObjectId,
    pub body: Body,
    pub owner: Owner,
    /// The point that is aimed at, and the bounds of each of the owner's shapes in that frame.
    pub aim: Place,
    pub shapes: Vec<Aabb>,
    /// `None` where a human has no room to stand.
    pub walks: Vec<(Approach, Option<WalkLine>)>,
}

struct Surveyor<'a, 'w> {
    world: &'a World,
    core: &'a mut Simulation<'w>,
    walker: ObjectId,
    radius: f32,
    aim: Place,
    /// Balls whose hull is the owner's collision geometry.
    outline: Vec<Sphere>,
}

fn outline(solid: &PosedShape) -> Vec<Sphere> {
    match solid {
        PosedShape::Sphere(sphere) => vec![*sphere],
        PosedShape::Cylinder(cylinder) => [0.0, cylinder.height]
            .map(|up| Sphere { centre: cylinder.base + Vec3::Z * up, radius: cylinder.radius })
            .into(),
        PosedShape::Tree(part) => (part.tree.polygons().flatten())
            .map(|vertex| Sphere { centre: part.frame.to_outer(vertex * part.scale), radius: 0.0 })
            .collect(),
    }
}

fn bounds(outline: &[Sphere]) -> Aabb {
    outline.iter().fold(Aabb::NOTHING, |all, ball| all.union(&Aabb::cube(ball.centre, ball.radius)))
}

impl Course {
    /// `owner` is in the world of `core`, and nobody has the id `walker`.
    pub fn lay_out(
        world: &World,
        core: &mut Simulation,
        owner: &Owner,
        walker: ObjectId,
    ) -> Result<Self> {
        let place = owner.place().context("the owner is not in the world")?;
        let outlines: Vec<_> = owner
            .posed_shapes()
            .map(|solid| outline(&solid))
            .filter(|balls| !balls.is_empty())
            .collect();
        let shapes: Vec<_> = outlines.iter().map(|outline| bounds(outline)).collect();
        // The middle of a scattered object can be empty, so aim at its largest shape.
        let size = |shape: &&Aabb| (shape.max - shape.min).length();
        let largest = shapes.iter().reduce(|a, b| if size(&b) > size(&a) { b } else { a });
        let middle = largest.map_or(place.origin, |shape| shape.enclosing_sphere().centre);
        let aim = Place { origin: middle.with_z(place.origin.z), ..place };

        core.perform(&spawn(walker)).context("a probe walks a human")?;
        let body = core.space.owner(walker.into()).context("a probe walks a human")?.body();
        let radius = body.foot.radius;
        let mut surveyor =
            Surveyor { world, core, walker, radius, aim, outline: outlines.concat() };
        let headings = (sides::compass().zip(HEADINGS))
            .map(|(outward, name)| (Approach::Heading(name), surveyor.line_along(outward)));
        let mut walks: Vec<_> = headings.collect();
        for (cell, border, inward) in surveyor.neighbours(owner.key)? {
            walks.push((Approach::Cell(cell), surveyor.line_out_of(cell, border, inward)));
        }
        let at_sides = (1..).zip(surveyor.lines_at_sides(owner, &body));
        walks.extend(at_sides.map(|(number, line)| (Approach::Side(number), Some(line))));
        Ok(Self { walker, body, owner: owner.clone(), aim, shapes, walks })
    }

    pub fn lines(&self) -> impl Iterator<Item = (Approach, WalkLine)> {
        self.walks.iter().filter_map(|&(approach, line)| Some((approach, line?)))
    }

    /// Whether a walker would come within his own radius of another owner before he is at the point
    /// that he aims at.
    pub fn is_hindered_by(&self, other: &Owner) -> bool {
        self.lines().any(|(_, WalkLine { start, direction, to_aim, .. })| {
            let start = Place { origin: start.origin + Vec3::Z * DROP, ..start };
            let end = Place { origin: start.origin + direction * to_aim, ..start };
            other.is_in_path(&self.body, [start, end], 2.0)
        })
    }

    /// The walker's spawn, then for each walk a mark, a position and its steps.
    pub fn events(&self) -> Vec<Event> {
        let mut events = vec![spawn(self.walker)];
        for (approach, line @ WalkLine { start, .. }) in self.lines() {
            let above = Place { origin: start.origin + Vec3::Z * DROP, ..start };
            let step =
                |target| Event::from(Move { derived: true, ..Move::new(self.walker, target) });
            events.extend([
                Event::Mark(format!("Probe from {approach}")),
                Position::new(self.walker, above).into(),
                step(start.origin - Vec3::Z * DROP),
            ]);
            events.extend(line.goals().map(|goal| step(goal.origin)));
        }
        events
    }
}

fn spawn(walker: ObjectId) -> Event {
    let name = Some("Probe".to_owned());
    Spawn { name, traits: Traits::CREATURE, ..Spawn::new(walker, ModelId::HUMAN, None) }.into()
}

impl Surveyor<'_, '_> {
    /// How far the owner reaches from the aim in a direction, and then the walker's radius.
    fn clearance(&self, direction: Vec3) -> f32 {
        let reaches = self
            .outline
            .iter()
            .map(|ball| (ball.centre - self.aim.origin).dot(direction) + ball.radius);
        reaches.fold(0.0, f32::max) + self.radius
    }

    fn line_along(&mut self, outward: Vec3) -> Option<WalkLine> {
        RUN_UPS.into_iter().find_map(|run_up| {
            let point = self.aim.origin + outward * (self.clearance(outward) + run_up);
            let start = self.stand(self.aim.cell, point)?;
            let shifted = self.in_aim_frame(start) - point;
            self.line_from(start).filter(|_| shifted.with_z(0.0).length() <= MOST_SHIFT)
        })
    }

    fn line_out_of(&mut self, cell: CellId, border: Vec3, inward: Vec3) -> Option<WalkLine> {
        INSETS.into_iter().find_map(|inset| {
            let inside = Place { origin: border + inward * inset, ..self.aim };
            let start = self.stand(cell, inside.in_frame_of(cell.landblock()))?;
            self.line_from(start).filter(|line| start.cell == cell && line.to_aim < NEARBY)
        })
    }

    /// Short walks straight at the sides, which the walks at its middle leave untried. Each is as far
    /// from the others as it can be, and those from a new cell come first.
    fn lines_at_sides(&mut self, owner: &Owner, body: &Body) -> Vec<WalkLine> {
        let sides: Vec<_> = owner.posed_shapes().flat_map(|shape| sides::of(&shape)).collect();
        let tried = sides.iter().step_by(sides.len().div_ceil(MOST_TRIES).max(1));
        let mut lines: Vec<_> = tried.filter_map(|side| self.line_at(side, owner, body)).collect();
        let (mut aims, mut cells, mut chosen) =
            (vec![self.aim.origin], vec![self.aim.cell], Vec::new());
        while chosen.len() < MOST_SIDES {
            let worth = |line: &WalkLine| {
                let distances = aims.iter().map(|&aim| (aim - line.aim).truncate().length());
                let nearest = distances.fold(f32::INFINITY, f32::min);
                (
                    nearest >= BETWEEN_SIDES / 2.0 && !cells.contains(&line.start.cell),
                    nearest.to_bits(),
                )
            };
            lines.retain(|line| worth(line) >= (false, BETWEEN_SIDES.to_bits()));
            let Some(&line) = lines.iter().max_by_key(|line| worth(line)) else { break };
            aims.push(line.aim);
            cells.push(line.start.cell);
            chosen.push(line);
        }
        chosen
    }

    /// `None` if a walker has no room there, or would go over or under it.
    fn line_at(&mut self, side: &Side, owner: &Owner, body: &Body) -> Option<WalkLine> {
        let Side { point: aim, outward } = *side;
        RUN_UPS.into_iter().find_map(|run_up| {
            let point = aim + outward * (self.radius + run_up);
            let start = self.stand(self.aim.cell, point.with_z(point.z.max(self.aim.origin.z)))?;
            let toward = (aim - self.in_aim_frame(start)).with_z(0.0);
            let (direction, to_aim) = (unit(toward)?, toward.length());
            let end = Place { origin: start.origin + direction * (to_aim + self.radius), ..start };
            let is_sound = (self.in_aim_frame(start) - point).truncate().length() <= MOST_SHIFT
                && !is_crossed(owner, body, [start; 3])
                && is_crossed(owner, body, [start, end, end]);
            let length = to_aim + self.radius + RUN_OUT;
            is_sound.then_some(WalkLine { start, direction, aim, to_aim, length })
        })
    }

    fn line_from(&self, start: Place) -> Option<WalkLine> {
        let toward = (self.aim.origin - self.in_aim_frame(start)).with_z(0.0);
        let (direction, to_aim) = (unit(toward)?, toward.length());
        Some(WalkLine {
            start,
            direction,
            aim: self.aim.origin,
            to_aim,
            length: to_aim + self.clearance(direction) + RUN_OUT,
        })
    }

    fn in_aim_frame(&self, place: Place) -> Vec3 {
        place.in_frame_of(self.aim.cell.landblock())
    }

    /// A place on the ground at or near a point: on its own level, a stair lower, or the terrain.
    fn stand(&mut self, cell: CellId, point: Vec3) -> Option<Place> {
        let heights = [Some(point.z + DROP), Some(point.z - 1.2), self.terrain_height(cell, point)];
        heights.into_iter().flatten().find_map(|z| {
            let place = self
                .core
                .space
                .find_placement(self.walker, Place { cell, origin: point.with_z(z) })?;
            let above = Place { origin: place.origin + Vec3::Z * DROP, ..place };
            let from =
                Some(Start { place: above, rotation: None, footing: ContactState::default() });
            let drop = Move { from, ..Move::new(self.walker, place.origin - Vec3::Z * DROP) };
            self.core.space.resolve(&drop).ok()?.contact.map(|_| place)
        })
    }

    fn terrain_height(&self, cell: CellId, point: Vec3) -> Option<f32> {
        let (under, point) =
            land::look_up(cell.landblock(), point).filter(|_| !cell.is_indoor())?;
        let block = self.world.landblock(under.landblock()).ok()??;
        block
            .terrain
            .under(under, point)
            .map(|ground| point.z - ground.distance(point) / ground.normal.z)
    }

    /// The cells that border on the owner's own or on one that lists it, nearest first. Each comes
    /// with its nearest point on that border, in the aim's frame, and the way into it from there.
    fn neighbours(&self, owner: OwnerKey) -> Result<Vec<(CellId, Vec3, Vec3)>> {
        let cells: BTreeSet<_> = self.core.space.cells(owner).chain([self.aim.cell]).collect();
        let mut found = Vec::new();
        for cell in cells {
            if cell.is_indoor() {
                found.extend(self.beyond_portals(cell)?);
                continue;
            }
            let (column, row) = cell.grid();
            let sides = [(0, 1), (1, 0), (0, -1), (-1, 0)].into_iter();
            for next in sides.filter_map(|(dx, dy)| CellId::from_grid(column + dx, row + dy)) {
                let low = self.in_aim_frame(Place { cell: next, origin: land::corner(next) });
                let nearest =
                    self.aim.origin.clamp(low, low + land::CELL_SIDE).with_z(self.aim.origin.z);
                found.extend(unit(nearest - self.aim.origin).map(|inward| (next, nearest, inward)));
            }
        }
        let distance = |border: Vec3| border.distance(self.aim.origin);
        found.sort_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
        let mut seen = BTreeSet::new();
        found.retain(|neighbour| seen.insert(neighbour.0));
        found.truncate(MOST_NEIGHBOURS);
        Ok(found)
    }

    /// The foot of each upright portal of a room. Nobody walks in through a hatch.
    fn beyond_portals(&self, cell: CellId) -> Result<Vec<(CellId, Vec3, Vec3)>> {
        let block = self.world.landblock(cell.landblock())?;
        let Some(room) = block.as_ref().and_then(|block| block.env_cell(cell)) else {
            return Ok(Vec::new());
        };
        let faces: Vec<_> = room.faces().collect();
        let beyond = room.portals.iter().filter_map(|portal| {
            let outward = room.frame.rotate(portal.outward.normal);
            let inward = unit(outward.with_z(0.0)).filter(|_| outward.z.abs() < 0.7)?;
            let opening = Aabb::around(
                faces.get(portal.face)?.iter().map(|&corner| room.frame.to_outer(corner)),
            );
            let foot = opening.enclosing_sphere().centre.with_z(opening.min.z);
            let next = portal
                .leads_to
                .or_else(|| Some(land::look_up(cell.landblock(), foot + inward)?.0))?;
            Some((next, self.in_aim_frame(Place { cell, origin: foot }), inward))
        });
        Ok(beyond.collect())
    }
}
