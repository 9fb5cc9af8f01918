//! Splitting a corpus between machines.

use std::str::FromStr;

use anyhow::{Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::captures::Capture;
use crate::support::text::counted;

/// Part `index` of `count`, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = text
            .split_once('/')
            .and_then(parse)
            .filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("give K/N with K from 1 to N, such as 2/4")
    }
}

impl Shard {
    pub fn is_one_of_several(self) -> bool {
        self.count > 1
    }

    /// Its share of the traces. A trace's shard depends on its name alone, so adding one moves no
    /// other.
    ///
    /// # Errors
    /// If that is none of them.
    pub fn select(self, mut traces: Vec<Capture>) -> Result<Vec<Capture>> {
        let (Self { index, count }, all) = (self, counted(traces.len() as u64, "trace"));
        traces.retain(|trace| xxh3_64(trace.name.as_bytes()) % count == index - 1);
        ensure!(
            !traces.is_empty(),
            "nothing compared: shard {index}/{count} holds none of the {all}; use fewer shards"
        );
        Ok(traces)
    }
}
