//! Containers, link types and damage.

use floodmark::capture::Options;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::bytes::{aligned, bytes};
use crate::support::packets::*;

fn two_doors() -> Recording {
    Recording::of([create(2), create(3)])
}

const BOTH: &str = "spawn 2@10, spawn 3@10";

#[test]
fn every_link_type_is_read() {
    let ip = [8_u8, 0];
    for (link_types, header) in [
        (&[1][..], bytes![[0; 3], ip]),
        (&[1], bytes![[0; 3], [0x88_u8, 0xA8, 0, 1, 0x81, 0, 0, 2], ip]),
        (&[0, 108], bytes![2]),
        (&[0, 108], bytes![0x0200_0000]),
        (&[113], bytes![[0_u8; 14], ip]),
        (&[276], bytes![ip, [0_u8; 18]]),
        (&[12, 14, 101, 228], Vec::new()),
    ] {
        for &link_type in link_types {
            assert_eq!(story(&read(&two_doors().framed(link_type, &header)).0), BOTH);
        }
    }
    assert!(refusal(&two_doors().framed(127, &[])).contains("link type 127"));
}

fn words(big_endian: bool, words: &[u32]) -> Vec<u8> {
    bytes![words.iter().map(|&w| if big_endian { w.swap_bytes() } else { w }).collect::<Vec<_>>()]
}

fn times(file: &[u8]) -> Vec<f64> {
    let mut times = Vec::new();
    floodmark::capture::read_from(file, &Options::default(), &mut |item| {
        if let floodmark::capture::Item::Event(entry) = item {
            times.extend(entry.time);
        }
        Ok(())
    })
    .unwrap();
    times
}

#[test]
fn both_byte_orders_and_resolutions_give_the_same_times() {
    for big in [false, true] {
        for (magic, half) in [(0xA1B2_C3D4, 500_000), (0xA1B2_3C4D, 500_000_000)] {
            let mut file = words(big, &[magic, 0, 0, 0, 65_535, 101]);
            for (n, (_, packet)) in (0..).zip(two_doors().packets) {
                let length = packet.len() as u32;
                file.extend(bytes![words(big, &[7 + n, n * half, length, length]), packet]);
            }
            assert_eq!(times(&file), [0.0, 1.5]);
        }
    }
}

/// A section whose second interface is of raw IP and holds one packet.
fn section(big: bool, resolution: u8, ticks: u32, packet: Vec<u8>) -> Vec<u8> {
    let block = |kind, body: Vec<u8>| {
        let length = body.len() as u32 + 12;
        bytes![words(big, &[kind, length]), body, words(big, &[length])]
    };
    let short = |n: u16| if big { n.swap_bytes() } else { n };
    let length = packet.len() as u32;
    bytes![
        block(0x0A0D_0D0A, bytes![words(big, &[0x1A2B_3C4D]), short(1), 0_u16, -1, -1]),
        block(1, bytes![short(1), 0_u16, 0]),
        block(1, bytes![short(101), 0_u16, 0, short(9), short(1), u32::from(resolution), 0]),
        block(0x777, bytes![0]),
        block(6, bytes![words(big, &[1, 0, ticks, length, length]), aligned(packet)]),
    ]
}

pub fn pcapng() -> Vec<u8> {
    let [(_, first), (_, second)] = two_doors().packets.try_into().unwrap();
    bytes![section(false, 3, 1000, first), section(true, 0x82, 14, second)]
}

#[test]
fn each_pcapng_section_has_its_own_byte_order_and_interfaces() {
    assert_eq!(times(&pcapng()), [0.0, 2.5]);
}

#[test]
fn what_comes_before_damage_is_kept() {
    let file = two_doors().file();
    let second = Recording::of([create(2)]).file().len();
    let mut unframed = file.clone();
    unframed[second + 11] = 0x7F;
    for damaged in [&file[..file.len() - 1], &file[..second + 3], &unframed] {
        let (events, notes) = read(damaged);
        assert_eq!(story(&events), "spawn 2@10");
        assert!(notes.remarks[0].contains(&format!("at byte {second};")), "{notes:?}");
    }
}

#[test]
fn impossible_messages_are_counted_and_store_no_stamp() {
    let door = Create::of(3);
    let recording = Recording::of([
        create(2),
        Create { scale: 101.0, ..door }.bytes(),
        Create { cell: 0xA9B4_0041, ..door }.bytes(),
        create(3)[..30].to_vec(),
        position(2, f32::NAN, true, [6, 5, 5]),
        position(2, 11.0, true, [6, 5, 5]),
    ]);
    let (events, notes) = read(&recording.file());
    assert_eq!(story(&events), "spawn 2@10, position 2@11");
    assert!(notes.remarks[0].contains("1 damaged message (packet 4"), "{notes:?}");
    assert!(notes.remarks[1].contains("3 damaged messages"), "{notes:?}");
}

#[test]
fn a_compressed_capture_must_be_whole() {
    let packed = zstd::encode_all(&two_doors().file()[..], 0).unwrap();
    assert_eq!(story(&read(&packed).0), BOTH);
    assert!(refusal(&packed[..packed.len() - 1]).contains("cut off"));
}

#[test]
fn other_files_are_named() {
    for (file, name) in [
        (&b"PK\x03\x04"[..], "zip"),
        (b"7z\xBC\xAF", "7z"),
        (&bytes![[0_u8; 257], *b"ustar\0"], "tar"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "git lfs pull"),
        (b"---\r\nsource: x", "snapshot"),
        (br#"{"obs":"start"}"#, "observations"),
        (&bytes![[0_u8; 0x140], 0x5442, 0], "data files"),
        (b" \n\n", "empty"),
        (&Recording::default().file(), "no game traffic"),
    ] {
        assert!(refusal(file).contains(name), "{}", refusal(file));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mutated_captures_give_only_events_within_the_limits(
        kind in 0..3_usize,
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..8),
    ) {
        let mut session = Recording::of(login());
        session.play([state(2, 5, 6), create(2), report(TOWN, 1.0, true), report(TOWN, 3.0, true)]);
        let mut file = [session.file(), pcapng(), super::traces::EVERY_FIELD.into()][kind].clone();
        for (index, byte) in edits {
            *index.get_mut(&mut file) = byte;
        }
        for mut event in read_with(&file, &Options::default()).unwrap_or_default().0 {
            prop_assert_eq!(floodmark_physics::limits::admit(&mut event), Ok(()));
        }
    }
}
