//! Values that are built once and shared between threads.

use std::hash::Hash;
use std::sync::RwLock;

use rustc_hash::FxHashMap;

use crate::dat::Result;

pub(super) struct Cache<K, V> {
    /// The values, and their total weight.
    held: RwLock<(FxHashMap<K, V>, usize)>,
    limit: usize,
    weigh: fn(&V) -> usize,
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub fn unbounded() -> Self {
        Self::bounded(0, |_| 0)
    }

    /// Starts afresh whenever its values weigh more than `limit`.
    pub fn bounded(limit: usize, weigh: fn(&V) -> usize) -> Self {
        Self { held: RwLock::default(), limit, weigh }
    }

    /// Builds outside the lock, so two threads may both build a value. They build the same one.
    pub fn get(&self, key: K, build: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(value) = self.held.read().expect("no build runs under the lock").0.get(&key) {
            return Ok(value.clone());
        }
        let value = build()?;
        let mut held = self.held.write().expect("no build runs under the lock");
        // Dropped after the lock is released.
        let _evicted = (held.1 > self.limit).then(|| std::mem::take(&mut *held));
        held.1 += (self.weigh)(&value);
        let value = held.0.entry(key).or_insert(value).clone();
        drop(held);
        Ok(value)
    }
}
