//! Counts what is wrong inside a packet capture. None of it stops what came before from counting.

use std::collections::BTreeMap;

use super::PacketMoment;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    /// The file ends inside a record.
    CutOff,
    /// A record's length is impossible, at the file's very end.
    LostFraming,
    PacketRecord,
    UnknownLink,
    Datagram,
    Fragment,
    Unfinished,
    Malformed,
    OutOfLimits,
}

#[derive(Default)]
pub(super) struct Damage {
    /// How often, and the first time.
    found: BTreeMap<Harm, (u64, PacketMoment)>,
}

impl Damage {
    #[cold]
    pub(super) fn count(&mut self, harm: Harm, moment: PacketMoment) {
        let (count, first) = self.found.entry(harm).or_insert((0, moment));
        *count += 1;
        if moment.offset < first.offset {
            *first = moment;
        }
    }

    pub(super) fn remarks(&self) -> impl Iterator<Item = String> {
        self.found.iter().map(|(&harm, &(count, first))| remark(harm, count, first))
    }
}

fn remark(harm: Harm, count: u64, first: PacketMoment) -> String {
    let (offset, location) = (first.offset, first.location());
    let (noun, fault) = match harm {
        Harm::CutOff => {
            return format!(
                "The file is cut off in the record at byte {offset}; what came before was kept."
            );
        }
        Harm::LostFraming => {
            return format!(
                "The file is damaged at byte {offset}; what came before was kept, and the rest \
                 could not be read."
            );
        }
        Harm::PacketRecord => ("damaged record", ""),
        Harm::UnknownLink => ("packet", " of an unsupported link type"),
        Harm::Datagram => ("damaged or shortened game packet", ""),
        Harm::Fragment => ("damaged fragment", ""),
        Harm::Unfinished => ("unfinished message", ""),
        Harm::Malformed => ("damaged message", ""),
        Harm::OutOfLimits => ("damaged message", " with an impossible Setup, pose or scale"),
    };
    match count {
        1 => format!("Left out 1 {noun}{fault} ({location})."),
        _ => format!("Left out {count} {noun}s{fault} (first: {location})."),
    }
}
