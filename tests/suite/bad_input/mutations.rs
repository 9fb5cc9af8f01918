//! A little fuzzing that is the same on every run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::seeds::{Target, targets};

/// Bytes that a parser tends to accept and that the code after it may not expect.
fn awkward_bytes() -> impl Strategy<Value = Vec<u8>> {
    let floats = vec![0.0, -1.0, 1e-40, 1e9, f32::MAX, f32::INFINITY, f32::NAN];
    prop_oneof![
        select(floats).prop_map(|number| number.to_le_bytes().to_vec()),
        select(vec![u32::MAX, 1 << 31, 0xFFFF, 1]).prop_map(|word| word.to_le_bytes().to_vec()),
        select(vec!["0", "9", "-", "e9", "FF", "00", "\n"]).prop_map(Vec::from),
        any::<u8>().prop_map(|byte| vec![byte]),
    ]
}

#[test]
fn every_parser_takes_its_seeds_and_survives_their_mutations() {
    for Target { name, parse, seeds } in targets() {
        for (number, seed) in seeds.iter().enumerate() {
            parse(seed).unwrap_or_else(|error| panic!("{name}, seed {number}: {error:#}"));
        }
        let edits = prop::collection::vec((any::<Index>(), awkward_bytes()), 1..4);
        let config = Config {
            cases: 60,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        };
        let case = |(mut input, edits): (Vec<u8>, Vec<(Index, Vec<u8>)>)| {
            for (place, bytes) in edits {
                let start = place.index(input.len());
                input[start..].iter_mut().zip(bytes).for_each(|(old, new)| *old = new);
            }
            drop(parse(&input));
            Ok(())
        };
        TestRunner::new(config).run(&(select(seeds), edits), case).expect(name);
    }
}
