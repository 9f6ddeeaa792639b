//! The errors that every level of a manifest can have.

use crate::yaml::Node;
use crate::{ErrorKind, ReadError};

/// Says which object, container or probe an error is about.
pub(super) fn within(what: &str, mut error: ReadError) -> ReadError {
    if error.kind == ErrorKind::Invalid {
        error.message = format!("{what}: {}", error.message);
    }
    error
}

/// The mapping for `key`, which `parent` must have.
pub(super) fn required<'n>(parent: &'n Node, key: &str) -> Result<&'n Node, ReadError> {
    parent.mapping(key)?.ok_or_else(|| missing(parent, key))
}

pub(super) fn missing(parent: &Node, key: &str) -> ReadError {
    parent.invalid(format!("{key} is missing or empty; add it, or check its indentation"))
}
