//! A world's records, whether they come from a folder, a pack or memory.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::container::{Container, Entry, Header, NodeCache, Writer};
use super::reader::Reader;
use super::{DataError, File, Iterations, Record, RecordId, Result, folder, pack};

/// The two data files of a world. Opening reads their headers and nothing more, and a damaged
/// record fails alone, when it is asked for. A clone shares the bytes.
#[derive(Clone)]
pub struct Archive {
    /// In the order of [`File::BOTH`].
    files: [DataFile; 2],
    /// In a pack of part of a world, the records that the whole world is known to lack.
    absent: Option<Arc<BTreeSet<RecordId>>>,
    /// The folder that it was opened from.
    home: Option<PathBuf>,
}

/// Bytes that hold a data file: mapped, owned, or part of an inflated pack.
#[derive(Clone)]
pub(super) struct DataFile {
    /// What messages call it.
    name: String,
    store: Arc<dyn AsRef<[u8]> + Send + Sync>,
    range: Range<usize>,
    header: Header,
    directory: Arc<NodeCache>,
}

impl DataFile {
    pub fn new(
        file: File,
        name: String,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self> {
        let range = 0..bytes.as_ref().len();
        Self::within(file, name, Arc::new(bytes), range)
    }

    pub fn within(
        file: File,
        name: String,
        store: Arc<dyn AsRef<[u8]> + Send + Sync>,
        range: Range<usize>,
    ) -> Result<Self> {
        let unusable = |why: &dyn Display| DataError::Unusable(format!("cannot use {name}: {why}"));
        let container = Container::new(&(*store).as_ref()[range.clone()]);
        let header = container.map_err(|why| unusable(&why))?.header();
        if header.file != file {
            let content = header.file.name();
            return Err(unusable(&format!(
                "it has the content of {content}; give each file its own name"
            )));
        }
        Ok(Self { name, store, range, header, directory: Arc::default() })
    }

    fn container(&self) -> Container<'_> {
        Container::with_header(self.header, &(*self.store).as_ref()[self.range.clone()])
    }
}

impl Archive {
    /// Opens a folder that holds the two data files, in any letter case, or a pack.
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            let home = path::absolute(path).map_err(folder::failed("open", path))?;
            return Ok(Self { home: Some(home), ..Self::new(folder::open(path)?, None) });
        }
        let bytes = folder::map(path).map_err(folder::failed("open", path))?;
        pack::read(&bytes, &path.display().to_string())
    }

    /// The embedded synthetic world. Its ids overlap the game's and mean nothing there.
    pub fn sample() -> Self {
        pack::read(include_bytes!("sample.pack"), "the sample world")
            .expect("the embedded pack is valid")
    }

    /// A world from the bytes of its two data files.
    pub fn from_bytes(portal: Vec<u8>, cell: Vec<u8>) -> Result<Self> {
        let open = |file: File, bytes| DataFile::new(file, file.name().into(), bytes);
        Ok(Self::new([open(File::Portal, portal)?, open(File::Cell, cell)?], None))
    }

    pub(super) fn new(files: [DataFile; 2], absent: Option<BTreeSet<RecordId>>) -> Self {
        Self { files, absent: absent.map(Arc::new), home: None }
    }

    /// Whether this is a pack of only the records that some traces need.
    pub fn is_partial(&self) -> bool {
        self.absent.is_some()
    }

    pub(super) fn known_absent(&self) -> Option<&BTreeSet<RecordId>> {
        self.absent.as_deref()
    }

    /// One file's header and directory.
    pub fn container(&self, file: File) -> Container<'_> {
        self.files[file as usize].container()
    }

    /// Whether the world has a record. A partial pack that cannot tell gives [`DataError::NotPacked`].
    pub fn contains(&self, id: RecordId) -> Result<bool> {
        Ok(self.entry(id)?.is_some())
    }

    /// A record's inflated bytes, or `None` if the world has no such record. A partial pack that
    /// cannot tell gives [`DataError::NotPacked`].
    pub fn read(&self, id: RecordId) -> Result<Option<Cow<'_, [u8]>>> {
        let read = |entry| self.container(id.file).read(&entry).map_err(self.damaged(id));
        self.entry(id)?.map(read).transpose()
    }

    /// Reads and parses a record.
    pub fn get<T: Record>(&self, id: u32) -> Result<Option<T>> {
        let record = RecordId::of::<T>(id);
        let parse = |bytes: Cow<[u8]>| T::parse(id, &bytes).map_err(self.damaged(record));
        self.read(record)?.map(parse).transpose()
    }

    /// The ids in a range that are held, ascending. A partial pack lists only what was packed.
    pub fn ids(&self, file: File, range: RangeInclusive<u32>) -> Result<Vec<u32>> {
        Ok(self.entries(file, range, 0)?.iter().map(|entry| entry.id).collect())
    }

    /// The entries of those of [`Self::ids`] whose low word is at least `low`.
    pub fn entries(&self, file: File, range: RangeInclusive<u32>, low: u16) -> Result<Vec<Entry>> {
        self.container(file).entries_from_low(range, low).map_err(|why| {
            let name = self.name(file);
            DataError::Unusable(format!(
                "cannot list the records of {name}; replace it with a sound copy: {why}"
            ))
        })
    }

    /// [`Self::get`], with no search of the directory.
    pub fn get_at<T: Record>(&self, entry: &Entry) -> Result<T> {
        let record = RecordId::of::<T>(entry.id);
        let bytes = self.container(T::FILE).read(entry).map_err(self.damaged(record))?;
        T::parse(entry.id, &bytes).map_err(self.damaged(record))
    }

    /// The word of flags that follows a model's id, without the rest of the record.
    pub fn flags_at(&self, entry: &Entry) -> Result<u32> {
        let record = RecordId::portal(entry.id);
        let size = if entry.compressed { entry.size } else { entry.size.min(8) };
        let start = self.container(record.file).read(&Entry { size, ..*entry });
        let start = start.map_err(self.damaged(record))?;
        let mut reader = Reader::new(&start);
        reader.u32().and_then(|_id| reader.u32()).map_err(self.damaged(record))
    }

    /// How many patches a file has had, if it says. The last retail files have 2072 and 982.
    pub fn iteration(&self, file: File) -> Result<Option<u32>> {
        let id = RecordId { file, id: Iterations::ID };
        let parse = |bytes: Cow<[u8]>| Iterations::parse(&bytes).map_err(self.damaged(id));
        Ok(self.read(id)?.map(parse).transpose()?.map(|set| set.count))
    }

    /// The absolute path of the folder that it was opened from, if any.
    pub fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }

    /// A new data file of every record that is held.
    pub fn data_file(&self, file: File) -> Result<Vec<u8>> {
        self.rewrite(file, self.ids(file, 0..=u32::MAX)?)
    }

    /// A new data file of those of the ascending `ids` that exist.
    pub(super) fn rewrite(&self, file: File, ids: Vec<u32>) -> Result<Vec<u8>> {
        let mut writer = Writer::new(file);
        for id in ids {
            if let Some(bytes) = self.read(RecordId { file, id })? {
                writer.add(id, &bytes)?;
            }
        }
        writer.finish()
    }

    fn entry(&self, id: RecordId) -> Result<Option<Entry>> {
        let file = &self.files[id.file as usize];
        let entry = file.container().find_with(&file.directory, id.id).map_err(self.damaged(id))?;
        match &self.absent {
            Some(absent) if entry.is_none() && !absent.contains(&id) => {
                Err(DataError::NotPacked(id))
            }
            _ => Ok(entry),
        }
    }

    fn name(&self, file: File) -> &str {
        &self.files[file as usize].name
    }

    fn damaged<E: Display>(&self, record: RecordId) -> impl FnOnce(E) -> DataError {
        move |cause| {
            let file = self.name(record.file).to_owned();
            DataError::Damaged { record, file, cause: cause.to_string() }
        }
    }
}
