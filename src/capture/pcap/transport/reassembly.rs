//! Fragments to messages, in bounded memory.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::ensure;
use rustc_hash::FxHashMap;

use crate::capture::limits::MAX_PENDING_FRAGMENT_BYTES;
use crate::capture::pcap::damage::{Damage, Harm};
use crate::capture::pcap::packet::Fragment;
use crate::capture::pcap::{MICROS_PER_SECOND, PacketMoment};

/// About what a stored fragment costs beyond its data, so that empty ones count too.
const OVERHEAD_BYTES: usize = 256;
/// When room runs out, a message that has waited this long is taken to be lost.
const PATIENCE: i64 = 60 * MICROS_PER_SECOND;

#[derive(Default)]
pub(super) struct Reassembly {
    /// By flow and whole 64-bit message id.
    pending: FxHashMap<(u64, u64), Partial>,
    bytes: usize,
}

struct Partial {
    count: u16,
    pieces: BTreeMap<u16, Box<[u8]>>,
    bytes: usize,
    began: PacketMoment,
}

impl Reassembly {
    /// The message, if this fragment completes it.
    #[inline]
    pub(super) fn add<'a>(
        &mut self,
        flow: u64,
        fragment: Fragment<'a>,
        moment: PacketMoment,
        damage: &mut Damage,
    ) -> anyhow::Result<Option<Cow<'a, [u8]>>> {
        let key = (flow, fragment.message);
        let count = self.pending.get(&key).map_or(fragment.count, |partial| partial.count);
        if fragment.index >= count || fragment.count != count {
            damage.count(Harm::Fragment, moment);
            return Ok(None);
        }
        if count == 1 {
            return Ok(Some(Cow::Borrowed(fragment.data)));
        }
        let whole = self.store(key, fragment, moment);
        self.make_room(moment, damage)?;
        Ok(whole.map(Cow::Owned))
    }

    fn store(
        &mut self,
        key: (u64, u64),
        fragment: Fragment,
        began: PacketMoment,
    ) -> Option<Vec<u8>> {
        let Fragment { count, index, data, .. } = fragment;
        let new = || Partial { count, pieces: BTreeMap::new(), bytes: 0, began };
        let partial = self.pending.entry(key).or_insert_with(new);
        partial.pieces.entry(index).or_insert_with(|| {
            partial.bytes += data.len() + OVERHEAD_BYTES;
            self.bytes += data.len() + OVERHEAD_BYTES;
            data.into()
        });
        if partial.pieces.len() < usize::from(count) {
            return None;
        }
        let finished = self.pending.remove(&key)?;
        self.bytes -= finished.bytes;
        Some(finished.pieces.into_values().collect::<Vec<_>>().concat())
    }

    fn make_room(&mut self, now: PacketMoment, damage: &mut Damage) -> anyhow::Result<()> {
        if self.bytes > MAX_PENDING_FRAGMENT_BYTES {
            self.give_up(damage, |began| (now.micros - began.micros).abs() > PATIENCE);
            // Freeing only a little would bring us back here at once.
            ensure!(
                self.bytes <= MAX_PENDING_FRAGMENT_BYTES / 2,
                "{}: pending fragments of unfinished messages are over the limit of {} MiB; the \
                 capture has lost too many packets, so record it again",
                now.location(),
                MAX_PENDING_FRAGMENT_BYTES >> 20
            );
        }
        Ok(())
    }

    /// Counts and forgets the unfinished messages that `is_lost` picks by when they began.
    pub(super) fn give_up(&mut self, damage: &mut Damage, is_lost: impl Fn(PacketMoment) -> bool) {
        for (_, partial) in self.pending.extract_if(|_, partial| is_lost(partial.began)) {
            self.bytes -= partial.bytes;
            damage.count(Harm::Unfinished, partial.began);
        }
    }
}
