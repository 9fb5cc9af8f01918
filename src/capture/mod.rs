//! Each kind of recording to one stream of events.
//!
//! Nothing here knows physics.

use std::fmt;

use crate::event::Event;
use crate::id::OwnerKey;
use crate::observation::{Fact, Reports};

/// What reading a capture gives, in order.
#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    /// Comes first, if at all.
    Header(Header),
    Event(Entry),
    /// A result that the capture itself holds. It belongs to the event before it.
    Recorded(OwnerKey, Fact),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Header {
    /// Loading is left to `load` and `unload` events.
    pub explicit_landblocks: bool,
    /// What the capture's own results cover, if it holds any.
    pub recorded: Option<Reports>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub event: Event,
    /// Seconds since the recording began.
    pub time: Option<f64>,
    /// The number that a prepared trace gives the event.
    pub at: Option<u64>,
    pub location: Location,
}

impl From<Event> for Item {
    /// An event that floodmark made itself.
    fn from(event: Event) -> Self {
        Self::Event(Entry { event, time: None, at: None, location: Location::Nowhere })
    }
}

/// Where in its file something was read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Line(u64),
    /// The packet's number from 1, and the offset of its record.
    Packet {
        number: u64,
        offset: u64,
    },
    Nowhere,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Packet { number, offset } => write!(f, "packet {number} at byte {offset}"),
            Self::Nowhere => f.write_str("a generated event"),
        }
    }
}

/// Takes a capture's items. An error stops the reading and is passed on as it is.
pub type Sink<'a> = dyn FnMut(Item) -> anyhow::Result<()> + 'a;

/// What reading found out about a capture, beyond its events. A verdict says it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notes {
    /// Updates for objects that the recording never made.
    pub passed_over: u64,
    /// The recording began after the login.
    pub mid_session: bool,
    /// Whole sentences for the user: damage, assumptions, the clients found.
    pub remarks: Vec<String>,
}
