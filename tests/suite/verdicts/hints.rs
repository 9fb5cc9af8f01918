//! Every command that floodmark prints runs as it is printed.

use std::collections::BTreeSet;
use std::path::Path;

use super::{command, engine, fault, narrowed, own_trace};
use crate::support::project::{Project, own_file};

const BUILDS: &str = "--before acdream-4abd1b5e --after acdream-b52967de";

/// Each command in some output, which runs from `floodmark` to a back quote or the line's end, with
/// the words before it.
fn hints(text: &str) -> Vec<(String, String)> {
    let hint = |line: &str| {
        let start = line.find(": cd ").or(line.find(": floodmark ")).map(|colon| colon + 2);
        let start = start.or(line.find("`floodmark ").map(|quote| quote + 1))?;
        let label = line[..start].trim_end_matches([':', ' ', '`']);
        let label = label.rsplit([':', '.', ';']).next()?.trim();
        Some((label.to_owned(), line[start..].split('`').next()?.to_owned()))
    };
    text.lines().filter_map(hint).collect()
}

/// Names and ids that a careless hint would get wrong.
fn project() -> Project {
    let prop = own_trace("tall-off-centre-prop");
    let project = Project::with(&[
        ("traces/-x.jsonl", &prop),
        ("traces/it's $HOME!.jsonl", &own_trace("walk-into-closed-door")),
        ("traces/odd ids.jsonl", &prop.replace("0x80000001", "0x5FFFFFFF")),
        ("-odd.jsonl", &prop.replace("0x80000001", "0x5FFFFFFF")),
        ("walk.jsonl", &own_trace("walk-into-closed-door")),
        ("run.log", &fault("recorder-good.log")),
    ]);
    project.write("town.pcap", own_file("traces/session.pcap"));
    engine(&project, "old", "core --build acdream-4abd1b5e");
    engine(&project, "new", "core --build acdream-b52967de");
    narrowed(&project, "moves", r#""moves""#);
    project
}

#[test]
fn every_hint_runs() {
    let scenes: [&[&str]; _] = [
        &["init -- -plain"],
        &["init demo --sample"],
        &["check"],
        &["accept", "check --build openac --tolerance 0.01 -j 1"],
        &["accept ./-x.jsonl"],
        &["accept", "!rm traces/-x.jsonl", "check"],
        &["accept", "!rm traces/-x.jsonl", "accept"],
        &["accept", "review"],
        &["!echo \"reference = 'retail'\" >> floodmark.toml", "accept", "accept --build @old"],
        &["accept --build @moves"],
        &["!cp run.log traces", "accept"],
        &["!rm -r traces", "check"],
        &["replay ./-odd.jsonl"],
        &["replay run.log"],
        &["replay town.pcap --no-walk --client 1 --build @old"],
        &["diff traces BUILDS"],
        &["diff ./-odd.jsonl BUILDS --only live"],
        &["diff traces --before openac"],
        &["diff ./-odd.jsonl --before @old --after @new"],
        &["diff ./-odd.jsonl --before @old --after @new --only live"],
        &[
            "!printf '{\"ev\":\"spawn\",\"id\":%s,\"setup\":33554616,\"cell\":2847146012,\"origin\":[94,84,94]}\\n' 0 1 2 3 4 > t.jsonl",
            "diff t.jsonl --before @old --after @new --only live",
        ],
        &[
            "accept",
            "!cp snapshots/-x.snap ./-a.snap",
            "accept --build openac",
            "diff ./-a.snap snapshots/-x.snap",
        ],
        &["explain walk.jsonl 0x50000001 --at 6"],
        &["explain ./-odd.jsonl 0xA9B4FFFE#0 BUILDS"],
        &["explain walk.jsonl 0x77"],
        &["explain walk.jsonl 0x80000001 --build @old"],
        &["audit ./-odd.jsonl --build @old --only live"],
        &["audit town.pcap --client 1 --build openac"],
        &["trim ./-odd.jsonl --build @old --owner 0x5FFFFFFF -o ./-short.jsonl"],
        &["owners ./-odd.jsonl --name rock"],
        &["owners town.pcap --name nobody"],
        &["probe walk.jsonl 0x80000001 --build @old"],
        &["probe ./-odd.jsonl 0x5FFFFFFF BUILDS"],
        &["probe town.pcap 0xA9B4FFFE#0 --client 1 -o ./-walks.jsonl"],
        &["probe walk.jsonl 0x77"],
        &["trim ./-odd.jsonl BUILDS --owner 0x5FFFFFFF -o ./-short.jsonl"],
        &["trim walk.jsonl BUILDS --owner 0x77 -o short.jsonl"],
        &["import town.pcap --world sample -o ./-town.jsonl"],
        &["show"],
        &["show a9b4 --world sample"],
        &["show 0xA9B40FFF"],
        &["show 0x02009999"],
        &["rules @old"],
        &["check --build worktree"],
        &["check --world walk.jsonl"],
        &[
            "!printf '[sabotage]\\nx = \"y\"\\n' >> floodmark.toml",
            "sabotage",
            "!echo \"world = 'sample'\" > floodmark.toml",
        ],
    ];
    let mut labels = BTreeSet::new();
    for steps in scenes {
        let (project, mut said) = (project(), String::new());
        for step in steps {
            match step.strip_prefix('!') {
                Some(script) => assert!(project.shell(script).status().unwrap().success()),
                None => {
                    let output =
                        command(&project, &step.replace("BUILDS", BUILDS)).output().unwrap();
                    said = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
                }
            }
        }
        for (label, hint) in hints(&said) {
            let output = project.shell(&hint).output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(matches!(output.status.code(), Some(0 | 1)), "{steps:?}: {hint}\n{errors}");
            labels.insert(label);
            // It may have changed the project for those that follow.
            if hint.contains(" import ") {
                break;
            }
        }
    }
    let sources = ["src", "crates"].map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join(name));
    for file in sources.iter().flat_map(walkdir::WalkDir::new).flatten() {
        let code = std::fs::read_to_string(file.path()).unwrap_or_default();
        for line in code.lines().filter(|line| line.contains('"') && !line.contains("//")) {
            let label = line.split_once(": floodmark ").map(|(before, _)| before);
            let label = label.and_then(|label| label.rsplit(['"', '.', '}', ':']).next());
            let label = label.map(|label| label.trim().trim_start_matches("\\n"));
            let is_seen = |label: &str| labels.iter().any(|seen| seen.ends_with(label));
            assert!(label.is_none_or(is_seen) || line.contains("Generated"), "never run: {line}");
        }
    }
}

#[test]
fn standard_input_gets_no_hint_that_would_wait_for_it_again() {
    let project = project();
    for arguments in [
        "replay -",
        &format!("diff - {BUILDS}"),
        "explain - 1342177281",
        "owners -",
        "audit -",
        "probe - 0x80000001",
    ] {
        let output =
            project.shell(&format!("floodmark {arguments} < walk.jsonl")).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(!text.is_empty() && hints(&text).is_empty(), "{text}");
    }
}

#[test]
fn every_trace_that_the_help_names_is_in_the_sample() {
    let project = Project::bare();
    project.run("init . --sample", 0);
    let help = |name: String| project.run(&format!("help {name}"), 0).stdout;
    let text = String::from_iter(project.commands().into_iter().map(help));
    let words: Vec<_> = text.split_whitespace().collect();
    let read = words.windows(2).filter(|pair| pair[0] != "-o" && pair[1].ends_with(".jsonl"));
    let traces: Vec<_> =
        read.map(|pair| pair[1]).filter(|path| path.starts_with("traces/")).collect();
    assert!(
        traces.len() > 3 && traces.iter().all(|path| project.path(path).exists()),
        "{traces:?}"
    );
}
