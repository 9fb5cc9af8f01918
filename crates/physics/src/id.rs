//! The game's ids, each with its own type, and their one spelling: `0x` and eight hex digits.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Text that does not spell the id that was wanted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {wanted}")]
pub struct BadId {
    text: String,
    wanted: &'static str,
}

impl BadId {
    fn new(text: &str, wanted: &'static str) -> Self {
        let text = text.chars().take(40).collect();
        Self { text, wanted }
    }
}

/// Reads a 32-bit number written in hex after `0x`, in either case, or in decimal.
pub fn parse_word(text: &str) -> Result<u32, BadId> {
    let trimmed = text.trim_ascii();
    match trimmed.as_bytes() {
        [b'0', b'x' | b'X', ..] => u32::from_str_radix(&trimmed[2..], 16),
        _ => trimmed.parse(),
    }
    .map_err(|_| BadId::new(text, "a 32-bit id such as 0xA9B40118"))
}

/// Reads any id from a string or a number, through its `FromStr`.
pub(crate) fn deserialize_id<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err = BadId>,
{
    struct Visitor<T>(std::marker::PhantomData<T>);

    impl<T: FromStr<Err = BadId>> de::Visitor<'_> for Visitor<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an id such as \"0xA9B40118\"")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }

        fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
            self.visit_str(&number.to_string())
        }

        fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
            self.visit_str(&number.to_string())
        }
    }

    deserializer.deserialize_any(Visitor(std::marker::PhantomData))
}

/// Gives a type with `Display` and `FromStr` the same spelling in `Debug` and in serde.
macro_rules! spelled_as_text {
    ($name:ident) => {
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserialize_id(deserializer)
            }
        }
    };
}

macro_rules! word {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write_word(f, self.0)
            }
        }

        impl FromStr for $name {
            type Err = BadId;

            fn from_str(text: &str) -> Result<Self, BadId> {
                parse_word(text).map(Self)
            }
        }

        spelled_as_text!($name);
    };
}

fn write_word(f: &mut fmt::Formatter, word: u32) -> fmt::Result {
    // By hand, since `{:08X}` is slow, and every line to and from an engine holds several ids.
    let mut text = *b"0x00000000";
    for (place, digit) in text[2..].iter_mut().rev().enumerate() {
        *digit = b"0123456789ABCDEF"[(word >> (4 * place) & 0xF) as usize];
    }
    f.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
}

word! {
    /// A land cell or an EnvCell: the landblock in the top 16 bits, then the low word.
    CellId
}
word! {
    /// A Setup (`0x02……`) or a GfxObj (`0x01……`).
    ModelId
}
word! {
    /// A MotionTable (`0x09……`).
    MotionTableId
}
word! {
    /// The server's id for a live object.
    ObjectId
}
word! {
    /// An object's physics state word. Unknown bits are kept.
    State
}

/// Land cells along each side of the map.
pub const GRID_SIDE: i32 = 2040;

impl CellId {
    /// The low word of a landblock's first EnvCell.
    pub const FIRST_INDOOR: u16 = 0x0100;
    /// The highest low word that an EnvCell can have.
    pub const LAST_INDOOR: u16 = 0xFFFD;

    /// The land cell at a column and row of the whole map, if that is on the map.
    #[inline]
    pub fn from_grid(column: i32, row: i32) -> Option<Self> {
        let on_map = (0..GRID_SIDE).contains(&column) && (0..GRID_SIDE).contains(&row);
        let (x, y) = (column as u32, row as u32);
        on_map.then(|| Self((x >> 3) << 24 | (y >> 3) << 16 | (((x & 7) << 3 | (y & 7)) + 1)))
    }

    /// The column and row of a land cell on the whole map.
    #[inline]
    pub fn grid(self) -> (i32, i32) {
        let (block, index) = (self.landblock(), i32::from(self.low()) - 1);
        (8 * block.x() + (index >> 3), 8 * block.y() + (index & 7))
    }

    #[inline]
    pub fn landblock(self) -> LandblockId {
        LandblockId((self.0 >> 16) as u16)
    }

    #[inline]
    pub fn low(self) -> u16 {
        self.0 as u16
    }

    #[inline]
    pub fn is_indoor(self) -> bool {
        self.low() >= Self::FIRST_INDOOR
    }

    /// Whether the id has the form of a land cell's or an EnvCell's.
    pub fn is_valid(self) -> bool {
        matches!(self.low(), 1..=0x40 | Self::FIRST_INDOOR..=Self::LAST_INDOOR)
    }
}

impl ModelId {
    /// The Setup of a human.
    pub const HUMAN: Self = Self(0x0200_0001);

    pub fn is_setup(self) -> bool {
        self.0 >> 24 == 0x02
    }

    pub fn is_gfx_obj(self) -> bool {
        self.0 >> 24 == 0x01
    }

    /// The word that goes before the id in text.
    pub fn kind(self) -> &'static str {
        if self.is_gfx_obj() { "gfxobj" } else { "setup" }
    }
}

word! {
    /// A motion command: a style such as `0x8000003D`, or a substate such as a door's On.
    Command
}
word! {
    /// An Animation (`0x03……`).
    AnimationId
}

impl Command {
    /// The style of whatever is not in combat.
    pub const NON_COMBAT: Self = Self(0x8000_003D);
    /// The substate of standing still.
    pub const READY: Self = Self(0x4100_0003);
    /// The substate of an open door.
    pub const ON: Self = Self(0x4000_000B);
    /// The substate of a shut door.
    pub const OFF: Self = Self(0x4000_000C);

    /// Whether it names a lasting state within a style.
    pub fn is_substate(self) -> bool {
        self.0 & 0x4000_0000 != 0
    }

    /// Whether it is only the 16 bits that the game's protocol sends. The object's motion table
    /// has the rest.
    pub fn is_low_half(self) -> bool {
        self.0 <= 0xFFFF
    }
}

impl State {
    /// It never moves, and enters no hit list.
    pub const STATIC: Self = Self(0x1);
    /// Movers pass through it.
    pub const ETHEREAL: Self = Self(0x4);
    /// The game is told what it hits. Physics does not read this.
    pub const REPORT_COLLISIONS: Self = Self(0x8);
    /// Hitting it ends no missile's flight. If it is Ethereal too, it is not even tested.
    pub const IGNORE_COLLISIONS: Self = Self(0x10);
    /// It stops at the first thing that it strikes, and blocks nobody.
    pub const MISSILE: Self = Self(0x40);
    /// It points along its way.
    pub const ALIGN_PATH: Self = Self(0x100);
    /// Cleared together with `MISSILE`.
    pub const PATH_CLIPPED: Self = Self(0x200);
    /// It falls.
    pub const GRAVITY: Self = Self(0x400);
    /// It is listed in its own cell alone, unless it has `HAS_PHYSICS_BSP`.
    pub const PARTICLE_EMITTER: Self = Self(0x1000);
    /// It is not animated and does not fall.
    pub const HIDDEN: Self = Self(0x4000);
    /// It collides by its parts, and not by its cylinders or spheres.
    pub const HAS_PHYSICS_BSP: Self = Self(0x1_0000);
    /// It stops where others would bounce.
    pub const INELASTIC: Self = Self(0x2_0000);
    /// Hitting it counts as hitting the environment.
    pub const REPORT_AS_ENVIRONMENT: Self = Self(0x20_0000);
    /// It does not walk off ledges.
    pub const EDGE_SLIDE: Self = Self(0x40_0000);
    /// It slides, with a friction of its own.
    pub const SLEDDING: Self = Self(0x80_0000);
    /// Ticks do nothing to it.
    pub const FROZEN: Self = Self(0x100_0000);
    /// What a new object has before the server's first word.
    pub const FRESH: Self = Self(0x40_0C08);

    /// Whether every one of `bits` is set.
    #[inline]
    pub fn has(self, bits: Self) -> bool {
        self.0 & bits.0 == bits.0
    }

    /// The same word with `bits` set or cleared.
    #[must_use]
    pub fn with(self, bits: Self, set: bool) -> Self {
        Self(if set { self.0 | bits.0 } else { self.0 & !bits.0 })
    }
}

/// A 192 m square of the map: its column in the high byte, its row in the low. Spelled `0xA9B4FFFF`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LandblockId(pub u16);

impl LandblockId {
    #[inline]
    pub fn x(self) -> i32 {
        i32::from(self.0 >> 8)
    }

    #[inline]
    pub fn y(self) -> i32 {
        i32::from(self.0 & 0xFF)
    }

    #[inline]
    pub fn cell(self, low: u16) -> CellId {
        CellId(u32::from(self.0) << 16 | u32::from(low))
    }

    /// The id of its terrain record.
    pub fn terrain_record(self) -> u32 {
        self.cell(0xFFFF).0
    }

    /// The id of its info record.
    pub fn info_record(self) -> u32 {
        self.cell(0xFFFE).0
    }

    /// The landblock at a column and row, if that is on the map.
    pub fn at(x: i32, y: i32) -> Option<Self> {
        CellId::from_grid(8 * x, 8 * y).map(CellId::landblock)
    }

    /// The landblocks around it that are on the map, ascending.
    pub fn neighbours(self) -> impl Iterator<Item = Self> {
        (0..9)
            .filter_map(move |n| Self::at(self.x() + n / 3 - 1, self.y() + n % 3 - 1))
            .filter(move |&other| other != self)
    }
}

impl fmt::Display for LandblockId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_word(f, self.terrain_record())
    }
}

impl FromStr for LandblockId {
    type Err = BadId;

    /// Takes `0xA9B4FFFF`, `0xA9B40000` and the short `0xA9B4`.
    fn from_str(text: &str) -> Result<Self, BadId> {
        let is_short = text.trim_ascii().len() <= "0xA9B4".len();
        match parse_word(text) {
            Ok(word) if is_short && word <= 0xFFFF => Ok(Self(word as u16)),
            Ok(word) if matches!(word as u16, 0 | 0xFFFF) => Ok(CellId(word).landblock()),
            _ => Err(BadId::new(text, "a landblock such as 0xA9B4FFFF")),
        }
    }
}

spelled_as_text!(LandblockId);

/// Names an owner from the data, never from the order of arrival. Live objects sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OwnerKey {
    /// `0x7A9B4010`
    Live(ObjectId),
    Static(LandblockId, StaticKey),
}

/// Where a static comes from within its landblock, in the order in which they are registered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StaticKey {
    /// `0xA9B4FFFE#3`: an entry of the info record's objects.
    LandblockObject { index: u32 },
    /// `0xA9B4FFFF#3.7.2`: an object of the Scene at terrain vertex (`i`, `j`).
    Scenery { i: u8, j: u8, index: u32 },
    /// `0xA9B40118#0`: an entry of the objects of the EnvCell with this low word.
    CellObject { cell: u16, index: u32 },
    /// `0xA9B4FFFF#extra.0`: one that an engine has and the data lacks, in order of first report.
    Extra { index: u32 },
    /// `0xCA9B4003`: the id in a client's log, where that leads to none of the above. No world has one.
    Printed(u32),
}

impl OwnerKey {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Live(_))
    }

    /// The landblock that lists a static.
    pub fn landblock(self) -> Option<LandblockId> {
        match self {
            Self::Live(_) => None,
            Self::Static(landblock, _) => Some(landblock),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let Some((record, entry)) = text.split_once('#') else {
            return text.parse().ok().map(Self::Live);
        };
        let record: CellId = record.parse().ok()?;
        let key = match (record.low(), &entry.split('.').collect::<Vec<_>>()[..]) {
            (0xFFFF, [i, j, index]) => StaticKey::Scenery {
                i: i.parse().ok()?,
                j: j.parse().ok()?,
                index: index.parse().ok()?,
            },
            (0xFFFF, ["extra", index]) => StaticKey::Extra { index: index.parse().ok()? },
            (0xFFFE, [index]) => StaticKey::LandblockObject { index: index.parse().ok()? },
            (cell @ CellId::FIRST_INDOOR..=CellId::LAST_INDOOR, [index]) => {
                StaticKey::CellObject { cell, index: index.parse().ok()? }
            }
            _ => return None,
        };
        Some(Self::Static(record.landblock(), key))
    }
}

impl From<ObjectId> for OwnerKey {
    fn from(id: ObjectId) -> Self {
        Self::Live(id)
    }
}

impl fmt::Display for OwnerKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Live(id) => id.fmt(f),
            Self::Static(_, StaticKey::Printed(id)) => write_word(f, id),
            Self::Static(block, StaticKey::LandblockObject { index }) => {
                write!(f, "{}#{index}", CellId(block.info_record()))
            }
            Self::Static(block, StaticKey::Scenery { i, j, index }) => {
                write!(f, "{block}#{i}.{j}.{index}")
            }
            Self::Static(block, StaticKey::Extra { index }) => write!(f, "{block}#extra.{index}"),
            Self::Static(block, StaticKey::CellObject { cell, index }) => {
                write!(f, "{}#{index}", block.cell(cell))
            }
        }
    }
}

impl FromStr for OwnerKey {
    type Err = BadId;

    fn from_str(text: &str) -> Result<Self, BadId> {
        Self::parse(text)
            .ok_or_else(|| BadId::new(text, "an owner such as 0x7A9B4010 or 0xA9B4FFFE#3"))
    }
}

spelled_as_text!(OwnerKey);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn owner_keys_read_back_as_written() {
        for text in ["0x7A9B4010", "0xA9B4FFFE#3", "0xA9B40118#0", "0xA9B4FFFF#3.7.2"] {
            assert_eq!(text.parse::<OwnerKey>().unwrap().to_string(), text);
        }
        for text in ["door", "0xA9B4FFFF#3", "0xA9B40001#0", "0xA9B4FFFE#1.2.3"] {
            assert!(text.parse::<OwnerKey>().is_err(), "{text}");
        }
    }

    #[test]
    fn ids_may_be_lower_case_or_decimal() {
        for json in [r#""0xa9b40170""#, r#""0XA9B40170""#, "2847146352", r#""2847146352""#] {
            assert_eq!(serde_json::from_str::<CellId>(json).unwrap(), CellId(0xA9B4_0170));
        }
        assert!(serde_json::from_str::<CellId>("4294967296").is_err());
    }

    #[test]
    fn a_cell_is_not_taken_for_a_landblock() {
        assert_eq!("0xA9B4".parse(), Ok(LandblockId(0xA9B4)));
        assert_eq!("0x0000FFFF".parse(), Ok(LandblockId(0)));
        assert!("0xA9B40118".parse::<LandblockId>().is_err());
    }

    #[test]
    fn the_grid_ends_at_the_edge_of_the_map() {
        assert_eq!(CellId::from_grid(1356, 1440), Some(CellId(0xA9B4_0021)));
        assert_eq!(CellId(0xA9B4_0021).grid(), (1356, 1440));
        assert_eq!(CellId::from_grid(2040, 0), None);
        assert_eq!(CellId::from_grid(0, -1), None);
        assert_eq!(LandblockId(0).neighbours().count(), 3);
    }
}
