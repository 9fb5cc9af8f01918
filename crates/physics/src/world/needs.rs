//! The records behind a piece of content: all that any rule set could read for it.
//!
//! Snapshots hash them and packs hold them, so that a pack passes the same checks as its world.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::{Setup, World};
use crate::dat::{RecordId, Result};
use crate::event::Content;
use crate::id::ModelId;

#[doc(hidden)]
impl World {
    /// The records that are read for `content`, those that turn out not to exist included.
    pub fn records(&self, content: Content) -> Result<BTreeSet<RecordId>> {
        let mut records = BTreeSet::new();
        match content {
            Content::Model(id) => self.add_model(id, self.model(id)?.as_deref(), &mut records)?,
            Content::MotionTable(id) => records.extend(self.look_up_motion(id)?.sources.iter()),
            Content::Animation(id) => drop(records.insert(RecordId::portal(id.0))),
            Content::Landblock(id) => {
                records.insert(RecordId::cell(id.terrain_record()));
                if let Some(block) = self.landblock(id)? {
                    records.extend(&block.sources);
                    for (id, model) in &block.models {
                        self.add_model(*id, model.as_deref(), &mut records)?;
                    }
                }
            }
        }
        Ok(records)
    }

    /// A hash of the ids and inflated bytes of [`Self::records`]. How they are stored is not in it.
    pub fn hash(&self, content: Content) -> Result<u64> {
        self.hashes.get(content, || {
            let mut hasher = Xxh3Default::new();
            for record in self.records(content)? {
                let hash = || Ok(xxh3_64(&self.archive.read(record)?.unwrap_or_default()));
                hasher.update(&[record.file as u8]);
                hasher.update(&record.id.to_le_bytes());
                hasher.update(&self.record_hashes.get(record, hash)?.to_le_bytes());
            }
            Ok(hasher.digest())
        })
    }

    fn add_model(
        &self,
        id: ModelId,
        model: Option<&Setup>,
        records: &mut BTreeSet<RecordId>,
    ) -> Result<()> {
        records.insert(RecordId::portal(id.0));
        let Some(model) = model else { return Ok(()) };
        records.extend(&model.sources);
        records.extend(model.parts.iter().flatten().flat_map(|part| &part.sources));
        if let Some(table) = model.default_motion_table {
            records.extend(self.look_up_motion(table)?.sources.iter());
        }
        Ok(())
    }
}
