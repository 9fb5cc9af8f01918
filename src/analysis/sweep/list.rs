//! The Setups of one class.

use std::fmt::{self, Display, Formatter};

use anyhow::Result;
use floodmark_physics::id::ModelId;
use floodmark_physics::world::{Class, Models, World};
use serde_json::{Value, json};

use super::Selection;
use crate::diff::verdict::Verdict;

pub struct List {
    class: Class,
    setups: Vec<ModelId>,
    pub errors: Vec<String>,
}

impl List {
    /// # Errors
    /// As [`Selection::new`].
    pub fn of(world: &World, class: Class) -> Result<Self> {
        let Selection { models, errors } = Selection::new(world, &Models::Class(class))?;
        Ok(Self { class, setups: models.iter().map(|model| model.id).collect(), errors })
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::Clean.unjudged_if(!self.errors.is_empty())
    }

    pub fn json(&self) -> Value {
        json!({"class": self.class.name(), "setups": self.setups, "errors": self.errors})
    }
}

impl Display for List {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.setups.iter().try_for_each(|id| writeln!(f, "{id}"))
    }
}
