//! Notes on a check of alert rules.

use std::fmt;

/// A note on a check of alert rules.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlertNote {}

impl AlertNote {
    /// Lines to copy, shown under the sentence.
    pub(super) fn block(&self) -> Option<&str> {
        None
    }
}

impl fmt::Display for AlertNote {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
