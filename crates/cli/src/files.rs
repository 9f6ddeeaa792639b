//! Reading the user's files, and writing a file whole or not at all.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crashloop_kube::text;
use crashloop_report::{Chart, Source};
use same_file::Handle;

use crate::error::{Error, Result, cannot};
use crate::{folder, output};

/// The exit status after Ctrl-C, as shells give it.
const INTERRUPTED: i32 = 130;

/// Every input that has been read, with its text if it is a pipe, which can be read only once.
static INPUTS: Mutex<BTreeMap<PathBuf, Option<Source>>> = Mutex::new(BTreeMap::new());
/// Held while a temporary file exists.
static WRITING: Mutex<()> = Mutex::new(());

/// A file's name for messages. `-` is standard input.
pub(crate) fn name(path: &Path) -> String {
    if is_stdin(path) { Source::PIPED.to_owned() } else { path.display().to_string() }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Reads a file, or standard input for `-`.
pub(crate) fn source(path: &Path) -> Result<Source> {
    let unreadable = |cause| cannot("read", &name(path), &cause);
    if let Some(Some(source)) = lock(&INPUTS).get(path) {
        return Ok(source.clone());
    }
    let bytes = match is_stdin(path) {
        true => read_bounded(io::stdin()),
        false => File::open(path).and_then(read_bounded),
    };
    let bytes = bytes.map_err(unreadable)?;
    let source =
        if is_stdin(path) { Source::piped(bytes) } else { Source::new(name(path), bytes) }?;
    let is_pipe = is_stdin(path) || !path.is_file();
    lock(&INPUTS).insert(path.to_owned(), is_pipe.then(|| source.clone()));
    Ok(source)
}

/// Reads the manifests in a folder and below it.
pub(crate) fn sources_in(folder: &Path) -> Vec<Result<Source>> {
    let listing = folder::list(folder);
    let read = listing.files.iter().map(|path| source(path));
    let unreadable =
        listing.unreadable.iter().map(|(path, cause)| Err(cannot("read", &name(path), cause)));
    read.chain(unreadable).collect()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads one byte past the limit, which is enough for the decoder to refuse it.
fn read_bounded(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(text::MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Refuses a path that leads to one of the inputs, by any name or link.
pub(crate) fn check_not_an_input(path: &Path) -> Result<()> {
    // Opening a pipe could wait for ever, and only a regular file can be overwritten.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(output) = handle(path) else { return Ok(()) };
    let is_output = |input: &&PathBuf| {
        let input = if is_stdin(input) { Handle::stdin().ok() } else { handle(input) };
        input.is_some_and(|input| input == output)
    };
    lock(&INPUTS).keys().find(is_output).map_or(Ok(()), |input| {
        let problem =
            format!("writing it would overwrite the input {}; give another name", name(input));
        Err(Error::input(path.display(), problem))
    })
}

/// Writes beside `path` and then renames, so that a failure leaves any old file as it was.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    check_not_an_input(path)?;
    let attempt = || {
        // Through a link, the file that it points to is the one replaced.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = target.metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return std::fs::write(&target, bytes);
        }
        // A signal now waits until the temporary file has been renamed or removed. Setting the
        // handler fails only if it is set already.
        let _writing = lock(&WRITING);
        let _ = ctrlc::set_handler(|| {
            let _writing = lock(&WRITING);
            std::process::exit(INTERRUPTED);
        });
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        let mut draft =
            tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        draft.write_all(bytes)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.persist(&target)?;
        Ok(())
    };
    attempt().map_err(|cause| cannot("write", &name(path), &cause))
}

/// Where a chart goes, with the format that its extension names.
#[derive(Clone, Debug)]
pub(crate) enum ChartFile {
    Svg(PathBuf),
    Png(PathBuf),
}

impl ChartFile {
    pub(crate) fn parse(text: &str) -> std::result::Result<Self, &'static str> {
        let path = PathBuf::from(text);
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "svg" => Ok(Self::Svg(path)),
            Some(extension) if extension == "png" => Ok(Self::Png(path)),
            _ => Err("the name must end in .svg or .png"),
        }
    }

    pub(crate) fn write(&self, chart: &Chart) -> Result<()> {
        let (path, bytes) = match self {
            Self::Svg(path) => (path, chart.svg()?.into_bytes()),
            Self::Png(path) => (path, chart.png()?),
        };
        write(path, &bytes)?;
        output::remark("wrote", &path.display().to_string());
        Ok(())
    }
}
