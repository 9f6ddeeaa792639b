//! The answers in sentences, tables and JSON.

pub(crate) mod figures;
pub(crate) mod findings;
pub(crate) mod json;
pub(crate) mod remarks;
pub(crate) mod sentences;
pub(crate) mod sweep;
