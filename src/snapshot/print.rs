//! A record as text.

use std::fmt::{self, Display, Formatter};

use super::{History, MoveLine, MoveSummary, OwnCount, Record, VERSION, What};
use crate::event::Content;
use crate::geometry::{Rotation, Vec3};
use crate::id::ModelId;
use crate::observation::{Reports, Shape};
use crate::text::{Number, Point, quoted};

impl Display for Record {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "floodmark snapshot {VERSION}")?;
        writeln!(f, "reports {}", (self.reports & Reports::ASPECTS).names().join(" "))?;
        writeln!(f, "owners {}", (self.reports & Reports::OWNERS).names().join(" "))?;
        for (owner, history) in &self.owners {
            write!(f, "\n{owner}{history}")?;
        }
        writeln!(f, "\ncontent")?;
        for (content, hash) in &self.content {
            writeln!(f, "  {content}  {hash:016x}")?;
        }
        writeln!(f, "end")
    }
}

impl Display for History {
    /// The rest of the owner's first line, and the lines below it.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(name) = &self.name {
            write!(f, " {}", quoted(name))?;
        }
        if let Some(model) = self.model {
            write!(f, " {} {model}", model.kind())?;
        }
        writeln!(f)?;

        let mut model = self.model;
        for change in &self.changes {
            write!(f, "  {}  ", change.when.count.unwrap_or_default())?;
            match &change.what {
                What::Missing(missing) => write!(f, "missing {missing}")?,
                What::Gone => f.write_str("gone")?,
                What::Shapes { model: now, shapes } => {
                    let other_model = (model.replace(*now) != Some(*now)).then_some(*now);
                    write_shapes(f, other_model, shapes)?;
                }
                What::Cells { cells, .. } if cells.is_empty() => f.write_str("cells   none")?,
                What::Cells { cells, .. } => {
                    f.write_str("cells  ")?;
                    cells.iter().try_for_each(|cell| write!(f, " {cell}"))?;
                }
            }
            writeln!(f)?;
        }
        self.moves
            .iter()
            .try_for_each(|line| writeln!(f, "  {}  {line}", line.when.count.unwrap_or_default()))
    }
}

fn write_shapes(f: &mut Formatter, other_model: Option<ModelId>, shapes: &[Shape]) -> fmt::Result {
    f.write_str("shapes  ")?;
    if let Some(model) = other_model {
        write!(f, "of {model}  ")?;
    }
    let Some((first, rest)) = shapes.split_first() else { return f.write_str("none") };
    ShapeText(first).fmt(f)?;
    rest.iter().try_for_each(|shape| write!(f, "\n          and {}", ShapeText(shape)))
}

impl Display for OwnCount {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "#{}{}", self.events, if self.by_load { "+" } else { "" })
    }
}

impl Display for MoveLine {
    /// The line after its count.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.what {
            MoveSummary::Touches(object) => write!(f, "touches {object}")?,
            MoveSummary::Steps { first, last, digest } => {
                write!(f, "steps   {first} to {last} digest {digest:016x}")?;
            }
        }
        write!(f, " ends {} {}", self.place.cell, Point(self.place.origin))?;
        f.write_str(if self.derived { " derived" } else { "" })
    }
}

impl Display for Content {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Model(id) => write!(f, "{} {id}", id.kind()),
            Self::MotionTable(id) => write!(f, "motion-table {id}"),
            Self::Landblock(id) => write!(f, "landblock {id}"),
        }
    }
}

/// A shape as snapshots and reports spell it, with every field that is not at its default.
pub struct ShapeText<'a>(pub &'a Shape);

impl Display for ShapeText<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self.0 {
            Shape::Sphere(sphere) => {
                write!(f, "sphere at {} r {}", Point(sphere.centre), Number(sphere.radius))
            }
            Shape::Cylinder(cylinder) => {
                let (radius, height) = (Number(cylinder.radius), Number(cylinder.height));
                write!(f, "cylinder at {} r {radius} h {height}", Point(cylinder.base))
            }
            Shape::Bsp(bsp) => {
                let radius = Number(bsp.bounds.radius);
                write!(f, "bsp {} at {} r {radius}", bsp.model, Point(bsp.origin))?;
                if bsp.bounds.centre != Vec3::ZERO {
                    write!(f, " centre {}", Point(bsp.bounds.centre))?;
                }
                if bsp.rotation != Rotation::IDENTITY {
                    let [w, x, y, z] = bsp.rotation.to_array().map(Number);
                    write!(f, " rotation ({w}, {x}, {y}, {z})")?;
                }
                if bsp.scale != 1.0 {
                    write!(f, " scale {}", Number(bsp.scale))?;
                }
                Ok(())
            }
        }
    }
}
