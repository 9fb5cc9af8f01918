//! The reader on the synthetic worlds and on the published samples of the real files.

use floodmark_physics::dat::container::{Entry, Header};
use floodmark_physics::dat::*;
use serde_json::{Value, json};

use crate::support::bytes::bytes;
use crate::support::totals::Totals;
use crate::support::{records, shared, shared_lines};

fn open(world: &str) -> Archive {
    Archive::open(&shared(&format!("worlds/{world}"))).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn the_samples_original_records_are_the_small_world() {
    assert!(records(&floodmark_builder::sample::original()) == records(&open("small")));
}

#[test]
#[ignore = "needs ../shared"]
fn the_respelled_copy_has_the_same_records_and_packs_to_the_same_bytes() {
    let (small, respelled) = (open("small"), open("small/respelled"));
    let entries = respelled.container(File::Portal).entries(0..=u32::MAX).unwrap();
    assert!(entries.iter().any(|entry| entry.compressed));
    assert!(records(&small) == records(&respelled));
    assert!(pack::write(&small, None).unwrap() == pack::write(&respelled, None).unwrap());
}

#[test]
#[ignore = "needs ../shared"]
fn every_record_parses_and_the_totals_are_the_generator_s() {
    for (world, described_in) in
        [("small", "small"), ("small/respelled", "small"), ("full", "full")]
    {
        let archive = open(world);
        let totals = Totals::of(&archive).unwrap();
        let facts = std::fs::read(shared(&format!("worlds/{described_in}/world.json"))).unwrap();
        let facts: Value = serde_json::from_slice(&facts).unwrap();
        let count = |key: &str| facts["counts"][key].as_u64().unwrap();

        let listed = File::BOTH.map(|file| archive.ids(file, 0..=u32::MAX).unwrap().len() as u64);
        assert_eq!(listed, [count("portal_records"), count("cell_records")]);
        for top in [0x01, 0x02, 0x03, 0x09, 0x0D, 0x11, 0x12, 0x13, 0x33] {
            let records = &facts["counts"]["portal_records_by_type"][format!("0x{top:02X}")];
            let name = RecordId::portal(top << 24).type_name();
            totals.assert(name, &[("records", records.as_u64().unwrap())]);
        }
        let census = |key: &str| facts["census"][key].as_u64().unwrap();
        totals.assert("Setup", &[("with a cylinder", census("with_cylsphere"))]);
        totals.assert("Setup", &[("with spheres only", census("sphere_only"))]);
        totals.assert(
            "LandBlockInfo",
            &[("buildings", count("buildings")), ("cells", count("env_cells"))],
        );
        totals.assert("LandBlockInfo", &[("objects", count("landblock_objects"))]);
        totals.assert("EnvCell", &[("records", count("env_cells") + count("leftover_env_cells"))]);
    }
}

/// What the reader makes of a sample's bytes, in the spelling of its `expected`.
fn decode(kind: &str, sample: Vec<u8>) -> Value {
    let hex = |word: u32| format!("0x{word:08X}");
    match kind {
        "iteration" => {
            let Iterations { count, runs } = Iterations::parse(&sample).unwrap();
            json!({"iteration": count, "first": runs[0].0, "last": runs[0].0 + runs[0].1 - 1})
        }
        "header" => match Header::parse(&bytes![[0u8; 0x140], sample]) {
            Ok(Header { file, block_size, file_size, root }) => json!({
                "file": format!("{file:?}").to_lowercase(),
                "block_size": block_size, "file_size": file_size, "root": hex(root),
            }),
            Err(refusal) => json!(refusal.to_string()),
        },
        "entry" => {
            let Entry { compressed, id, offset, size, iteration, .. } =
                Entry::parse(&sample.try_into().unwrap());
            json!({
                "compressed": compressed, "id": hex(id), "offset": hex(offset),
                "size": size, "iteration": iteration,
            })
        }
        "landblock info" => {
            let info = LandBlockInfo::parse(0x5262_FFFE, &sample).unwrap();
            json!({
                "cells": info.cell_count, "objects": info.objects.len(),
                "buildings": info.buildings.len(), "restrictions": info.restrictions,
            })
        }
        "hook" => {
            let one_pose_of_no_parts = bytes![7, 0x2, 0, 1, 1, sample];
            let (_, hook) = Animation::parse(7, &one_pose_of_no_parts).unwrap().poses.hooks[0];
            let HookEffect::ReplacePart { part, model } = hook.effect else { panic!("{hook:?}") };
            json!({"type": hook.kind, "direction": hook.direction, "part": part, "id": model})
        }
        other => panic!("a sample of the unknown kind {other}"),
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_samples_of_the_real_files_parse() {
    let samples = shared_lines("real/dat/samples.jsonl");
    assert_eq!(samples.len(), 12);
    for sample in samples {
        let hex = sample["hex"].as_str().unwrap();
        let byte = |at: usize| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        let bytes = (0..hex.len()).step_by(2).map(byte).collect();
        let found = decode(sample["kind"].as_str().unwrap(), bytes);
        match sample["expected"]["file"].as_str() {
            Some(kind @ ("highres" | "language")) => {
                assert!(found.as_str().unwrap().contains(kind))
            }
            _ => assert_eq!(found, sample["expected"], "{}", sample["name"]),
        }
    }
}
