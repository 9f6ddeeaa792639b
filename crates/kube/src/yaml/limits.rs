//! How large a file may be.

use crate::{ErrorKind, ReadError};

/// The deepest schemas of custom resources nest about 40 levels.
pub(super) const MOST_DEPTH: usize = 200;
/// A pod in a dump has about 500 keys and values.
pub(super) const MOST_VALUES: usize = 20_000_000;
/// A pod in a dump has about 500 of these too.
const MOST_LINES_AND_COMMAS: usize = 12_000_000;
pub(super) const MOST_ALIASED_VALUES: usize = 2_000_000;

/// Refuses at a glance nearly all that would take many seconds to pass [`MOST_VALUES`].
pub(super) fn check_breadth(text: &str) -> Result<(), ReadError> {
    let count = |marks: &[u8]| text.bytes().filter(|byte| marks.contains(byte)).count();
    let problem = match count(b"\n,") {
        _ if text.len() <= MOST_LINES_AND_COMMAS => return Ok(()),
        breaks if breaks > MOST_LINES_AND_COMMAS => {
            format!("there are more than {MOST_LINES_AND_COMMAS} lines and commas")
        }
        // Each of these marks begins a value.
        breaks if breaks + count(b"[{") + begun_by_word(text) > MOST_VALUES => {
            format!("there are more than {MOST_VALUES} values")
        }
        _ => return Ok(()),
    };
    Err(ReadError { line: None, ..too_large(0, problem) })
}

/// How many values follow a key's colon or an item's dash.
fn begun_by_word(text: &str) -> usize {
    let begins = |pair: &&[u8]| matches!(pair, [b':' | b'-' | b'?', b' ' | b'\n'] | [b':', b'"']);
    text.as_bytes().windows(2).filter(begins).count()
}

pub(super) fn too_deep(line: u32) -> ReadError {
    too_large(line, format!("values are nested more than {MOST_DEPTH} deep"))
}

pub(super) fn too_large(line: u32, problem: String) -> ReadError {
    let message = format!("{problem}, which is the limit; pass only the objects that you need");
    ReadError::new(ErrorKind::TooLarge, Some(line as usize), message)
}
