//! Takes any bytes through each parser, and on through whatever uses its result. An error is a
//! fine answer; a panic is a fault. This is also the library of the crate in `.ci/fuzz/`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow};
use floodmark::diff::contract::Contract;
use floodmark::observation::{Observation, Reader};
use floodmark::project::{CONFIG, Project};
use floodmark::replay::{self, Listener};
use floodmark::snapshot::{self, Recorder, Snapshot};
use floodmark::{capture, cli, diff};
use floodmark_physics::dat::container::{Container, Writer};
use floodmark_physics::dat::{self, Archive, File};
use floodmark_physics::event::{Content, Prepared};
use floodmark_physics::world::World;

/// Comes before each record in the input of [`records`], followed by its file's number.
pub const RECORD_MARK: &[u8; 4] = b"\xF1REC";

/// Visits the hall, the porch, the door and the yard of the seeds' cottage.
const VISIT: &str = r#"{"ev":"spawn","id":2,"setup":"0x02001000","cell":"0xA9B40101","origin":[13,16.5,10],"scale":1.5,"place":true}
{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40100","origin":[13,14,10.005],"place":true}
{"ev":"move","id":1,"target":[13,14,9.9]}
{"ev":"move","id":1,"target":[13,18,10.005]}
{"ev":"move","id":1,"target":[9,15,10.005]}
{"ev":"appearance","id":2,"parts":[[1,"0x01001001"]]}
{"ev":"position","id":2,"cell":"0xA9B40001","origin":[13,17.5,10]}
{"ev":"position","id":1,"cell":"0xA9B40013","origin":[50,59,10.005],"place":true}
{"ev":"move","id":1,"target":[50,61,9.9]}
"#;

/// One data file.
pub fn container(bytes: &[u8]) -> Result<()> {
    let container = Container::new(bytes)?;
    (0..12).for_each(|id| drop(container.find(id)));
    for entry in container.entries(0..=u32::MAX)? {
        assert_eq!(container.find(entry.id)?, Some(entry));
        container.read(&entry)?;
    }
    Ok(())
}

/// The records of a world, each after [`RECORD_MARK`].
pub fn records(bytes: &[u8]) -> Result<()> {
    let marks = bytes.windows(4).enumerate().filter(|(_, word)| word == RECORD_MARK);
    let starts: Vec<_> = marks.map(|(at, _)| at).chain([bytes.len()]).collect();
    let mut sorted = BTreeMap::new();
    for span in starts.windows(2) {
        if let [file, record @ ..] = &bytes[span[0] + RECORD_MARK.len()..span[1]]
            && let Some(id) = record.first_chunk()
        {
            sorted.insert((usize::from(file & 1), u32::from_le_bytes(*id)), record);
        }
    }
    let mut writers = File::BOTH.map(Writer::new);
    for ((file, id), record) in sorted {
        writers[file].add(id, record)?;
    }
    let [portal, cell] = writers.map(Writer::finish);
    visit(Archive::from_bytes(portal?, cell?)?)
}

/// What a pack inflates to, since hardly any change to the pack itself would pass its checksum.
pub fn pack(content: &[u8]) -> Result<()> {
    drop(dat::pack::read(content, ""));
    visit(dat::pack::read(&zstd::bulk::compress(content, 1)?, "")?)
}

/// A capture of any kind, replayed on the sample world.
pub fn capture(bytes: &[u8]) -> Result<()> {
    static SAMPLE: LazyLock<Arc<World>> = LazyLock::new(|| Arc::new(World::sample()));
    replay(&SAMPLE, bytes).map(drop)
}

/// A zip file of captures.
pub fn zip(bytes: &[u8]) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    for path in capture::source::in_zip(file.path())?.unwrap_or_default() {
        assert!(path.starts_with(&file) && !path.iter().any(|part| part == ".."));
        capture::read(&path.into(), &capture::Options::default(), &mut |_| Ok(()))?;
    }
    Ok(())
}

/// A snapshot of either format.
pub fn snapshot(bytes: &[u8]) -> Result<()> {
    let mut record = snapshot::read(bytes)?;
    let (copy, options) = (record.clone(), diff::Options::default());
    assert!(diff::compare(&record, &copy, &options)?.is_clean());
    diff::keep_values(&mut record, &copy, options.tolerance);
    if record.is_format_1 { Ok(()) } else { reads_back(&record) }
}

pub fn observations(bytes: &[u8]) -> Result<()> {
    let (mut reader, mut recorder) = (Reader::new(bytes), Recorder::default());
    while let Some(observation) = reader.read(&mut |_| Err(anyhow!("there is no world")))? {
        recorder.observe(observation)?;
    }
    let record = recorder.finish();
    diff::compare(&record, &record, &diff::Options::default()).map(drop)
}

/// The arguments of a command, one on each line: builds, filters, ids, places and numbers.
pub fn arguments(bytes: &[u8]) -> Result<()> {
    let words = ["floodmark"].into_iter().chain(str::from_utf8(bytes)?.lines());
    Ok(cli::command().try_get_matches_from(words).map(drop)?)
}

/// A contract, or a project's `floodmark.toml`.
pub fn settings(bytes: &[u8]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(CONFIG);
    std::fs::write(&path, bytes)?;
    let readings = [
        Contract::read(&path, Some(&"retail".parse()?)).map(drop),
        Contract::read_for_sweep(&path, true).map(drop),
        Project::open(folder.path().into()).map(drop),
    ];
    readings.into_iter().fold(Err(anyhow!("it is neither")), Result::or)
}

fn visit(archive: Archive) -> Result<()> {
    let world = Arc::new(World::new(archive));
    for need in replay(&world, VISIT.as_bytes())? {
        world.hash(need)?;
    }
    Ok(())
}

struct Sides([Recorder; 2]);

impl Listener for Sides {
    fn event(&mut self, event: &Prepared) -> Result<()> {
        self.0.iter_mut().for_each(|recorder| recorder.event(event));
        Ok(())
    }

    fn observation(&mut self, side: usize, observation: Observation) -> Result<()> {
        self.0[side].observe(observation)
    }
}

/// Under the two rule sets that differ most. Gives the content that was needed.
fn replay(world: &Arc<World>, capture: &[u8]) -> Result<Vec<Content>> {
    let builds = ["retail".parse()?, "acdream-0d62a5ff".parse()?];
    let reading = capture::Options { world: Some(world.clone()), ..Default::default() };
    let options = replay::Options { allow_missing: true, ..Default::default() };
    let mut sides = Sides(Default::default());
    let outcome = replay::run(world, &builds, &options, &mut sides, |sink| {
        capture::read_from(capture, &reading, sink)
    })?;
    let [before, after] = sides.0.map(Recorder::finish);
    diff::compare(&before, &after, &diff::Options::default())?;
    reads_back(&before)?;
    Ok(outcome.needs.into_iter().collect())
}

/// Whatever could be written as a baseline must be readable, and the same when written again.
fn reads_back(record: &Snapshot) -> Result<()> {
    diff::ensure_comparable(record)?;
    let text = record.to_file();
    assert_eq!(snapshot::parse(&text).unwrap().to_file(), text);
    Ok(())
}
