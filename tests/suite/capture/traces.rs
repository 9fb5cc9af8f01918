//! The trace format.

use floodmark::capture::trace::{self, Writer};
use floodmark::capture::{self, Item, Options, Source};

use crate::support::packets::*;

pub const EVERY_FIELD: &str = r#"{"ev":"trace","version":1,"landblocks":"explicit"}
{"ev":"load","at":1,"landblock":"0xA9B4FFFF"}
{"ev":"spawn","id":"0x80000001","setup":"0x020000B9","cell":"0xA9B40118","origin":[64.8,132.4,94.005],"rotation":[0.6,0.0,0.0,0.8],"scale":1.5,"state":"0x00010008","motion_table":null,"placement":0,"parts":[[0,"0x01000012"]],"name":"Tür\n","place":true,"traits":["creature","pk-lite","bypass"],"t":0.25}
{"ev":"spawn","id":"0x80000002","setup":"0x020000B9"}
{"ev":"position","id":"0x80000001","cell":"0xA9B40118","origin":[65.0,132.4,94.005],"placement":101}
{"ev":"move","id":"0x80000001","target":[65.3,132.4,94.0],"velocity":[0.0,0.0,-1.0],"body":{"spheres":[{"origin":[0.0,0.0,0.475],"radius":0.48}],"step_up":0.6,"step_down":1.5},"from":{"cell":"0xA9B40001","origin":[1.0,2.0,3.0],"contact":{"normal":[0.0,0.0,1.0],"d":-94.0,"cell":"0xA9B4002D","water":false},"on_walkable":true,"sliding":[0.0,0.0,0.0],"stall":2},"derived":true}
{"ev":"state","id":"0x80000001","state":"0x0001000C"}
{"ev":"appearance","id":"0x80000001","parts":[]}
{"ev":"withdraw","id":"0x80000001"}
{"ev":"despawn","id":"0x80000001"}
{"ev":"unload","landblock":"0xA9B4FFFF"}
{"ev":"mark","name":"cellar"}
"#;

fn imported(file: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("capture");
    std::fs::write(&path, file).unwrap();
    let mut out = Vec::new();
    trace::import(&Source::File(path), &Options::default(), &mut out).unwrap();
    out
}

#[test]
fn every_field_is_written_as_it_was_read() {
    assert_eq!(String::from_utf8(imported(EVERY_FIELD.as_bytes())).unwrap(), EVERY_FIELD);
}

#[test]
fn an_imported_pcap_keeps_its_events_and_notes() {
    let reports = [report(TOWN, 0.5, true), report(TOWN, 3.1, true)];
    let mut recording = Recording::of([create(2), state(3, 5, 6)]);
    let file =
        recording.play([[0xF7B0, PLAYER].map(u32::to_le_bytes).concat()]).play(reports).file();
    let (events, notes) = read(&file);
    assert_eq!(
        read(&imported(&file)),
        (events, floodmark::capture::Notes { private: None, ..notes })
    );
    assert_eq!(read(&file).1.remarks.len(), 1, "the assumed player");
}

#[test]
fn ordinary_ways_of_saving_change_nothing() {
    let clean = read(EVERY_FIELD.as_bytes());
    let typed = EVERY_FIELD.replace('\n', " \r\n\r\n").replace("0xA9B4", "0xa9b4");
    let marked = format!("\u{FEFF}{}", typed.replace("\"0x80000001\"", "2147483649"));
    assert_eq!(read(marked.as_bytes()), clean);
    assert_eq!(read(&marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), clean);
}

#[test]
fn a_compressed_trace_has_a_checksum() {
    let (events, notes) = read(EVERY_FIELD.as_bytes());
    let out = trace::compressed(Vec::new()).unwrap();
    let mut writer = Writer::new(out, Default::default(), &notes).unwrap();
    events.iter().for_each(|event| writer.event(event, None, None).unwrap());
    let mut file = writer.finish().unwrap().finish().unwrap();
    assert_eq!(read(&file).0, events);
    *file.last_mut().unwrap() ^= 1;
    assert!(refusal(&file).contains("checksum"), "{}", refusal(&file));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let spawn = |rest| format!(r#"{{"ev":"spawn","id":1,"setup":"0x02000001",{rest}}}"#);
    for (line, cause) in [
        (spawn(r#""scael":1"#), "column 49: unknown field `scael`"),
        (spawn(r#""target":[1,2,3]"#), "`target` does not belong"),
        (spawn(r#""cell":"0xA9B40001""#), "needs `origin`"),
        (spawn(r#""cell":"0xA9B40041","origin":[0,0,0]"#), "0xA9B40041 is not a cell"),
        (spawn(r#""cell":"0xA9B40001","origin":[1e39,0,0]"#), "`origin` must be finite"),
        (spawn(r#""rotation":[0,0,0,0]"#), "length zero"),
        (spawn(r#""scale":0"#), "`scale` must be above 0"),
        (spawn(r#""traits":["viewer"]"#), "camera's exact clipping"),
        (spawn(r#""at":18446744073709551615"#), "`at` is over the limit"),
        (r#"{"ev":"spwan"}"#.into(), "`spwan`"),
        (r#"{"ev":"mark","#.into(), "cut off"),
        (r#"{"ev":"trace","version":2,"new":1}"#.into(), "version 2"),
        (r#"{"ev":"trace","version":1}"#.into(), "first line"),
        ("[".repeat(100_000), "column"),
        ("x".repeat(2 << 20), "longer than the limit"),
    ] {
        let message = refusal(format!("{{\"ev\":\"mark\",\"name\":\"\"}}\n\n{line}").as_bytes());
        assert!(message.starts_with("line 3") && message.contains(cause), "{message}");
    }
}

#[test]
fn another_thread_gives_the_same_items_and_errors() {
    let file = "{\"ev\":\"mark\",\"name\":\"\"}\n".repeat(50_000) + "oops";
    let run = |own_thread, stop_at| {
        let mut items: Vec<Item> = Vec::new();
        let options = Options { own_thread, ..Options::default() };
        let result = capture::read_from(file.as_bytes(), &options, &mut |item| {
            anyhow::ensure!(items.len() < stop_at, "stop");
            items.push(item);
            Ok(())
        });
        (items, result.unwrap_err().to_string())
    };
    for stop_at in [3, usize::MAX] {
        assert_eq!(run(true, stop_at), run(false, stop_at));
    }
}
