//! From a file's bytes to plain text.

use crate::{ErrorKind, ReadError};

/// No input may be larger than this: 256 MiB.
pub const MOST_BYTES: usize = 256 << 20;

/// Decodes UTF-8, or UTF-16 behind a byte-order mark, with every line ending turned into `\n`. A
/// byte that is neither becomes the replacement character.
///
/// ```
/// use crashloop_kube::text::decode;
///
/// assert_eq!(decode(b"\xFF\xFEo\0k\0\r\0\n\0")?, "ok\n");
/// assert_eq!(decode(b"caf\xE9\r")?, "caf\u{fffd}\n");
/// # Ok::<(), crashloop_kube::ReadError>(())
/// ```
///
/// # Errors
/// If the text has a NUL, or the bytes exceed [`MOST_BYTES`].
pub fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    check_size(bytes.len())?;
    let text = plain_lines(encoding_rs::UTF_8.decode(bytes).0.into_owned());
    let Some(at) = text.find('\0') else { return Ok(text) };
    let message = "not text, as it has a NUL byte; unpack an archive, save a workbook as CSV, and \
                   save anything else as UTF-8";
    Err(ReadError::new(ErrorKind::Encoding, Some(1 + text[..at].matches('\n').count()), message))
}

pub(crate) fn check_size(bytes: usize) -> Result<(), ReadError> {
    if bytes > MOST_BYTES {
        let limit = MOST_BYTES >> 20;
        let message = format!("larger than the limit of {limit} MiB; pass only the part you need");
        return Err(ReadError::new(ErrorKind::TooLarge, None, message));
    }
    Ok(())
}

fn plain_lines(mut text: String) -> String {
    // Files joined with `cat` have marks in the middle, and text converted twice has two CRs.
    for (old, new) in [("\u{feff}", ""), ("\r\r\n", "\n"), ("\r\n", "\n"), ("\r", "\n")] {
        if text.contains(old) {
            text = text.replace(old, new);
        }
    }
    // DOS ends a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\x1a').len());
    text
}
