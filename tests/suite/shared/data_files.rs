//! The reader on the synthetic worlds and on the published samples of the real files.

use floodmark::dat::*;

use crate::support::shared;

fn open(world: &str) -> Archive {
    Archive::open(&shared(&format!("worlds/{world}"))).unwrap()
}

fn records(archive: &Archive) -> Vec<(RecordId, Vec<u8>)> {
    let ids = |file| {
        archive.ids(file, 0..=u32::MAX).unwrap().into_iter().map(move |id| RecordId { file, id })
    };
    let read = |id| (id, archive.read(id).unwrap().unwrap().into_owned());
    File::BOTH.into_iter().flat_map(ids).map(read).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn the_sample_is_the_small_world() {
    let small = open("small");
    if std::env::var_os("FLOODMARK_WRITE_SAMPLE").is_some() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/dat/sample.pack");
        std::fs::write(path, pack::write(&small, None).unwrap()).unwrap();
    }
    let sample = Archive::sample();
    assert!(
        !sample.is_partial() && records(&sample) == records(&small),
        "run this test once with FLOODMARK_WRITE_SAMPLE=1 to write src/dat/sample.pack again"
    );
}

#[test]
#[ignore = "needs ../shared"]
fn every_record_parses_to_its_last_byte() {
    for world in ["small", "small/respelled", "full"] {
        let archive = open(world);
        for (record, _) in records(&archive) {
            let id = record.id;
            match record.type_name() {
                "GfxObj" => archive.get::<GfxObj>(id).map(drop),
                "Setup" => archive.get::<Setup>(id).map(drop),
                "Animation" => archive.get::<Animation>(id).map(drop),
                "MotionTable" => archive.get::<MotionTable>(id).map(drop),
                "Environment" => archive.get::<Environment>(id).map(drop),
                "degrade table" => archive.get::<DegradeInfo>(id).map(drop),
                "Scene" => archive.get::<Scene>(id).map(drop),
                "Region" => archive.get::<Region>(id).map(drop),
                "PhysicsScript" => archive.get::<PhysicsScript>(id).map(drop),
                "LandBlock" => archive.get::<LandBlock>(id).map(drop),
                "LandBlockInfo" => archive.get::<LandBlockInfo>(id).map(drop),
                "EnvCell" => archive.get::<EnvCell>(id).map(drop),
                _ => Ok(()),
            }
            .unwrap();
        }
    }
}
