//! A gzip file is its content, and a zip file is a folder.

use crate::support::archives::{Entry, gzip, zip, zip_of};
use crate::support::packets::*;
use crate::support::project::{Project, own_file};

const MARK: &[u8] = b"{\"ev\":\"mark\",\"name\":\"here\"}\n";

fn walk() -> Vec<u8> {
    own_file("traces/walk-into-closed-door.jsonl")
}

#[test]
fn a_gzip_file_is_its_content_in_any_number_of_members() {
    let file = Recording::of([create(2), create(3)]).file();
    for packed in [gzip(&file), [gzip(&file[..50]), gzip(b""), gzip(&file[50..])].concat()] {
        assert_eq!(story(&read(&packed).0), "spawn 2@10, spawn 3@10");
    }
}

#[test]
fn a_gzip_file_must_be_whole_sound_and_of_one_layer() {
    for content in [Recording::of([create(2), create(3)]).file(), walk()] {
        let mut packed = gzip(&content);
        for length in 2..packed.len() {
            let complaint = refusal(&packed[..length]);
            assert!(complaint.contains("cut off"), "{length}: {complaint}");
        }
        assert!(refusal(&gzip(&packed)).contains("compressed twice"));
        let checksum = packed.len() - 8;
        packed[checksum] ^= 1;
        assert!(refusal(&packed).contains("cannot be unpacked"));
    }
}

#[test]
fn a_gzip_bomb_is_refused_long_before_its_end() {
    let blank = gzip(&[vec![b' '; 1 << 19], vec![b'\n']].concat());
    assert_eq!(story(&read(&[gzip(MARK), blank.repeat(31)].concat()).0), "mark");

    let bomb = [gzip(MARK), blank.repeat(20_000)].concat();
    let mut file = std::io::Cursor::new(&bomb);
    let error = floodmark::capture::read_from(&mut file, &Default::default(), &mut |_| Ok(()));
    assert!(format!("{:#}", error.unwrap_err()).contains("limit of 200 times its size"));
    assert!(file.position() < bomb.len() as u64 / 50);
}

#[test]
fn a_zip_file_in_traces_is_a_folder() {
    let project = Project::with(&[]);
    let door = own_file("traces/door-across-doorway.jsonl");
    project.write("traces/walk.jsonl", walk());
    project.write("traces/door.jsonl", &door);
    project.run("accept", 0);
    std::fs::remove_dir_all(project.path("traces")).unwrap();
    let entries = [
        ("old/", &b""[..]),
        ("old\\walk.jsonl.gz", &gzip(&walk())),
        ("door.jsonl", &door),
        ("README.md", b"Hello"),
        ("__MACOSX/._door.jsonl", b"\0\x05"),
    ];
    project.write("traces/shared.zip", zip(&entries));
    project.run("check", 0).says("2 clean");
    project.run("check walk", 0).says("1 clean");
    project
        .run("diff traces/shared.zip --before retail --after retail+cap=none", 0)
        .says("2 clean");
    project.run("replay traces/shared.zip/old", 0);
    project.run("replay traces/shared.zip/none.pcap", 2).complains("no such capture");
    let run = project.run("replay traces/shared.zip", 2);
    run.complains("holds 2 captures").complains("door.jsonl");
}

#[test]
fn a_command_for_one_capture_takes_a_zip_file_of_one_or_a_path_into_it() {
    let project = Project::with(&[]);
    project.write("walk.jsonl", walk());
    project.write("shared", zip(&[("a walk/walk.jsonl", &walk()), ("notes.md", b"")]));
    project.write("two.zip", zip(&[("walk.jsonl", &walk()), ("mark.jsonl", MARK)]));
    let imported = |path| project.run(&format!("import {path} -o -"), 0).stdout;
    assert_eq!(
        [imported("shared"), imported("two.zip/walk.jsonl")],
        ["walk.jsonl"; 2].map(imported)
    );
    #[cfg(unix)]
    project.follow(&project.run("diff shared --before acdream-0d62a5ff --after retail", 1).stdout);
}

#[test]
fn a_log_in_a_zip_file_is_read_with_its_rotated_parts() {
    let project = Project::bare();
    let line = |name| format!("[floodmark] {{\"ev\":\"mark\",\"name\":\"{name}\"}}\n");
    let (late, early) = (line("late"), line("early"));
    project.write("z", zip(&[("client.log", late.as_bytes()), ("client.log.1", early.as_bytes())]));
    project.run("import z/client.log -o -", 0).says("early\"}\n{\"ev\":\"mark\",\"name\":\"late");
}

#[test]
fn a_zip_file_past_a_limit_is_refused_by_name() {
    let sound = Entry::deflated("a.jsonl", MARK);
    let named = |name: &str| Entry { name: name.to_owned(), ..sound.clone() };
    let many = |count, width| zip_of((0..count).map(|n: u32| named(&format!("{n:width$}.md"))));
    let whole = zip_of([sound.clone()]);
    let project = Project::bare();
    for (file, complaint) in [
        (many(10_000, 1), "holds no captures"),
        (many(10_001, 1), "limit of 10,000 entries"),
        (many(150, 60_000), "limit of 8 MiB"),
        (zip_of([Entry { size: 17 << 20, ..sound.clone() }]), "200 times its size"),
        (zip_of(["a", "b"].map(|name| Entry { size: 9 << 20, ..named(name) })), "200 times"),
        (zip_of([Entry { size: 5, ..sound.clone() }]), "damaged"),
        (zip_of([Entry { checksum: 5, ..sound.clone() }]), "damaged"),
        (zip_of([Entry { flags: 1, ..sound.clone() }]), "encrypted"),
        (zip_of([Entry { method: 12, ..sound.clone() }]), "not compressed with Deflate"),
        (zip_of([named("../a.jsonl")]), "leads out"),
        (zip_of([named("b\\..\\..\\a.jsonl")]), "leads out"),
        (zip_of([named("/a.jsonl")]), "leads out"),
        (zip_of([named("C:/a.jsonl")]), "leads out"),
        (zip_of([named("a"), named("a")]), "two entries of one name"),
        (zip_of([named("b/a"), named("b\\a")]), "two entries of one name"),
        (zip(&[("inner.zip", &whole)]), "inside another file"),
        (gzip(&whole), "inside another file"),
        (whole[..whole.len() - 10].to_vec(), "cut off"),
    ] {
        project.write("shared.zip", file);
        project.run("import shared.zip -o out.jsonl", 2).complains(complaint);
    }
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
}
