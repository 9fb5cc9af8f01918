//! The limits on a capture. They are far above real use.

pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The largest zstd window, as a power of two.
pub const MAX_WINDOW_LOG: u32 = 27;
/// How many times its own size a gzip or zip file may unpack to.
pub const MAX_EXPANSION: u64 = 200;
/// What any such file may unpack to, however small it is.
pub const FREE_EXPANSION_BYTES: u64 = 16 << 20;
pub const MAX_ZIP_ENTRIES: usize = 10_000;
pub const MAX_ZIP_DIRECTORY_BYTES: u64 = 8 << 20;
/// One record of a pcap file, or block of a pcapng file.
pub const MAX_RECORD_BYTES: usize = 16 << 20;
/// How much of a packet capture's end may be unreadable, zeros aside: one block of a disk.
pub const MAX_DAMAGED_END_BYTES: usize = 1 << 12;
pub const MAX_PENDING_FRAGMENT_BYTES: usize = 32 << 20;
pub const MAX_PARKED_MESSAGES: usize = 1 << 16;
/// They are all judged again each time that the object is built.
pub const MAX_PARKED_FOR_ONE_OBJECT: usize = 1 << 12;
/// The events of a packet capture that wait for the steps of a derived walk to go between them.
pub const MAX_HELD_EVENTS: usize = 1 << 16;
/// The objects that are due derived ticks at one time.
pub const MAX_TICKED_OBJECTS: usize = 1 << 12;
/// The doors that may have shut on a creature.
pub const MAX_WATCHED_DOORS: usize = 1 << 8;
/// Each direction counts as one.
pub const MAX_CONNECTIONS: usize = 1 << 16;
pub const MAX_CLIENTS: usize = 1 << 10;
/// The events, shapes and part swaps of a log of probes, which are all held in memory.
pub const MAX_PROBED_ITEMS: usize = 8_000_000;

#[derive(Debug, thiserror::Error)]
#[error(
    "the file unpacks to more than the limit of {MAX_EXPANSION} times its size; if you trust it, \
     unpack it yourself"
)]
pub(super) struct Bomb;

pub(super) fn check_expansion(packed: u64, unpacked: u64) -> Result<(), Bomb> {
    let allowed = packed.saturating_mul(MAX_EXPANSION).max(FREE_EXPANSION_BYTES);
    if unpacked <= allowed { Ok(()) } else { Err(Bomb) }
}
