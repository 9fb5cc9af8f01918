//! Frames of an animation in a snapshot. Each says only which BSP shapes have moved since the
//! last, and a run of them shares a line, so that a door's whole swing takes one.

use std::fmt::{self, Formatter};

use anyhow::{Context, Result};
use floodmark_physics::results::{BspShape, Shape};

use super::words::Words;
use crate::observation::Inventory;
use crate::support::text::{Point, Quaternion};

/// How many frames share a line at most.
pub const FRAMES_IN_A_LINE: usize = 64;

/// Whether two inventories differ, and only in where their BSP shapes stand.
pub fn is_another_pose(old: &Inventory, new: &Inventory) -> bool {
    let is_same_shape = |(old, new): (&Shape, &Shape)| match (*old, *new) {
        (Shape::Bsp(old), Shape::Bsp(new)) => {
            BspShape { origin: new.origin, rotation: new.rotation, ..old } == new
        }
        _ => old == new,
    };
    (old.model, old.shapes.len()) == (new.model, new.shapes.len())
        && old.shapes != new.shapes
        && old.shapes.iter().zip(&new.shapes).all(is_same_shape)
}

pub fn write(f: &mut Formatter, old: &Inventory, new: &Inventory) -> fmt::Result {
    for (index, pair) in old.shapes.iter().zip(&new.shapes).enumerate() {
        let (Shape::Bsp(old), Shape::Bsp(new)) = pair else { continue };
        if old != new {
            write!(f, " shape {index}")?;
        }
        if old.origin != new.origin {
            write!(f, " at {}", Point(new.origin))?;
        }
        if old.rotation != new.rotation {
            write!(f, " rotation {}", Quaternion(new.rotation))?;
        }
    }
    Ok(())
}

/// Reads one frame, and moves the shapes that it names.
pub fn read(words: &mut Words, shapes: &mut [Shape]) -> Result<()> {
    loop {
        words.expect("shape")?;
        let index: usize = words.value("a shape's number")?;
        let bsp = shapes.get_mut(index).and_then(|shape| match shape {
            Shape::Bsp(bsp) => Some(bsp),
            _ => None,
        });
        let bsp = bsp.with_context(|| format!("the owner has no BSP shape {index}"))?;
        bsp.origin = words.optional("at")?.unwrap_or(bsp.origin);
        bsp.rotation = words.optional("rotation")?.unwrap_or(bsp.rotation);
        if words.peek() != "shape" {
            return Ok(());
        }
    }
}
