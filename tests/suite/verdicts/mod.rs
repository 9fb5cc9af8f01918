//! Every real difference is drift, rounding is not, and nothing is lost. The engines are `sh` scripts.

mod agreement;
mod altered_ticks;
mod audits;
mod baselines;
mod false_passes;
mod hints;
mod outputs;
mod placements;
mod released;
mod ticks;
mod words;

use serde_json::Value;

use crate::support::project::{Project, Run, own_file};

/// A file of `tests/data/faults`.
fn fault(name: &str) -> String {
    String::from_utf8(own_file(&format!("tests/data/faults/{name}"))).unwrap()
}

fn own_trace(name: &str) -> String {
    String::from_utf8(own_file(&format!("traces/{name}.jsonl"))).unwrap()
}

/// Writes the engine that [`run`] calls `@name`. In its script, `core` is the reference engine.
fn engine(project: &Project, name: &str, script: &str) {
    let core = env!("CARGO_BIN_EXE_floodmark");
    project
        .write(&format!("{name}.sh"), format!("core() {{ '{core}' engine \"$@\"; }}\n{script}\n"));
}

/// The reference engine, but for what its `start` says it reports.
fn narrowed(project: &Project, name: &str, reports: &str) {
    engine(project, name, &format!(r#"core | sed 's/"obs":"start"/&,"reports":[{reports}]/'"#));
}

/// An engine that gives these observations, whatever it is sent.
fn canned(project: &Project, name: &str, lines: &[Value]) {
    project
        .write(&format!("{name}.out"), String::from_iter(lines.iter().map(|l| format!("{l}\n"))));
    engine(project, name, &format!("cat > /dev/null; cat {name}.out"));
}

fn observations(project: &Project, capture: &str) -> Vec<Value> {
    observations_under("retail", project, capture)
}

fn observations_under(build: &str, project: &Project, capture: &str) -> Vec<Value> {
    let text = project.run(&format!("replay {capture} --format jsonl --build {build}"), 0).stdout;
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn command(project: &Project, arguments: &str) -> std::process::Command {
    let word = |word: &str| match word.strip_prefix('@') {
        Some(name) => format!("exec:sh {name}.sh"),
        None => word.to_owned(),
    };
    let mut command = project.command("");
    command.args(arguments.split_whitespace().map(word));
    command
}

/// As [`Project::run`], where `@name` is an [`engine`].
#[track_caller]
fn run(project: &Project, arguments: &str, code: i32) -> Run {
    Run::of(&mut command(project, arguments), code)
}

/// Moves every measured number by 2e-5, up or down as `seed` has it.
fn with_noise(lines: &[Value], mut seed: u32) -> Vec<Value> {
    fn shake(value: &mut Value, seed: &mut u32) {
        match value {
            Value::Number(number) if number.is_f64() => {
                *seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                let noise = if *seed >> 31 == 0 { 2e-5 } else { -2e-5 };
                *value = (number.as_f64().unwrap() + noise).into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| shake(item, seed)),
            Value::Object(fields) => fields.values_mut().for_each(|field| shake(field, seed)),
            _ => {}
        }
    }
    let mut lines = lines.to_vec();
    lines.iter_mut().for_each(|line| shake(line, &mut seed));
    lines
}

/// The line of a kind at an event.
fn line_at<'a>(lines: &'a mut [Value], kind: &str, at: u64) -> &'a mut Value {
    lines.iter_mut().find(|line| line["obs"] == kind && line["at"] == at).unwrap()
}
