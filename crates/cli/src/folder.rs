//! The manifests in a folder.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// As `kubectl apply -f FOLDER` has them.
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// What a path stands for.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// The files to read, in the order of their names.
    pub files: Vec<PathBuf>,
    /// The folders that cannot be listed, and the manifests that are broken links.
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// The YAML and JSON files in a folder and below it. Any other path stands for itself.
///
/// Hidden files and folders are left out. Links are followed, but nothing is visited twice.
pub(crate) fn list(path: &Path) -> Listing {
    let mut listing = Listing::default();
    if path == Path::new("-") || !path.is_dir() {
        listing.files.push(path.to_owned());
        return listing;
    }
    let mut seen = HashSet::new();
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        let kind = entry.file_type();
        !is_hidden
            && (kind.is_dir() || (kind.is_file() && is_manifest(entry.path())))
            && entry.path().canonicalize().map_or(true, |real| seen.insert(real))
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    for step in walk.into_iter().filter_entry(is_wanted) {
        match step {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => listing.files.push(entry.into_path()),
            Err(error) => {
                let path = error.path().unwrap_or(path).to_owned();
                // A loop of links has no I/O error, and hides nothing.
                let cause = error.into_io_error().filter(|_| is_manifest(&path) || path.is_dir());
                listing.unreadable.extend(cause.map(|cause| (path, cause)));
            }
        }
    }
    listing
}

fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
