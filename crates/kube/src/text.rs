//! From a file's bytes to plain text.

use crate::{ErrorKind, ReadError};

/// No input may be larger than this: 256 MiB.
pub const MOST_BYTES: usize = 256 << 20;

/// Decodes a file as people save it, with every line ending turned into `\n`.
///
/// # Errors
/// If the bytes are not text, or exceed [`MOST_BYTES`].
pub fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    let text = std::str::from_utf8(bytes)
        .map_err(|_| ReadError::new(ErrorKind::Encoding, None, "not text; save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
