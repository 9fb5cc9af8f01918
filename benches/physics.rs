//! Times the peers' workloads on `../shared/worlds/full`, or on the world in `BENCH_WORLD`. Ticks
//! run on the sample world.

mod workload;

use std::path::PathBuf;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use workload::{FirstSteps, Floods, Moves, Session, Ticks, Workload};

fn time(criterion: &mut Criterion, name: &str, mut workload: impl Workload) {
    let mut group = criterion.benchmark_group("physics");
    group.throughput(Throughput::Elements(workload.cases() as u64));
    group.bench_function(name, |bencher| bencher.iter(|| workload.pass()));
}

fn physics(criterion: &mut Criterion) {
    let folder =
        PathBuf::from(std::env::var_os("BENCH_WORLD").unwrap_or("../shared/worlds/full".into()));
    let world = workload::open(&folder);
    time(criterion, "floods", Floods::new(&world, &folder));
    time(criterion, "moves", Moves::new(&world, &folder, "moves"));
    time(criterion, "leaps", Moves::new(&world, &folder, "leaps"));
    time(criterion, "session", Session::new(&world, &folder));
    time(criterion, "first-steps", FirstSteps::new(&folder));
    let small = PathBuf::from("tests/data/small");
    let sample = floodmark_physics::World::sample();
    time(criterion, "ticks", Ticks::new(&sample, &small));
    time(criterion, "sleeps", Ticks::new(&sample, &small).asleep());
}

criterion_group!(benches, physics);
criterion_main!(benches);
