//! Records to the immutable geometry that physics reads: built on demand, shared between threads.
//!
//! Nothing here knows of rules or live objects. A damaged record is an error; a reference that
//! leads nowhere is noted as a fault, and the rest is built without it.

mod cache;
mod class;
mod env_cell;
mod landblock;
mod motion;
mod needs;
mod portal_filter;
mod scenery;
mod setup;
mod terrain;
mod tree;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex};

use self::cache::Cache;
pub use self::class::{Class, Makeup, Models};
use self::env_cell::Structure;
pub use self::env_cell::{EnvCell, Portal};
pub use self::landblock::{Building, Entrance, Landblock, Static};
pub use self::motion::DefaultState;
pub use self::portal_filter::PortalFilter;
pub use self::setup::{FirstLevel, GfxObj, PartFrame, Setup};
pub use self::terrain::Terrain;
pub use self::tree::{BspTree, Face, Layout, NO_NODE, NodeId, Split};
use crate::dat::{self, Archive, DataError, RecordId, Result, StoredFrame};
use crate::event::Content;
use crate::geometry::Frame;
use crate::id::{AnimationId, LandblockId, ModelId, MotionTableId};

/// How many rooms and statics stay cached, about 50 MB. A sweep of the whole map would otherwise
/// keep all 730,000 rooms.
const CACHED_LANDBLOCK_ITEMS: usize = 100_000;

/// The game's content. Records are read as they are needed, and threads may share one.
pub struct World {
    archive: Archive,
    region: Cache<(), Option<Arc<dat::Region>>>,
    scenes: Cache<u32, Option<Arc<dat::Scene>>>,
    environments: Cache<u32, Option<Arc<[Arc<Structure>]>>>,
    /// By id, and by whether its degrade table was followed.
    gfx_objs: Cache<(ModelId, bool), Option<Arc<GfxObj>>>,
    models: Cache<ModelId, Option<Arc<Setup>>>,
    motions: Cache<MotionTableId, motion::Lookup>,
    animations: Cache<AnimationId, Option<Arc<dat::Animation>>>,
    landblocks: Cache<LandblockId, Option<Arc<Landblock>>>,
    hashes: Cache<Content, u64>,
    record_hashes: Cache<RecordId, u64>,
    faults: Mutex<BTreeSet<String>>,
}

impl World {
    #[doc(hidden)]
    pub fn new(archive: Archive) -> Self {
        Self {
            archive,
            region: Cache::unbounded(),
            scenes: Cache::unbounded(),
            environments: Cache::unbounded(),
            gfx_objs: Cache::unbounded(),
            models: Cache::unbounded(),
            motions: Cache::unbounded(),
            animations: Cache::unbounded(),
            landblocks: Cache::bounded(CACHED_LANDBLOCK_ITEMS, |landblock| {
                landblock
                    .as_ref()
                    .map_or(1, |block| 16 + block.env_cells().len() + block.statics.len())
            }),
            hashes: Cache::unbounded(),
            record_hashes: Cache::unbounded(),
            faults: Mutex::default(),
        }
    }

    /// Opens a folder with `client_portal.dat` and `client_cell_1.dat`, or a pack.
    ///
    /// # Errors
    /// If it is neither, or cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, DataError> {
        Archive::open(path.as_ref()).map(Self::new)
    }

    /// The embedded synthetic world.
    pub fn sample() -> Self {
        Self::new(Archive::sample())
    }

    #[doc(hidden)]
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// The references that have led nowhere so far, as sentences, sorted.
    pub fn faults(&self) -> Vec<String> {
        self.faults.lock().expect("no thread panics while noting a fault").iter().cloned().collect()
    }

    pub(crate) fn note_fault(&self, fault: String) {
        self.faults.lock().expect("no thread panics while noting a fault").insert(fault);
    }

    /// Passes on what a reference led to, noting a fault if that is nothing.
    fn followed<T>(&self, from: RecordId, to: RecordId, found: Option<T>) -> Option<T> {
        if found.is_none() {
            self.note_fault(format!("{from} names {to}, which the world lacks"));
        }
        found
    }

    fn region(&self) -> Result<Arc<dat::Region>> {
        let region =
            self.region.get((), || Ok(self.archive.get(dat::Region::ID)?.map(Arc::new)))?;
        let lacking = "the portal file has no Region record; use a complete client_portal.dat";
        region.ok_or_else(|| DataError::Unusable(lacking.into()))
    }
}

/// Refuses a record in which a number that physics uses is not finite.
fn ensure_finite(record: RecordId, numbers: impl IntoIterator<Item = f32>) -> Result<()> {
    if numbers.into_iter().all(f32::is_finite) { Ok(()) } else { Err(DataError::NotFinite(record)) }
}

fn numbers_of(frame: &StoredFrame) -> impl Iterator<Item = f32> + use<> {
    // Frames are normalised when they are combined, which a rotation of no length does not survive.
    let normalising = 1.0 / frame.rotation.dot(frame.rotation);
    frame.origin.to_array().into_iter().chain(frame.rotation.to_array()).chain([normalising])
}

fn checked_frame(record: RecordId, frame: &StoredFrame) -> Result<Frame> {
    ensure_finite(record, numbers_of(frame))?;
    Ok(Frame::new(frame.origin, frame.rotation))
}
