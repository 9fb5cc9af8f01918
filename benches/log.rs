//! Reading client logs from memory: a usual mix of probes, registrations alone, and the recorder's.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use floodmark::capture::{self, Options};

const SWEEP: &str = "\
[resolve] ent=0x000F4240 in=(61.300,86.900,12.005) cell=0x7D640014 tgt=(61.310,87.280,12.005) out=(61.310,87.150,12.005) cell=0x7D640014 ok=True groundedIn=True cp=valid hit=no walkable=True
[sph-skip-bsp] obj=0x000F4275 state=0x00010008 — HAS_PHYSICS_BSP_PS dispatches BSP-only
[bsp-test] obj=0x000F4271 gfx=0x01001D05 state=0x00010008 radius=1.812 pos=(61.40,88.15,13.25) distXY=2.204 cacheHit=True
streaming: 3 landblocks pending
";

const RECORDED: &str = r#"[floodmark] {"ev":"position","id":"0x50000001","cell":"0xA9B40001","origin":[12.5,12.25,94.005],"rotation":[1,0,0,0]}
[floodmark] {"obs":"cells","id":"0x50000001","cells":["0xA9B40001"]}
"#;

fn registration(number: u32) -> String {
    let id = 1_000_000 + number;
    format!(
        "[entity-source] id=0x{id:08X} entityId=0x{id:08X} src=0x02000A10 gfxObj=0x02000A10 \
         lb=0x7D64010C shapes=cyl0+bsp2 note=server-spawn-root state=0x00010008 flags=HasWeenie\n"
    )
}

fn read(criterion: &mut Criterion) {
    let spawn = r#"[floodmark] {"obs":"start","reports":["cells"],"owners":["live"]}
[floodmark] {"ev":"spawn","id":"0x50000001","setup":"0x02000001"}"#;
    let logs: [(_, String); 3] = [
        ("mixed", (0..10_000).map(|n| registration(n) + &SWEEP.repeat(10)).collect()),
        ("registrations", (0..20_000).map(registration).collect()),
        ("recorder", format!("{spawn}\n{}", RECORDED.repeat(100_000))),
    ];
    let mut group = criterion.benchmark_group("log");
    for (name, log) in logs {
        let mut sink = |item| {
            black_box(item);
            Ok(())
        };
        group.sample_size(10).throughput(Throughput::BytesDecimal(log.len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                capture::read_from(log.as_bytes(), &Options::default(), &mut sink).unwrap()
            });
        });
    }
}

criterion_group!(benches, read);
criterion_main!(benches);
