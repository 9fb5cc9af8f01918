//! Outside engines, with real processes and real git repositories.

#[cfg(unix)]
mod diagnosed;
#[cfg(unix)]
mod faulty;
#[cfg(unix)]
mod hunted;
mod reference;
// Its engines need GNU sed.
#[cfg(target_os = "linux")]
mod reuse;
#[cfg(unix)]
mod revisions;
mod schemas;

use crate::support::project::{Project, Run};

const FLOODMARK: &str = env!("CARGO_BIN_EXE_floodmark");

/// A door that acdream-0d62a5ff lists in 0xA9B40114 alone, and acdream-4abd1b5e in 0xA9B40113 too.
const DOOR: &str = r#"{"ev":"spawn","id":"0x80000001","setup":"0x020000BA","cell":"0xA9B40114","origin":[59.2997,127.3,94.005],"rotation":[0.9912212,0,0,0.132214]}
"#;

/// The built-in core as an outside engine.
fn reference(rules: &str) -> String {
    format!("exec:\"{FLOODMARK}\" engine --build {rules}")
}

/// Runs the binary with one more argument, which may hold spaces.
#[track_caller]
fn run_with(project: &Project, arguments: &str, last: &str, code: i32) -> Run {
    Run::of(project.command(arguments).arg(last), code)
}

/// Far more events and observations than any pipe holds: a person who hops between two cells.
fn long_trace() -> String {
    let hop = |cell: &str, y: u32| {
        format!(r#"{{"ev":"position","id":1,"cell":"{cell}","origin":[12,{y},94]}}"#) + "\n"
    };
    let spawn = r#"{"ev":"spawn","id":1,"setup":"0x02000001"}"#;
    format!("{spawn}\n{}", (hop("0xA9B40001", 12) + &hop("0xA9B40002", 36)).repeat(15_000))
}
