//! Damaged files, records and packs give an answer or an error: never a panic or a hang.

use floodmark_physics::dat::container::Container;
use floodmark_physics::dat::{Archive, pack};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::built_worlds::cottage;
use super::container::RawFile;
use crate::support::records;
use crate::support::totals::Totals;

/// Words to write over the bytes, each at some place.
type Damage = Vec<(Index, u32)>;

fn for_any_damage(cases: u32, test: impl Fn(Index, &Damage)) {
    let word = prop_oneof![any::<u32>(), 0..70u32, Just(u32::MAX), (2..90u32).prop_map(|n| n << 8)];
    let damage = prop::collection::vec((any::<Index>(), word), 1..8);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let case = |(choice, damage)| {
        test(choice, &damage);
        Ok(())
    };
    TestRunner::new(config).run(&(any::<Index>(), damage), case).unwrap();
}

/// Damage lands on the given offsets only, so that it is not wasted on padding.
fn damaged(bytes: &[u8], offsets: &[usize], damage: &Damage) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (place, word) in damage {
        let targets = bytes[*place.get(offsets)..].iter_mut();
        targets.zip(word.to_le_bytes()).for_each(|(target, byte)| *target = byte);
    }
    bytes
}

fn words_in_use(bytes: &[u8]) -> Vec<usize> {
    let in_use = |&at: &usize| !matches!(bytes[at..at + 4], [a, b, c, d] if [b, c, d] == [a; 3]);
    (0..bytes.len() - 3).step_by(4).filter(in_use).collect()
}

fn read_everything(container: Container) {
    for entry in container.entries(0..=u32::MAX).unwrap_or_default() {
        assert_eq!(container.find(entry.id).unwrap(), Some(entry));
        let _ = container.read(&entry);
    }
    (0..12).for_each(|id| drop(container.find(id)));
}

#[test]
fn damaged_containers() {
    let mut file = RawFile::new();
    let below = file.tree(&[1, 2, 3]);
    let entries = [file.entry(4, &[7; 600]), file.compressed(9, 900, &[7; 900])];
    let above = file.node(&entries[1..], &[]);
    let root = file.node(&entries[..1], &[below, above]);
    let file = file.finish(root);
    let offsets = words_in_use(&file);
    for_any_damage(3000, |_, damage| {
        if let Ok(container) = Container::new(&damaged(&file, &offsets, damage)) {
            read_everything(container);
        }
    });
}

#[test]
fn damaged_and_cut_records() {
    let mut by_type = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (id, bytes) in records(&Archive::sample()) {
        by_type.entry(id.type_name()).or_default().push((id, bytes));
    }
    by_type.retain(|name, _| !name.ends_with("record"));
    assert_eq!(by_type.len(), 12);
    for records in by_type.values() {
        for_any_damage(300, |choice, damage| {
            let (id, bytes) = choice.get(records);
            let offsets: Vec<_> = (4..bytes.len()).collect();
            let _ = Totals::default().add_record(*id, &damaged(bytes, &offsets, damage));
            let cut = &bytes[..damage[0].0.index(bytes.len())];
            assert!(Totals::default().add_record(*id, cut).is_err(), "{id} cut to {}", cut.len());
        });
    }
}

#[test]
fn packs_damaged_before_their_checksum_was_made() {
    let content = zstd::decode_all(&pack::write(&cottage().archive(), None).unwrap()[..]).unwrap();
    let everywhere = words_in_use(&content);
    let layout: Vec<_> = (16..32).step_by(4).chain((0x160..0x190).step_by(4)).collect();
    for_any_damage(400, |choice, damage| {
        let content = damaged(&content, choice.get::<&Vec<_>>(&[&everywhere, &layout]), damage);
        if let Ok(archive) = pack::read(&zstd::bulk::compress(&content, 1).unwrap(), "") {
            let _ = Totals::of(&archive);
        }
    });
}
