//! The part of a world that some captures need, as one small file.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use floodmark_physics::dat::pack;
use floodmark_physics::event::Content;
use floodmark_physics::world::World;

use crate::support::text::counted;

/// `needs` has what replaying each capture gave.
///
/// # Errors
/// If any failed, since the pack would lack its part, or none needs anything.
pub fn of(world: &World, needs: &[Result<BTreeSet<Content>>]) -> Result<Vec<u8>> {
    let failed = needs.iter().filter(|one| one.is_err()).count() as u64;
    ensure!(failed == 0, "no pack was written, since {} failed", counted(failed, "capture"));
    let needs: BTreeSet<_> = needs.iter().flatten().flatten().collect();
    ensure!(!needs.is_empty(), "the captures need nothing from the world, so no pack was written");
    let mut records = BTreeSet::new();
    for &content in needs {
        records.extend(world.records(content)?);
    }
    Ok(pack::write(world.archive(), Some(&records))?)
}
