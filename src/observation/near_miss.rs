//! A writer may add fields of its own and leave out empty ones, so a misspelled field would pass
//! for both, and never be compared.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::de::IgnoredAny;

/// The fields of a line that the format does not know.
pub type OwnFields = BTreeMap<String, IgnoredAny>;

/// What engines add to these names: `sliding_normal`, `contactPlane`, `hit_objects`.
const ENDINGS: [&str; 4] = ["normal", "plane", "objects", "ids"];

/// What engines and snapshots call these fields.
const SYNONYMS: [(&str, &str); 5] = [
    ("normal", "collisionnormal"),
    ("collision", "collisionnormal"),
    ("collided", "hit"),
    ("collisions", "hit"),
    ("orientation", "rotation"),
];

/// `optional` has each field that may be left out, and whether the line has it.
///
/// # Errors
/// If one is left out, and a field of the writer's own has nearly its name.
pub fn refuse(own: &OwnFields, optional: &[(&str, bool)]) -> Result<()> {
    for name in own.keys() {
        let mut left_out = optional.iter().filter(|(_, is_given)| !is_given);
        if let Some((field, _)) = left_out.find(|(field, _)| is_near(name, field)) {
            bail!(
                "`{name:.40}` is not a field, and would never be compared; write `{field}`, or give \
                 your own field a name that is less like it"
            );
        }
    }
    Ok(())
}

fn is_near(name: &str, field: &str) -> bool {
    let [name, field] = [name, field].map(|word| word.to_lowercase().replace(['_', '-', ' '], ""));
    let slips = if field.len() < 8 { 1 } else { 2 };
    (name.len().abs_diff(field.len()) <= slips && strsim::osa_distance(&name, &field) <= slips)
        || name.strip_prefix(&field).is_some_and(|ending| ENDINGS.contains(&ending))
        || SYNONYMS.contains(&(&name, &field))
}
