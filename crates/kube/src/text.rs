//! From a file's bytes to plain text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{ErrorKind, ReadError};

/// No input may be larger than this: 256 MiB.
pub const MOST_BYTES: usize = 256 << 20;

/// How files that are mistaken for text begin, and what to do with each.
const SIGNATURES: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "this is a workbook or a zip archive, not text; save it as CSV, or unpack it"),
    (b"\xD0\xCF\x11\xE0", "this is an Office file, not text; save it as CSV"),
    (
        b"\x1F\x8B",
        "this is compressed with gzip; unpack it, or render a chart with `helm template`",
    ),
    (b"{\\rtf", "this is rich text; save it as plain text"),
    (b"\xFF\xFE\0\0", "this is UTF-32; save it as UTF-8"),
    (b"\0\0\xFE\xFF", "this is UTF-32; save it as UTF-8"),
];

/// Decodes a file as people save it, with every line ending turned into `\n`.
///
/// It reads UTF-8 and UTF-16, with or without byte-order marks, and falls back on Windows-1252.
///
/// ```
/// use crashloop_kube::text::decode;
///
/// assert_eq!(decode(b"\xFF\xFEo\0k\0\r\0\n\0")?, "ok\n");
/// assert_eq!(decode(b"caf\xE9\r")?, "café\n");
/// # Ok::<(), crashloop_kube::ReadError>(())
/// ```
///
/// # Errors
/// If the bytes are not text, or exceed [`MOST_BYTES`].
pub fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    check_size(bytes.len())?;
    if let Some(&(_, message)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(ReadError::new(ErrorKind::Encoding, None, message));
    }
    let text = plain_lines(characters(bytes)?);
    match text.bytes().position(is_binary) {
        None => Ok(text),
        Some(at) => {
            let line = 1 + text[..at].matches('\n').count();
            let byte = text.as_bytes()[at];
            let message = format!("not text (it has the byte {byte:#04x}); save it as UTF-8 text");
            Err(ReadError::new(ErrorKind::Encoding, Some(line), message))
        }
    }
}

pub(crate) fn check_size(bytes: usize) -> Result<(), ReadError> {
    if bytes > MOST_BYTES {
        let limit = MOST_BYTES >> 20;
        let message = format!("larger than the limit of {limit} MiB; pass only the part you need");
        return Err(ReadError::new(ErrorKind::TooLarge, None, message));
    }
    Ok(())
}

fn characters(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let bytes = &bytes[mark..];
    match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => Ok(text),
        None if encoding == UTF_8 => Ok(mixed(bytes).into()),
        None => {
            let message = "damaged UTF-16, or not text at all; save it as UTF-8 text";
            Err(ReadError::new(ErrorKind::Encoding, None, message))
        }
    }
}

/// UTF-16 shows in the zero half of each ASCII character.
fn guess(bytes: &[u8]) -> &'static Encoding {
    let pairs = || bytes.chunks_exact(2).take(1000);
    let mostly_zero = |half: usize| 2 * pairs().filter(|p| p[half] == 0).count() > pairs().count();
    match (mostly_zero(0), mostly_zero(1)) {
        (false, true) => UTF_16LE,
        (true, false) => UTF_16BE,
        _ => UTF_8,
    }
}

/// Reads what is not UTF-8 as Windows-1252, so that a file edited in both keeps all its letters.
fn mixed(bytes: &[u8]) -> String {
    let pieces = bytes.utf8_chunks().flat_map(|chunk| {
        [chunk.valid().into(), WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0]
    });
    pieces.collect::<String>()
}

fn plain_lines(text: Cow<'_, str>) -> String {
    let mut text = text.into_owned();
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

/// Whether it is a control character that no terminal session or editor leaves in text.
fn is_binary(byte: u8) -> bool {
    matches!(byte, 0..=2 | 5..=6 | 0x10..=0x19 | 0x1c..=0x1f)
}
