//! `MotionTableManager`'s list of the commands whose links have not finished playing.

use std::collections::VecDeque;

use crate::id::Command;

#[derive(Debug, Clone, Default)]
pub struct Ledger {
    /// Oldest first, each with the number of clips that it waits for.
    entries: VecDeque<(Command, usize)>,
    /// Clips that have ended and are not yet set against an entry.
    done: usize,
}

impl Ledger {
    /// `remove_redundant_links`: notes a command, and gives the number of links to remove because
    /// it leads back to where an earlier one does. So On, Off, On within one swing is one opening.
    pub fn note(&mut self, command: Command, clips: usize) -> usize {
        if clips == 0 {
            self.note_finished(command);
            return 0;
        }
        let is_match = |&(other, waits): &(Command, usize)| {
            other == command && (waits > 0 || !command.is_substate())
        };
        let is_barrier = |&(other, waits): &(Command, usize)| {
            waits > 0 && other.is_substate() != command.is_substate()
        };
        let found = self.entries.iter().rposition(|entry| is_match(entry) || is_barrier(entry));
        self.entries.push_back((command, clips));
        let Some(index) = found.filter(|&index| is_match(&self.entries[index])) else { return 0 };
        let later = self.entries.split_off(index + 1);
        later.iter().for_each(|&(command, _)| self.note_finished(command));
        later.iter().map(|entry| entry.1).sum()
    }

    /// An entry that waits for nothing matters only as a style to be found, and only once in a
    /// row of such entries. Leaving out the rest keeps the list short when no tick settles it.
    fn note_finished(&mut self, command: Command) {
        let mut row = self.entries.iter().rev().take_while(|entry| entry.1 == 0);
        if !command.is_substate() && !row.any(|entry| entry.0 == command) {
            self.entries.push_back((command, 0));
        }
    }

    #[inline]
    pub fn settle(&mut self, clips_done: usize) {
        self.done += clips_done;
        while let Some((_, waits)) = self.entries.pop_front_if(|entry| entry.1 <= self.done) {
            self.done -= waits;
        }
        if self.entries.is_empty() {
            self.done = 0;
        }
    }
}
