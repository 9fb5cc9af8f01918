//! Opening what users point at, right and wrong.

use std::fs;

use floodmark::engine::world_folder;
use floodmark_physics::dat::{Archive, File, RecordId};
use tempfile::TempDir;

use super::assert_refused;
use crate::support::bytes::bytes;
use crate::support::project::Project;
use crate::support::world::WorldBuilder;

const HUMAN: RecordId = RecordId::portal(0x0200_0001);

fn folder_of(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::with_prefix("Asheron's Çall ").unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

/// Opens a folder whose portal file has been changed.
fn open_with_portal(change: impl FnOnce(&mut Vec<u8>)) -> anyhow::Result<bool> {
    let [mut portal, cell] = WorldBuilder::new().files();
    change(&mut portal);
    let folder = folder_of(&[("client_portal.dat", &portal), ("client_cell_1.dat", &cell)]);
    Ok(Archive::open(folder.path())?.contains(HUMAN)?)
}

fn open_with_header(offset: usize, field: Vec<u8>) -> anyhow::Result<bool> {
    open_with_portal(|portal| portal[offset..][..field.len()].copy_from_slice(&field))
}

#[test]
fn names_may_have_any_letter_case() {
    let [portal, cell] = WorldBuilder::new().files();
    let folder = folder_of(&[("CLIENT_PORTAL.DAT", &portal), ("Client_Cell_1.dat", &cell)]);
    assert!(Archive::open(folder.path()).unwrap().contains(HUMAN).unwrap());
}

#[test]
fn other_kinds_of_file_are_told_by_content() {
    assert_refused(open_with_header(0x14C, bytes![1, *b"HiFi"]), "client_highres.dat");
    assert_refused(open_with_header(0x14C, bytes![3, 1]), "a language file");
    assert_refused(open_with_header(0x14C, bytes![2, 1]), "the content of client_cell_1.dat");
    assert_refused(open_with_header(0x14C, bytes![1, 5]), "unknown kind");
    assert_refused(open_with_header(0x12C, bytes![0x5442, [0; 5]]), "before Throne of Destiny");
    assert_refused(open_with_header(0x140, bytes![0]), "not one of the game's data files");
    assert_refused(open_with_header(0x144, bytes![4]), "a block size of 4");
    assert_refused(open_with_header(0x144, bytes![65_537]), "a block size of 65537");
    assert!(open_with_header(0x12C, bytes![0x5442]).unwrap(), "that offset is in the journal");
}

#[test]
fn a_cut_off_file_is_refused_and_a_longer_one_is_not() {
    assert_refused(
        open_with_portal(|file| file.truncate(2000)),
        "client_portal.dat: it is cut off",
    );
    assert_refused(open_with_portal(|file| file.truncate(0x18F)), "not one of the game's");
    assert_refused(open_with_portal(Vec::clear), "not one of the game's");
    assert!(open_with_portal(|file| file.extend([0; 99])).unwrap());
}

#[test]
fn a_wrong_path_says_what_a_world_is() {
    let [portal, _] = WorldBuilder::new().files();
    let folder =
        folder_of(&[("client_portal.dat", &portal), ("notes.txt", b"hello"), ("empty", b"")]);
    let open = |name: &str| Archive::open(&folder.path().join(name));
    assert_refused(open(""), "has no client_cell_1.dat");
    assert_refused(open("client_portal.dat"), "it is one data file; name the folder");
    assert_refused(open("notes.txt"), "notes.txt as a world: it is not a pack");
    assert_refused(open("empty"), "it is not a pack");
    assert_refused(open("nowhere"), "cannot open");
    Project::bare().run("sweep --world nowhere", 2).complains("a world is a folder with");
    let old = folder_of(&[("Portal.dat", b""), ("cell.dat", b"")]);
    assert_refused(Archive::open(old.path()), "its Portal.dat is from before Throne of Destiny");
}

#[test]
fn the_sample_written_out_is_the_same_world() {
    let (sample, parent) = (Archive::sample(), TempDir::new().unwrap());
    let folder = parent.path().join("not/made/yet");
    world_folder::write(&sample, &folder).unwrap();
    let copy = Archive::open(&folder).unwrap();
    assert!(crate::support::records(&copy) == crate::support::records(&sample));
    assert_eq!(File::BOTH.map(|file| copy.iteration(file).unwrap()), [Some(2072), Some(982)]);
}

#[test]
fn writing_out_never_replaces_other_data_files() {
    let [portal, _] = WorldBuilder::new().files();
    let folder = folder_of(&[("Client_Cell_1.dat", &portal)]);
    assert_refused(
        world_folder::write(&Archive::sample(), folder.path()),
        "already has Client_Cell_1.dat",
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    let folder = WorldBuilder::new().folder();
    assert_refused(
        world_folder::write(&Archive::sample(), folder.path()),
        "already has client_portal.dat",
    );
    assert!(fs::read(folder.path().join("client_portal.dat")).unwrap() == portal);
    world_folder::write(&WorldBuilder::new().archive(), folder.path())
        .expect("the same files again");
}
