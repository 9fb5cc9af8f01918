//! Runs one kind of case of a world a given number of times, for `tools/instructions`.

mod workload;

use std::path::Path;

use workload::{FirstSteps, Floods, Moves, Session, Ticks, Workload};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo bench` and `cargo test` run every target, with arguments of their own.
    let [kind, folder, passes] = &arguments[..] else { return };
    let (folder, passes) = (Path::new(folder), passes.parse().expect("a number of passes"));
    let world = workload::open(folder);
    let cases = match kind.as_str() {
        "floods" => repeat(Floods::new(&world, folder), passes),
        "moves" => repeat(Moves::new(&world, folder, "moves"), passes),
        "leaps" => repeat(Moves::new(&world, folder, "leaps"), passes),
        "session" => repeat(Session::new(&world, folder), passes),
        "first-steps" => repeat(FirstSteps::new(folder), passes),
        "ticks" => repeat(Ticks::new(&world, folder), passes),
        "sleeps" => repeat(Ticks::new(&world, folder).asleep(), passes),
        other => panic!("{other} is not a workload"),
    };
    println!("{cases}");
}

fn repeat(mut workload: impl Workload, passes: u32) -> usize {
    (0..passes).for_each(|_| workload.pass());
    workload.cases()
}
