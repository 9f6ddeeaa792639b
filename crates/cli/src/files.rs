//! Reading the user's files, and writing a file whole or not at all.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crashloop_analysis::Chart;
use crashloop_kube::{ReadError, text};
use crashloop_report::Source;

use crate::error::{Error, Result};
use crate::output;

/// A file's name for messages. `-` is standard input.
pub(crate) fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

/// A file's name with a line of it, if one is known.
#[allow(dead_code)]
pub(crate) fn place(path: &Path, line: Option<usize>) -> String {
    line.map_or_else(|| name(path), |line| format!("{}: line {line}", name(path)))
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Reads a file, or standard input for `-`, and hands its text to `reader`.
#[allow(dead_code)]
pub(crate) fn read<T>(
    path: &Path,
    reader: impl FnOnce(&str) -> std::result::Result<T, ReadError>,
) -> Result<T> {
    Ok(source(path)?.read(reader)?)
}

/// Reads a file, or standard input for `-`.
pub(crate) fn source(path: &Path) -> Result<Source> {
    let unreadable = |source| Error::Io { action: "read", path: name(path), source };
    // A pipe can be read only once, and each compared scenario asks for it.
    static PIPES: Mutex<BTreeMap<PathBuf, Source>> = Mutex::new(BTreeMap::new());
    let mut seen = PIPES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(source) = seen.get(path) {
        return Ok(source.clone());
    }
    let bytes = match is_stdin(path) {
        true => read_bounded(io::stdin()),
        false => File::open(path).and_then(read_bounded),
    };
    let source = Source::new(name(path), bytes.map_err(unreadable)?)?;
    if is_stdin(path) || !path.is_file() {
        seen.insert(path.to_owned(), source.clone());
    }
    Ok(source)
}

/// Reads one byte past the limit, which is enough for the decoder to refuse it.
fn read_bounded(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(text::MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes beside `path` and then renames, so that a failure leaves any old file as it was.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || {
        // Through a link, the file that it points to is the one replaced.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = target.metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return std::fs::write(&target, bytes);
        }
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
    attempt().map_err(|source| Error::Io {
        action: "write",
        path: path.display().to_string(),
        source,
    })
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
