//! Why there is no answer: the library's errors, and those of files.

use std::io;

pub(crate) use crashloop_report::{Error, Result};

/// `cannot read pod.yaml: ...`
pub(crate) fn cannot(action: &str, what: &str, cause: &io::Error) -> Error {
    Error::Usage(format!("cannot {action} {what}: {cause}"))
}
