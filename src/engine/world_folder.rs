//! A world as a folder with the two data files, which is how other programs read one.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use floodmark_physics::dat::{self, Archive, File};

use super::process::Scratch;
use crate::support::files;

/// The folder of one world. A world that came from none is written to a temporary one, once.
#[derive(Default)]
pub struct WorldFolder(Mutex<Option<Scratch>>);

impl WorldFolder {
    /// Its absolute path.
    pub fn of(&self, world: &Archive) -> Result<PathBuf> {
        if let Some(home) = world.home() {
            return Ok(home.to_owned());
        }
        let mut copy = self.0.lock().expect("no thread panics while writing the files");
        if let Some(scratch) = &*copy {
            return Ok(scratch.path().to_owned());
        }
        let scratch = Scratch::within(&std::env::temp_dir(), "floodmark-world-")?;
        scratch.fill(|folder| write(world, folder))?;
        Ok(copy.insert(scratch).path().to_owned())
    }
}

/// Writes every record that is held as two data files in `folder`, which is made if need be. Each
/// file appears whole or not at all. A folder that has other data files is refused.
pub fn write(world: &Archive, folder: &Path) -> Result<()> {
    let contents = [world.data_file(File::Portal)?, world.data_file(File::Cell)?];
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut missing = Vec::new();
    for (file, content) in File::BOTH.into_iter().zip(contents) {
        match dat::name_in(folder, file)? {
            // It could be the user's only copy of the game's own file.
            Some(name) => ensure!(
                *dat::map(&folder.join(&name))? == content,
                "{} already has {}, with other content; remove it, or name another folder",
                folder.display(),
                name.display()
            ),
            None => missing.push((folder.join(file.name()), content)),
        }
    }
    missing.iter().try_for_each(|(path, content)| files::write(path, content))
}
