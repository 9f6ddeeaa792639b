//! Notes on the explanation of a paste.

use std::fmt;

/// A note on the explanation of a paste.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ExplainNote {}

impl fmt::Display for ExplainNote {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
