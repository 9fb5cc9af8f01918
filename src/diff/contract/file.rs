//! A contract as its file spells it.

use std::fmt;

use floodmark_physics::world::Models;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess};

use super::{Clause, Contract, Owners, ShapeKind};
use crate::diff::Aspect;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Terms {
    min_moves: Option<u64>,
    skipped_primitives: Option<u64>,
    #[serde(default)]
    change: Vec<Change>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Change {
    #[serde(with = "OwnersWord")]
    owners: Owners,
    #[serde(deserialize_with = "class_or_ids")]
    models: Models,
    must: Vec<Aspect>,
    #[serde(default)]
    may: Vec<Aspect>,
    shapes_removed: Option<Vec<ShapeItem>>,
    #[serde(default)]
    never_empty: bool,
}

#[derive(Deserialize)]
#[serde(remote = "Owners", rename_all = "lowercase")]
enum OwnersWord {
    Live,
    Static,
    All,
}

#[derive(Deserialize)]
#[serde(remote = "ShapeKind", rename_all = "lowercase")]
enum ShapeWord {
    Bsp,
    Cylinder,
    Sphere,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct ShapeItem(#[serde(with = "ShapeWord")] ShapeKind);

fn class_or_ids<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Models, D::Error> {
    struct Visitor;

    impl<'de> de::Visitor<'de> for Visitor {
        type Value = Models;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a class such as \"primitive-and-bsp\", or a list of ids")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Models, E> {
            text.parse().map_err(E::custom)
        }

        fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Models, A::Error> {
            let ids = Vec::deserialize(de::value::SeqAccessDeserializer::new(items))?;
            Models::of_ids(ids).map_err(de::Error::custom)
        }
    }

    deserializer.deserialize_any(Visitor)
}

impl Terms {
    pub fn into_contract(self, name: String) -> Contract {
        let clause = |change: Change| Clause {
            owners: change.owners,
            models: change.models,
            must: change.must,
            may: change.may,
            shapes_removed: (change.shapes_removed)
                .map(|items| items.into_iter().map(|item| item.0).collect()),
            never_empty: change.never_empty,
        };
        Contract {
            name,
            min_moves: self.min_moves,
            skipped_primitives: self.skipped_primitives,
            clauses: self.change.into_iter().map(clause).collect(),
        }
    }
}
