//! The grammar of the lines that the clients print. It works on bytes, since a console may have
//! mangled whatever is not ASCII.

use std::str::FromStr;
use std::sync::LazyLock;

use floodmark_physics::event::{PartSwap, Traits};
use floodmark_physics::id::{CellId, LandblockId, ModelId, ObjectId, State};
use floodmark_physics::results::Shape;
use rustc_hash::FxHashSet;

use crate::observation::registrations::outline;

/// The launcher's mark before a line of chat.
const CHAT_MARK: u8 = 0x1E;

/// Tags of lines that are the client's own, and that say nothing which can be compared.
const IDLE_TAGS: &str = "bsp-test cyl-test resolve-bldg bldg-channel cellset-build cell-swept \
    child-cell check-bldg shape-pose scenery-z world-frame tp-probe local-tp remote-teleport \
    indoor-bsp other-cells place-fail place-fail-obj remote-slide-up position motion fcl";

pub(super) enum LogLine<'a> {
    /// A trace event or an observation.
    Recorder(&'a [u8]),
    Live(Live),
    /// One shape of a static.
    Static(StaticShape),
    /// The totals that end a landblock's statics.
    Loaded(LandblockId),
    State {
        guid: ObjectId,
        id: ObjectId,
        state: State,
    },
    /// So many `Swap` lines will follow.
    Appearance {
        guid: ObjectId,
        swaps: u8,
    },
    Swap(PartSwap),
    PlayerIn(CellId),
    /// A mover's step from this cell.
    Sweep(CellId),
    SkippedPrimitive,
    Login,
    Idle,
    /// It has a tag that matters, and cannot be read.
    Damaged,
    Chat,
    Unknown,
}

pub(super) struct Live {
    pub id: ObjectId,
    pub setup: ModelId,
    pub cell: CellId,
    pub cylinders: u8,
    /// Spheres and BSP parts, which the probe counts as one.
    pub others: u8,
    pub state: Option<State>,
    pub traits: Traits,
}

pub(super) struct StaticShape {
    pub id: u32,
    pub model: ModelId,
    pub landblock: LandblockId,
    /// Counts the owner's shapes from 0.
    pub index: u8,
    pub outline: Shape,
}

/// A tag counts only at the start of a line, since chat may hold anything.
pub(super) fn parse(line: &[u8]) -> LogLine<'_> {
    // Files that were joined have a byte-order mark at each seam.
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let parsed = match line {
        [CHAT_MARK, ..] => Some(LogLine::Chat),
        [b'[', rest @ ..] => match split(rest, b']') {
            Some((tag, rest)) => tagged(tag, rest.trim_ascii_start()),
            None => Some(LogLine::Unknown),
        },
        _ => untagged(line),
    };
    parsed.unwrap_or(LogLine::Damaged)
}

fn tagged<'a>(tag: &[u8], rest: &'a [u8]) -> Option<LogLine<'a>> {
    Some(match tag {
        b"floodmark" => LogLine::Recorder(rest),
        b"entity-source" => entity(rest)?,
        b"resolve" => LogLine::Sweep(value(fields(rest, [b"cell"])[0])?),
        b"cyl-skip-bsp" | b"sph-skip-bsp" => LogLine::SkippedPrimitive,
        b"setstate" => {
            let [guid, id, state] = fields(rest, [b"guid", b"entityId", b"final"]);
            LogLine::State { guid: value(guid)?, id: value(id)?, state: value(state)? }
        }
        b"cell-transit" => player_in(words(rest).nth(2)?),
        b"objects" => {
            let place = rest.rsplit(|&byte| byte == b',').next()?.strip_prefix(b" player at ");
            player_in(place.and_then(|place| words(place).next()).unwrap_or_default())
        }
        _ if is_idle(tag) => LogLine::Idle,
        _ => LogLine::Unknown,
    })
}

fn is_idle(tag: &[u8]) -> bool {
    static TAGS: LazyLock<FxHashSet<&[u8]>> =
        LazyLock::new(|| words(IDLE_TAGS.as_bytes()).collect());
    TAGS.contains(tag)
}

fn untagged(line: &[u8]) -> Option<LogLine<'_>> {
    let mut rest = words(line);
    Some(match (rest.next()?, rest.next().unwrap_or_default()) {
        (b"lb", id) if line.starts_with(b"lb") && rest.next() == Some(b"scenery") => {
            LogLine::Loaded(value(id.strip_suffix(b":")?)?)
        }
        (b"appearance:", _) if line.starts_with(b"a") => {
            let [guid, swaps] = fields(line, [b"guid", b"animParts"]);
            let block = value(guid).zip(value(swaps));
            block.map_or(LogLine::Idle, |(guid, swaps)| LogLine::Appearance { guid, swaps })
        }
        (b"APC", _) => {
            let [index, model] = fields(line, [b"part", b"gfx"]);
            LogLine::Swap(PartSwap { index: value(index)?, model: value(model)? })
        }
        (b"SP" | b"TC" | b"move-truth", _) => LogLine::Idle,
        _ if line.starts_with(b"live: in world") => LogLine::Login,
        _ if line.starts_with(b"live: first player position") => {
            player_in(line.rsplit(|&byte| byte == b'@').next()?)
        }
        _ if line.starts_with(b"live: teleport") => player_in(fields(line, [b"cell"])[0]),
        _ => LogLine::Unknown,
    })
}

fn entity(rest: &[u8]) -> Option<LogLine<'_>> {
    let [id, source, part, place, counts, kind, note, state, flags] = fields(
        rest,
        [b"id", b"src", b"gfxObj", b"lb", b"shapes", b"type", b"note", b"state", b"flags"],
    );
    let (id, model) = (value::<ObjectId>(id)?, value::<ModelId>(source)?);
    if !model.is_setup() && !model.is_gfx_obj() {
        return None;
    }
    if let Some(counts) = counts.strip_prefix(b"cyl") {
        let (cylinders, others) = split(counts, b'+')?;
        // The names have spaces between them, and run to the end of the line.
        let names = rest.rsplit(|&byte| byte == b',' || byte == b' ');
        let names = names.take_while(|name| !name.starts_with(b"flags=")).chain([flags]);
        return Some(LogLine::Live(Live {
            id,
            setup: model,
            cell: value(place)?,
            cylinders: value(cylinders)?,
            others: value(others.strip_prefix(b"bsp")?)?,
            state: value(state),
            traits: names.map(meaning).collect(),
        }));
    }
    let outline = match kind {
        b"BSP" => outline::bsp_of(value(part)?),
        b"Cylinder" => outline::CYLINDER,
        b"Sphere" => outline::SPHERE,
        _ => return None,
    };
    let index = value(note.rsplit(|byte| !byte.is_ascii_digit()).next()?)?;
    let landblock = value::<CellId>(place)?.landblock();
    Some(LogLine::Static(StaticShape { id: id.0, model, landblock, index, outline }))
}

fn meaning(flag: &[u8]) -> Traits {
    match flag.strip_suffix(b",").unwrap_or(flag) {
        b"IsPlayer" => Traits::PLAYER,
        b"IsCreature" => Traits::CREATURE,
        b"IsPK" => Traits::PK,
        b"IsPKLite" => Traits::PK_LITE,
        b"IsImpenetrable" => Traits::IMPENETRABLE,
        b"CanBypassMoveRestrictions" => Traits::BYPASS,
        _ => Traits::empty(),
    }
}

fn player_in(word: &[u8]) -> LogLine<'static> {
    value::<CellId>(word).filter(|cell| cell.is_valid()).map_or(LogLine::Idle, LogLine::PlayerIn)
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn split(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = text.iter().position(|&byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

/// The first value of each key among words of the form `key=value`; empty for one that is absent.
#[inline]
fn fields<'a, const N: usize>(text: &'a [u8], keys: [&[u8]; N]) -> [&'a [u8]; N] {
    let (mut values, mut wanted) = ([&text[..0]; N], N);
    for (key, value) in words(text).filter_map(|word| split(word, b'=')) {
        if let Some(index) = keys.iter().position(|known| *known == key)
            && values[index].is_empty()
        {
            values[index] = value;
            wanted -= 1;
        }
        if wanted == 0 {
            break;
        }
    }
    values
}

fn value<T: FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}
