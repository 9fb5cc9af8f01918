//! Reads a contract's `models`.

use std::fmt;

use floodmark_physics::world::Models;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess};

pub(super) fn class_or_ids<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Models, D::Error> {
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
