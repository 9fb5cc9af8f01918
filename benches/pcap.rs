//! Decoding packet captures from `../shared` to events, from memory.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use floodmark::capture::{self, Options};

fn decode(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pcap");
    for (name, folder) in [("equip", "real/wire"), ("session", "worlds/small")] {
        let path = format!("{}/../shared/{folder}/{name}.pcap", env!("CARGO_MANIFEST_DIR"));
        let file = std::fs::read(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
        let mut sink = |item| {
            black_box(item);
            Ok(())
        };
        group.throughput(Throughput::BytesDecimal(file.len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| capture::read_from(&file[..], &Options::default(), &mut sink).unwrap());
        });
    }
}

criterion_group!(benches, decode);
criterion_main!(benches);
