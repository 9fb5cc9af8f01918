//! A line that begins with `obs`, `at` and `id`, read in one pass.

use std::fmt;
use std::marker::PhantomData;

use floodmark_physics::id::OwnerKey;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// `at`, `id`, and the other fields as a `T`. `None` for any other line.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Option<(u64, OwnerKey, T)> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let line = reader.deserialize_map(Headed(PhantomData)).ok()?;
    reader.end().ok().map(|()| line)
}

struct Headed<T>(PhantomData<T>);

fn field<'a, V: Deserialize<'a>, A: MapAccess<'a>>(
    map: &mut A,
    name: &'static str,
) -> Result<V, A::Error> {
    match map.next_key::<&str>()? {
        Some(key) if key == name => map.next_value(),
        _ => Err(Error::missing_field(name)),
    }
}

impl<'a, T: Deserialize<'a>> Visitor<'a> for Headed<T> {
    type Value = (u64, OwnerKey, T);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an observation")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let IgnoredAny = field(&mut map, "obs")?;
        let (at, id) = (field(&mut map, "at")?, field(&mut map, "id")?);
        Ok((at, id, T::deserialize(MapAccessDeserializer::new(map))?))
    }
}
