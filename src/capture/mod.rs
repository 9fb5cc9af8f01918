//! Each kind of recording to one stream of events.
//!
//! Nothing here knows physics.

mod decode_thread;
mod input;
mod kind;
pub mod limits;
mod lines;
mod log;
mod names;
pub mod pcap;
mod resolve;
pub mod source;
pub mod trace;
mod zip;

use std::fmt;
use std::io::Read;
use std::net::SocketAddrV4;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, ensure};
use floodmark_physics::event::Event;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;

use self::kind::{Kind, TextKind};
use self::lines::Lines;
pub use self::log::is_log;
pub use self::source::Source;
use crate::observation::registrations::LoggedRegistrations;
use crate::observation::{Fact, Reports};

/// Reads a capture of any kind into `sink`. Errors say where in the file, but not which file.
pub fn read(source: &Source, options: &Options, sink: &mut Sink) -> anyhow::Result<Notes> {
    let mut notes = read_from(source.open()?, options, sink)?;
    notes.remarks.extend(source.rotation());
    Ok(notes)
}

/// Reads text that is known to be a client's log.
pub fn read_log(text: impl Read, options: &Options, sink: &mut Sink) -> anyhow::Result<Notes> {
    let mut lines = Lines::new(Box::new(text));
    lines.advance()?;
    log_lines(lines, options, sink)
}

fn log_lines(lines: Lines, options: &Options, sink: &mut Sink) -> anyhow::Result<Notes> {
    read_kind(Some(Private::Log), options, sink, |sink| {
        log::read(lines, options.world.as_deref(), sink)
    })
}

/// The text of a file that is saved as captures may be: compressed or not, in UTF-8 or UTF-16.
pub fn open_text(source: &Source) -> anyhow::Result<impl Read + use<>> {
    let (_, content) = input::open(source.open()?, None)?;
    Ok(crate::support::files::decoded(content))
}

/// As [`read`], from any stream of bytes.
pub fn read_from(
    bytes: impl Read + Send,
    options: &Options,
    sink: &mut Sink,
) -> anyhow::Result<Notes> {
    if options.own_thread {
        decode_thread::across_threads(|sink| decode(bytes, options, sink), sink)
    } else {
        decode(bytes, options, sink)
    }
}

fn decode(bytes: impl Read, options: &Options, sink: &mut Sink) -> anyhow::Result<Notes> {
    let (kind, content) = input::open(bytes, options.progress.as_deref())?;
    match kind {
        Kind::Packets => read_kind(Some(Private::Packets), options, sink, |sink| {
            pcap::read(content, options, sink)
        }),
        Kind::Text => decode_text(Lines::new(content), options, sink),
    }
}

fn decode_text(mut lines: Lines, options: &Options, sink: &mut Sink) -> anyhow::Result<Notes> {
    ensure!(lines.advance()?, "the file is empty; record or export the capture again");
    ensure!(options.client.is_none(), "only a packet capture has clients; leave out --client");
    match TextKind::of(lines.bytes()).with_context(|| lines.location())? {
        TextKind::Trace => read_kind(None, options, sink, |sink| trace::read(lines, sink)),
        TextKind::Log => log_lines(lines, options, sink),
        TextKind::Resolves => read_kind(None, options, sink, |sink| {
            resolve::read(lines, options.world.as_deref(), sink)
        }),
    }
}

/// Passes what `read` gives through the stand-ins for names, if it needs them.
fn read_kind(
    private: Option<Private>,
    options: &Options,
    sink: &mut Sink,
    read: impl FnOnce(&mut Sink) -> anyhow::Result<Notes>,
) -> anyhow::Result<Notes> {
    let keeps_names = options.keep_names || (private.is_none() && !options.is_for_publishing);
    Ok(Notes { private, ..names::hidden(keeps_names, sink, read)? })
}

/// Is told, now and then, how many bytes of the file have been read in all.
pub type Progress = dyn Fn(u64) + Send + Sync;

#[derive(Clone)]
pub struct Options {
    /// The one client to take from a packet capture. `None` takes each in turn.
    pub client: Option<Client>,
    /// Add derived steps between the player's recorded positions, and derived ticks.
    pub walk: bool,
    /// Ask for the placement search wherever the client of a packet capture ran it.
    pub place: bool,
    /// Keep the names of players' characters, and the addresses of a packet capture's clients.
    pub keep_names: bool,
    /// Unless they are kept, hide the names in every kind of capture, not only in private ones.
    pub is_for_publishing: bool,
    /// Decode on another thread. The sink still runs on the caller's.
    pub own_thread: bool,
    pub progress: Option<Arc<Progress>>,
    /// Tells where the rooms of a resolve capture are, and the keys of a log's statics.
    pub world: Option<Arc<World>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            client: None,
            walk: true,
            place: true,
            keep_names: false,
            is_for_publishing: false,
            own_thread: false,
            progress: None,
            world: None,
        }
    }
}

/// Names one client of a packet capture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Client {
    /// In order of appearance, from 1.
    Number(NonZeroUsize),
    Endpoint(SocketAddrV4),
}

#[derive(Debug, thiserror::Error)]
#[error("a client is a number from 1, or an address and port such as 192.168.1.5:50123")]
pub struct BadClient;

impl FromStr for Client {
    type Err = BadClient;

    fn from_str(text: &str) -> Result<Self, BadClient> {
        let number = text.parse().map(Self::Number);
        number.or_else(|_| text.parse().map(Self::Endpoint)).map_err(|_| BadClient)
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Endpoint(endpoint) => endpoint.fmt(f),
        }
    }
}

/// What reading a capture gives, in order.
#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    /// Comes first, if at all.
    Header(Header),
    Event(CapturedEvent),
    /// A result that the capture itself holds. It belongs to the event before it.
    Recorded(OwnerKey, Fact),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Header {
    /// Loading is left to `load` and `unload` events.
    pub explicit_landblocks: bool,
    /// What the capture's own results cover, if it holds any.
    pub recorded: Option<Reports>,
    /// It is a log of probes, whose results are too coarse to be facts: see [`Notes::registrations`].
    pub has_registrations: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct CapturedEvent {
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
        Self::Event(CapturedEvent { event, time: None, at: None, location: Location::Nowhere })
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
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Notes {
    /// Updates for objects that the recording never made.
    pub passed_over: u64,
    /// The recording began after the login.
    pub mid_session: bool,
    /// Whole sentences for the user: damage, assumptions, the clients found.
    pub remarks: Vec<String>,
    /// Sentences on what any replay of it lacks.
    pub caveats: Vec<String>,
    /// Sentences on what its own results lack. They count only where those are used.
    pub unrecorded: Vec<String>,
    /// What the probes of a client log printed.
    pub registrations: Option<Arc<LoggedRegistrations>>,
    /// The file itself holds more than should be published.
    pub private: Option<Private>,
}

/// The kinds of capture that can hold account names, passwords or chat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Private {
    Packets,
    Log,
}

impl Notes {
    /// Declares that the verdict rests on the capture's own results.
    pub fn use_recorded(&mut self) {
        self.caveats.append(&mut self.unrecorded);
    }
}
