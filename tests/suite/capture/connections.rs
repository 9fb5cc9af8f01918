//! Reassembly, duplicates, logins and clients.

use floodmark::capture::Options;

use crate::support::bytes::bytes;
use crate::support::packets::*;
use crate::support::project::own_file;

fn whole(message: &[u8]) -> Vec<u8> {
    fragment([1, 0], 0, 1, message)
}

#[test]
fn fragments_come_in_any_order_under_their_whole_id() {
    let (a, b) = (create(2), create(3));
    let mut recording = Recording::default();
    recording
        .packet(DOWN, 2, 6, fragment([1, 0], 1, 2, &a[40..]))
        .packet(DOWN, 3, 6, fragment([1, 1], 0, 2, &b[..40]))
        .packet(UP, 2, 6, fragment([1, 0], 0, 2, &b[..40]))
        .packet(DOWN, 4, 6, bytes![fragment([1, 0], 2, 2, &b), fragment([1, 0], 0, 3, &b)])
        .packet(DOWN, 5, 0x800_4006, bytes![0, [0_u8; 6], fragment([1, 1], 1, 2, &b[40..])])
        .packet(DOWN, 6, 7, fragment([1, 0], 0, 2, &a[..40]));
    let (events, notes) = read(&recording.file());
    assert_eq!(story(&events), "spawn 3@10, spawn 2@10");
    assert!(notes.remarks[0].contains("2 damaged fragments"), "{notes:?}");
    assert!(notes.remarks[1].contains("1 unfinished message"), "{notes:?}");
}

#[test]
fn a_second_copy_does_nothing_and_an_acknowledgement_takes_no_number() {
    for number in [2, 5000] {
        let mut recording = Recording::default();
        recording
            .packet(DOWN, number, 0x4000, bytes![1])
            .packet(DOWN, number, 6, whole(&create(2)))
            .packet(DOWN, number + 500, 6, whole(&delete(2)))
            .packet(DOWN, number, 6, whole(&create(2)))
            .packet(DOWN, number, 7, whole(&create(2)));
        assert_eq!(recording.story(), "spawn 2@10, despawn 2");
    }
}

#[test]
fn another_login_starts_afresh_with_or_without_its_handshake() {
    let again = "spawn 1@10, despawn 1, spawn 1@10";
    let mut recording = Recording::default();
    for cookie in [1, 2] {
        recording.number = 0;
        recording.packet(UP, 0, 0x1_0000, bytes!["1802"]).offer(9000, cookie).play(login());
    }
    recording.number = 0;
    assert_eq!(recording.offer(9000, 2).play(login()).story(), again);

    for first_number in [1, 5000] {
        let mut recording = Recording { number: first_number, ..Recording::default() };
        recording.play(login()).number = 1;
        let [player, body] = login();
        recording.packet(DOWN, 3, 6, fragment([9, 9], 0, 1, &player));
        assert_eq!(recording.packet(DOWN, 4, 6, whole(&body)).story(), again);
    }
}

#[test]
fn logging_off_empties_the_world_but_asking_to_does_not() {
    let mut recording = Recording::of(login());
    recording.send(UP, bytes![0xF653, PLAYER]).play([create(2), bytes![0xF653]]);
    recording.play([report(TOWN, 3.0, true)]).play(login());
    assert_eq!(recording.story(), "spawn 1@10, spawn 2@10, despawn 2, despawn 1, spawn 1@10");
}

#[test]
fn another_server_has_the_same_world() {
    let mut recording = Recording::of(login());
    recording.packet([UP[0], 9002], 0, 0x2_0000, bytes![1, 1]).offer(9002, 7);
    recording.packet([9003, UP[0]], 2, 6, whole(&state(PLAYER, 5, 6)));
    recording.play([state(PLAYER, 5, 6), create(2)]).packet(DOWN, 9, 0x8000, Vec::new());
    assert_eq!(recording.story(), "spawn 1@10, state 1, spawn 2@10");
}

#[test]
fn two_clients_come_in_turn_or_by_name() {
    let other = [9001, 50_001];
    let mut recording = Recording::default();
    recording.send(DOWN, create(2)).send(other, create(3)).send(DOWN, create(4));
    // Enough to reach the temporary file.
    for _ in 0..1000 {
        recording.send(other, create(3));
    }
    recording.send(other, delete(3));
    let second = "spawn 3@10, despawn 3";
    let first = "spawn 2@10, spawn 4@10";
    assert_eq!(recording.story(), format!("{first}, mark, despawn 2, despawn 4, {second}"));
    let pick = |client: &str| {
        let options = Options { client: client.parse().ok(), ..Options::default() };
        read_with(&recording.file(), &options).map(|(events, _)| story(&events))
    };
    assert_eq!(pick("2").unwrap(), second);
    assert_eq!(pick("127.0.0.1:50000").unwrap(), first);
    assert!(pick("3").unwrap_err().to_string().contains("2 is 127.0.0.1:50001"));
}

#[test]
fn private_text_reaches_no_output() {
    let mut recording = Recording::default();
    recording.packet(UP, 0, 0x1_0000, bytes!["1802", "secret"]);
    recording.play([bytes![0xF658, "secret"], bytes![0xF7B1, 1, 0x15, "secret"]]);
    assert!(!refusal(&recording.file()).contains("secret"));
    recording.play([bytes![0xF7B0, PLAYER, "secret"], create(2)]);
    recording.packet(DOWN, 90, 6, bytes!["secret"]);
    let output = format!("{:?}", read(&recording.file()));
    assert!(output.contains("Player 00000002") && !output.contains("secret"), "{output}");
}

#[test]
fn late_packets_of_the_old_server_hide_none_of_the_new_ones() {
    // The player, and a door in each of the new connection's packets 3 to 399.
    let (events, notes) = read(&own_file("tests/data/faults/handover-late.pcap"));
    assert_eq!((story(&events).matches("spawn").count(), notes.remarks), (398, vec![]));
}

/// These headers are all alike, as ACE's are.
#[test]
fn the_old_server_is_told_from_the_new_by_its_numbers_alone() {
    let split = create(3);
    for has_handshake in [true, false] {
        let mut recording = Recording::default();
        recording.packet(DOWN, 198, 6, whole(&create(2))).packet(DOWN, 199, 6, whole(&delete(2)));
        recording.packet(DOWN, 200, 6, fragment([7, 0], 0, 2, &split[..40]));
        if has_handshake {
            recording.packet(UP, 0, 0x2_0000, bytes![1, 1]).offer(9000, 7);
        }
        recording.packet(DOWN, 2, 6, whole(&create(4)));
        recording.packet(DOWN, 198, 7, whole(&create(2)));
        recording.packet(DOWN, 201, 6, fragment([7, 0], 1, 2, &split[40..]));
        for number in 3..=200 {
            recording.packet(DOWN, number, 6, whole(&bytes![0xF7E0]));
        }
        recording.packet(DOWN, 201, 6, whole(&create(5)));
        assert_eq!(recording.story(), "spawn 2@10, despawn 2, spawn 4@10, spawn 3@10, spawn 5@10");
    }
}
