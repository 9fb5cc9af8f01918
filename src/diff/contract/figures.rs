//! The figures that a contract expects of a sweep. Each is named by its path in the sweep's JSON.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use floodmark_physics::id::ModelId;
use serde_json::Value as Json;
use toml::{Table, Value as Toml};

use super::Breach;
use crate::support::text::{listed, printable};

/// Lengths are shown to the millimetre, and what is shown can be expected.
const HALF_A_MILLIMETRE: f64 = 0.0005;

#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    pub table: &'static str,
    /// From the table on, with dots between its keys.
    path: String,
    expected: Expected,
}

#[derive(Debug, Clone, PartialEq)]
enum Expected {
    Exactly(f64),
    Within {
        min: Option<f64>,
        max: Option<f64>,
    },
    /// Ascending.
    Models(Vec<ModelId>),
}

fn number(value: &Toml) -> Option<f64> {
    let number = value.as_float().or(value.as_integer().map(|integer| integer as f64));
    number.filter(|number| number.is_finite())
}

fn models(values: &[Toml]) -> Option<Expected> {
    let ids = values.iter().map(|value| value.clone().try_into().ok());
    let mut ids: Vec<ModelId> = ids.collect::<Option<_>>()?;
    ids.sort_unstable();
    Some(Expected::Models(ids))
}

impl Expected {
    fn read(value: &Toml) -> Option<Self> {
        match value {
            Toml::String(_) => models(std::slice::from_ref(value)),
            Toml::Array(values) => models(values),
            Toml::Table(bounds) => {
                let bound = |key| bounds.get(key).and_then(number);
                let (min, max) = (bound("min"), bound("max"));
                let is_sound = min.iter().chain(&max).count() == bounds.len().max(1)
                    && min.zip(max).is_none_or(|(min, max)| min <= max);
                is_sound.then_some(Self::Within { min, max })
            }
            _ => number(value).map(Self::Exactly),
        }
    }
}

impl Figure {
    /// Adds those of a table, which is at `path`, and of the tables in it.
    pub(super) fn read(
        table: &'static str,
        path: &str,
        entries: &Table,
        figures: &mut Vec<Self>,
    ) -> Result<()> {
        for (key, value) in entries {
            let path = format!("{path}.{}", printable(&key.replace('-', "_")));
            let is_bound = |key: &String| key == "min" || key == "max";
            match value {
                Toml::Table(inner) if !inner.is_empty() && !inner.keys().any(is_bound) => {
                    Self::read(table, &path, inner, figures)?;
                }
                _ => {
                    let expected = Expected::read(value).with_context(|| {
                        format!(
                            "`{path}` must be a number, bounds such as {{ min = 1, max = 20 }}, an \
                             id or a list of ids"
                        )
                    })?;
                    figures.push(Self { table, path, expected });
                }
            }
        }
        Ok(())
    }

    fn find<'a>(&self, known: &'a BTreeMap<String, &Json>) -> Result<&'a Json> {
        let path = &self.path;
        known.get(path).copied().with_context(|| {
            let (table, key) = path.split_once('.').unwrap_or_default();
            let split = || known.keys().filter_map(|known| known.split_once('.'));
            let own: Vec<_> = split().filter(|one| one.0 == table).map(|one| one.1).collect();
            match split().find(|one| one.1 == key) {
                Some((table, _)) => format!("there is no figure `{path}`; put it under [{table}]"),
                None => format!("there is no figure `{path}`; [{table}] has {}", listed(&own, 99)),
            }
        })
    }

    /// How the figure departs from what is expected, if it does.
    fn departure(&self, found: &Json) -> Result<Option<String>> {
        let path = &self.path;
        let spelled = |ids: &[ModelId]| match ids {
            [] => "none".to_owned(),
            _ => listed(&Vec::from_iter(ids.iter().map(ModelId::to_string)), 10),
        };
        let ids = || -> Option<Vec<ModelId>> {
            let all = found.as_array().map_or(std::slice::from_ref(found), Vec::as_slice);
            all.iter().filter(|one| !one.is_null()).map(|id| id.as_str()?.parse().ok()).collect()
        };
        let of_ids = |wanted: &[ModelId]| {
            let ids = ids().with_context(|| format!("`{path}` is a number, not an id"))?;
            Ok((ids != wanted).then(|| format!("{}, not {}", spelled(&ids), spelled(wanted))))
        };
        match (&self.expected, found.as_f64()) {
            (Expected::Models(wanted), _) => of_ids(wanted),
            (&Expected::Exactly(wanted), Some(number)) => {
                let is_same = (number - wanted).abs() <= HALF_A_MILLIMETRE + f64::EPSILON * number;
                Ok((!is_same).then(|| format!("{number}, not {wanted}")))
            }
            (&Expected::Within { min, max }, Some(number)) => {
                let low = min.filter(|&min| number < min).map(|min| format!("less than {min}"));
                let high = max.filter(|&max| number > max).map(|max| format!("more than {max}"));
                Ok(low.or(high).map(|bound| format!("{number}, {bound}")))
            }
            // TOML reads an id without quotes as a number.
            (&Expected::Exactly(id), None)
                if found.is_string() && ModelId(id as u32).0 >> 24 > 0 =>
            {
                of_ids(&[ModelId(id as u32)])
            }
            _ => {
                ensure!(!found.is_null(), "`{path}` has no value for the models that were swept");
                bail!("`{path}` names models, and is no number; give an id or a list of ids")
            }
        }
    }
}

/// Every figure in a sweep's JSON, by its path.
fn flatten<'a>(path: &str, value: &'a Json, figures: &mut BTreeMap<String, &'a Json>) {
    match value.as_object() {
        Some(fields) => fields.iter().for_each(|(key, value)| {
            flatten(format!("{path}.{key}").trim_start_matches('.'), value, figures);
        }),
        None => drop(figures.insert(path.to_owned(), value)),
    }
}

/// `found` has a field for each table.
pub(super) fn breaches(expected: &[Figure], found: &Json) -> Result<Vec<Breach>> {
    let (mut known, mut breaches) = (BTreeMap::new(), Vec::new());
    flatten("", found, &mut known);
    for figure in expected {
        let key = &figure.path[figure.table.len() + 1..];
        let departure = figure.departure(figure.find(&known)?)?;
        breaches.extend(
            departure.map(|how| Breach::of_no_owner(figure.table, None, format!("{key} is {how}"))),
        );
    }
    Ok(breaches)
}
