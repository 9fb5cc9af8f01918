//! Times whole commands, as users run them, on small and large inputs. `tools/bench` runs this.
//!
//! It reads `../shared/worlds/full`, or the world in `BENCH_WORLD`, and needs GNU time and jq.
//! Arguments that are not options pick the groups to run. The group `show` leaves its world of the
//! game's size in the folder `BENCH_TILED`, if that is set, and `sessions` its traces in `BENCH_SESSIONS`.
//! The group `engine` runs the command in `BENCH_ENGINE`, or else `floodmark engine`.

mod inputs;
mod session;
mod tiled;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use inputs::Cases;

const FLOODMARK: &str = env!("CARGO_BIN_EXE_floodmark");
const RUNS: usize = 3;
/// A command that takes so many seconds is run once.
const LONG: f64 = 3.0;
const FIX: &str = "--before acdream-4abd1b5e --after acdream-b52967de";

struct Bench {
    folder: tempfile::TempDir,
    world: PathBuf,
    cases: Cases,
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, lines: impl Iterator<Item = String>) {
        inputs::write(&self.path(name), lines);
    }

    /// Prints the best of a few runs, and gives its seconds. `_` in a word stands for a space.
    fn time_in(&self, folder: &Path, label: &str, command: &str) -> f64 {
        let words =
            command.split(' ').map(|word| word.replace('_', " ").replace("floodmark", FLOODMARK));
        let mut timed = Command::new("time");
        timed.args(["--quiet", "--format=%M", "--output"]).arg(self.path("peak")).args(words);
        timed.current_dir(folder).env("FLOODMARK_WORLD", &self.world).stdout(Stdio::null());
        let mut run = |_| {
            let (start, output) = (Instant::now(), timed.output().expect("GNU time is installed"));
            assert!(
                matches!(output.status.code(), Some(0 | 1)),
                "{command}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            start.elapsed().as_secs_f64()
        };
        let first = run(0);
        let seconds = (1..if first < LONG { RUNS } else { 1 }).map(run).fold(first, f64::min);
        let kilobytes: f64 =
            std::fs::read_to_string(self.path("peak")).unwrap().trim().parse().unwrap();
        println!("| {label} | `{command}` | {seconds:.3} s | {:.0} MB |", kilobytes / 1000.0);
        seconds
    }

    fn time(&self, label: &str, command: &str) -> f64 {
        self.time_in(self.folder.path(), label, command)
    }

    fn formats(&self) {
        self.write("million.jsonl", self.cases.positions(1000, 1_000_000, false));
        self.write("moves.jsonl", self.cases.moves(1_000_000));
        let peer = self.time("A million positions", "jq empty million.jsonl");
        let ours = self.time("", "floodmark replay million.jsonl");
        println!("| | {:.1} times as fast as jq | | |", peer / ours);
        for command in [
            "replay million.jsonl --format jsonl",
            "replay million.jsonl --format snapshot",
            "import million.jsonl -o million.zst",
            "replay million.zst",
            "diff million.jsonl --before retail --after retail+cap=all",
            &format!("diff million.jsonl {FIX}"),
        ] {
            self.time("", &format!("floodmark {command}"));
        }
        self.time("A million moves", "floodmark replay moves.jsonl");
        self.time("", "floodmark replay moves.jsonl --format snapshot");
        self.time("", &format!("floodmark diff moves.jsonl {FIX}"));
        std::fs::create_dir(self.path("traces")).unwrap();
        std::fs::rename(self.path("moves.jsonl"), self.path("traces/moves.jsonl")).unwrap();
        self.time("", "floodmark accept");
        self.time("", "floodmark check moves");
        std::fs::rename(self.path("million.jsonl"), self.path("traces/million.jsonl")).unwrap();
        self.time("A million positions", "floodmark accept million");
        self.time("", "floodmark check million");
        self.time(
            "",
            "floodmark diff traces/million.jsonl --before acdream-4abd1b5e --after retail",
        );
        self.time("", "floodmark audit traces/million.jsonl");
    }

    /// What floodmark adds to an outside engine's own time.
    fn engine(&self) {
        let engine = std::env::var("BENCH_ENGINE").unwrap_or("floodmark engine".into());
        let engine = engine.replace(' ', "_");
        self.write("positions.jsonl", self.cases.positions(1000, 1_000_000, false));
        self.write("moves.jsonl", self.cases.moves(1_000_000));
        inputs::write(&self.path("session.jsonl"), session::lines(&self.cases, 1));
        for trace in ["session", "moves", "positions"] {
            self.time(trace, &format!("floodmark replay {trace}.jsonl --save-input {trace}"));
            let alone = self.time("", &format!("sh -c {engine}_<_{trace}/input.jsonl"));
            let whole =
                self.time("", &format!("floodmark replay {trace}.jsonl --build exec:{engine}"));
            println!("| | {:.0}% more than the engine alone | | |", 100.0 * (whole / alone - 1.0));
        }
    }

    /// Each command through each interface, on an hour and on ten.
    fn sessions(&self) {
        for hours in [1, 10] {
            let kept = std::env::var_os("BENCH_SESSIONS").map(PathBuf::from);
            let folder = kept.unwrap_or(self.path("sessions")).join(hours.to_string());
            inputs::write(&folder.join("traces/s.jsonl"), session::lines(&self.cases, hours));
            let engine = "exec:floodmark_engine_--build_openac";
            self.time_in(&folder, &format!("{hours} h"), "floodmark accept");
            for command in [
                "check",
                "check --build openac",
                "check --build openac --format json",
                "check --build openac --html page.html",
                &format!("check --build {engine}"),
                "diff traces --before acdream-4abd1b5e --after retail",
                "diff traces --before retail --after ace",
                "diff traces --before retail --after exec:floodmark_engine",
                &format!("diff traces --before retail --after {engine}"),
                "replay traces/s.jsonl",
                "audit traces",
                "audit traces --build openac --format json",
                "owners traces/s.jsonl",
                "explain traces/s.jsonl 0x50000001",
                "probe traces/s.jsonl 0x80000000",
                "pack traces -o -",
                "import traces/s.jsonl -o -",
            ] {
                self.time_in(&folder, "", &format!("floodmark {command}"));
            }
        }
    }

    fn growth(&self) {
        for factor in [1, 10] {
            let (events, owners, crowd) = (1_000_000 * factor, 5000 * factor, 500 * factor);
            for (label, lines) in [
                (
                    format!("{events} events"),
                    Box::new(self.cases.positions(1000, events, true))
                        as Box<dyn Iterator<Item = _>>,
                ),
                (
                    format!("{owners} owners"),
                    Box::new(self.cases.positions(owners, 20 * owners, false)),
                ),
                (format!("{crowd} owners in one cell"), Box::new(self.cases.crowd(crowd))),
            ] {
                self.write("growth.jsonl", lines);
                self.time(&label, "floodmark replay growth.jsonl --format snapshot");
            }
        }
    }

    fn corpus(&self) {
        for traces in [100, 1000] {
            let folder = self.path(&format!("corpus{traces}"));
            for n in 0..traces {
                inputs::write(
                    &folder.join(format!("traces/{n}.jsonl")),
                    self.cases.positions(100 + n % 50, 2000, false),
                );
            }
            self.time_in(&folder, &format!("{traces} traces"), "floodmark accept");
            let [one, two] = [1, 2]
                .map(|jobs| self.time_in(&folder, "", &format!("floodmark check --jobs {jobs}")));
            println!("| | {:.2} times as fast on two cores | | |", one / two);
            std::fs::remove_dir_all(folder).unwrap();
        }
    }

    /// Memory, as more captures drift.
    fn drift(&self) {
        for captures in [3, 30] {
            let folder = self.path(&format!("drift{captures}"));
            for n in 0..captures {
                let lines = session::lines(&self.cases, 1).take(10_000 + 100 * n);
                inputs::write(&folder.join(format!("traces/{n}.jsonl")), lines);
            }
            self.time_in(&folder, &format!("{captures} captures"), "floodmark accept");
            let check = "floodmark check --build exec:floodmark_engine_--build_openac";
            self.time_in(&folder, "", check);
            self.time_in(&folder, "", &format!("{check} --html page.html"));
        }
    }

    fn world(&self) {
        self.time("The synthetic world", "floodmark sweep");
        self.time("", &format!("floodmark sweep {FIX}"));
        tiled::write(&self.world, &self.path("tiled"));
        println!("| Tiled | {} | | |", tiled::describe(&self.path("tiled")));
        let spawn = r#"{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40023","origin":[100,60,94]}"#;
        self.write("nine.jsonl", [spawn.to_owned()].into_iter());
        self.time("Nine landblocks", "floodmark replay nine.jsonl --world tiled");
        self.time("The whole map", &format!("floodmark sweep --world tiled {FIX}"));
        self.time("", "floodmark sweep --world tiled --before openac --after retail");
    }

    fn show(&self) {
        let tiled = std::env::var_os("BENCH_TILED").map_or(self.path("tiled"), PathBuf::from);
        tiled::write(&self.world, &tiled);
        for (label, id) in [
            ("The tiled world", ""),
            ("A town", " 0xA9B4"),
            ("One of its rooms", " 0xA9B40101"),
            ("The largest dungeon", " 0x0283"),
            ("One of its rooms", " 0x02830100 --cell"),
            ("A Setup", " 0x02000245"),
        ] {
            self.time_in(&tiled, label, &format!("floodmark show{id} --world ."));
            self.time_in(&tiled, "", &format!("floodmark show{id} --world . --format json"));
        }
    }

    fn small(&self) {
        self.time("The sample project", "floodmark init demo --sample");
        for command in ["check", "replay traces/session.pcap", &format!("diff traces {FIX}")] {
            self.time_in(&self.path("demo"), "", &format!("floodmark {command}"));
        }
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let world = std::env::var_os("BENCH_WORLD").unwrap_or("../shared/worlds/full".into());
    let world = std::fs::canonicalize(world).expect("the world exists");
    let folder = tempfile::tempdir().unwrap();
    let bench = Bench { cases: Cases::read(&world), folder, world };
    let groups: [_; 9] = [
        ("small", Bench::small as fn(&Bench)),
        ("formats", Bench::formats),
        ("engine", Bench::engine),
        ("sessions", Bench::sessions),
        ("growth", Bench::growth),
        ("corpus", Bench::corpus),
        ("drift", Bench::drift),
        ("world", Bench::world),
        ("show", Bench::show),
    ];
    let picked: Vec<_> = arguments.iter().filter(|argument| !argument.starts_with('-')).collect();
    println!("| Input | Command | Time | Peak memory |\n|---|---|---|---|");
    for (_, run) in groups
        .iter()
        .filter(|(name, _)| picked.is_empty() || picked.iter().any(|picked| picked == name))
    {
        run(&bench);
    }
}
