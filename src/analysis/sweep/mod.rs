//! A whole world, with no capture: its census, the containment test, the audit of its statics, and
//! the blast radius between two builds.
//!
//! Work runs on the current rayon pool, and results never depend on its size. A damaged record
//! fails alone: it is listed among the errors, and the rest goes on.

pub mod blast;
pub mod census;
pub mod containment;
mod expected;
pub mod inspection;
pub mod list;
mod poses;
pub mod radius;
mod runs;
mod sizes;
pub mod statics;
mod tiles;

use std::sync::Arc;

use anyhow::{Context, Result};
use floodmark_physics::id::ModelId;
use floodmark_physics::world::{Models, Setup, World};
use rayon::prelude::*;

/// The models that a sweep covers.
pub struct Selection {
    /// Ascending.
    pub models: Vec<Arc<Setup>>,
    /// Why others could not be read.
    pub errors: Vec<String>,
}

impl Selection {
    /// Every Setup of a class, or the models named.
    ///
    /// # Errors
    /// If the world's Setups cannot be listed.
    pub fn new(world: &World, wanted: &Models) -> Result<Self> {
        let mut ids = match wanted {
            Models::Class(_) => world.setup_ids()?,
            Models::Ids(ids) => ids.clone(),
        };
        ids.sort_unstable();
        ids.dedup();
        let read = |&id: &ModelId| -> Result<_> {
            let model = world.model(id).with_context(|| format!("left out {} {id}", id.kind()))?;
            let model = model.with_context(|| format!("the world has no {} {id}", id.kind()))?;
            Ok(wanted.include(world, id, &[])?.then_some(model))
        };
        let mut selection = Self { models: Vec::new(), errors: Vec::new() };
        for result in ids.par_iter().map(read).collect::<Vec<_>>() {
            match result {
                Ok(model) => selection.models.extend(model),
                Err(error) => selection.errors.push(format!("{error:#}")),
            }
        }
        Ok(selection)
    }
}

/// The number that the shortest decimal of an `f32` spells: 0.1, not 0.10000000149.
fn decimal(number: f32) -> f64 {
    (number + 0.0).to_string().parse().expect("a float reads back")
}
