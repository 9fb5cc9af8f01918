//! Stand-ins for the names of players' characters.
//!
//! A player's stand-in comes from his id. The names that servers build from a character's are told
//! by their form, since that character may come later in the recording, or never.

use std::ops::RangeInclusive;

use floodmark_physics::event::{Event, Spawn, Traits};
use rustc_hash::FxHashSet;

use super::{Item, Sink};

const PLAYER_IDS: RangeInclusive<u32> = 0x5000_0000..=0x5FFF_FFFF;
/// The fixtures of a landblock, which the world's makers named.
pub(super) const FIXTURE_IDS: RangeInclusive<u32> = 0x7000_0000..=0x7FFF_FFFF;
/// What comes before the name of the dead.
const REMAINS: [&str; 2] = ["Corpse of ", "Treasure of "];
/// Far above what the game allows. It bounds the search through a long name.
const LONGEST_NAME_BYTES: usize = 64;
const SOMEONE: &str = "Someone";

/// Passes items on to `sink`, with stand-ins unless the names are to be kept.
pub(super) fn hidden<T>(keep: bool, sink: &mut Sink, read: impl FnOnce(&mut Sink) -> T) -> T {
    if keep {
        return read(sink);
    }
    let mut players = Players::default();
    read(&mut |mut item| {
        if let Item::Event(entry) = &mut item {
            match &mut entry.event {
                Event::Spawn(spawn) => players.hide_in(spawn),
                Event::Mark(name) => players.hide_among_words(name),
                _ => {}
            }
        }
        sink(item)
    })
}

/// The names of those seen so far.
#[derive(Default)]
struct Players(FxHashSet<String>);

impl Players {
    fn hide_in(&mut self, spawn: &mut Spawn) {
        let Some(name) = &mut spawn.name else { return };
        if spawn.traits.contains(Traits::PLAYER) || PLAYER_IDS.contains(&spawn.id.0) {
            // The plus marks an administrator, and is not always there.
            self.0.insert(name.trim_start_matches('+').to_owned());
            *name = format!("Player {:08X}", spawn.id.0);
        } else if let Some(start) = REMAINS.iter().find(|start| name.starts_with(**start)) {
            *name = format!("{start}{SOMEONE}");
        } else {
            // A pet or a house. The last is taken, since a character's name may hold one too.
            let mut apostrophes = name.rmatch_indices('\'').map(|(at, _)| at);
            if let Some(end) = apostrophes.find(|&at| name[at..].starts_with("'s ")) {
                name.replace_range(..end, SOMEONE);
            }
            // A whole name that is also a player's is a coincidence: he may be called Door.
            if !FIXTURE_IDS.contains(&spawn.id.0)
                && name.contains(is_between_words)
                && !self.0.contains(name)
            {
                self.hide_among_words(name);
            }
        }
    }

    /// For the forms that a server may have of its own.
    fn hide_among_words(&self, text: &mut String) {
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            at += match self.at_start_of(&text[at..]) {
                Some(length) => {
                    text.replace_range(at..at + length, SOMEONE);
                    SOMEONE.len()
                }
                None if is_between_words(first) => first.len_utf8(),
                None => text[at..].find(is_between_words).unwrap_or(text.len() - at),
            };
        }
    }

    /// The length of the longest name that the text starts with, in whole words.
    fn at_start_of(&self, text: &str) -> Option<usize> {
        let near = text.char_indices().chain([(text.len(), ' ')]);
        let near = near.take_while(|&(at, _)| at <= LONGEST_NAME_BYTES);
        let ends = near.filter(|&(at, next)| at > 0 && is_between_words(next));
        ends.map(|(at, _)| at).filter(|&end| self.0.contains(&text[..end])).last()
    }
}

fn is_between_words(character: char) -> bool {
    !character.is_alphanumeric()
}
