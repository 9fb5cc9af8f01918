//! Writes the embedded sample again, with the proving ground as it is built today.

use std::error::Error;

use floodmark_builder::sample;
use floodmark_physics::dat::pack;

fn main() -> Result<(), Box<dyn Error>> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../physics/src/dat/sample.pack");
    let bytes = pack::write(&sample::rebuilt(), None)?;
    // Writing the same bytes would rebuild every crate for nothing.
    if std::fs::read(path)? != bytes {
        std::fs::write(path, bytes)?;
    }
    Ok(())
}
