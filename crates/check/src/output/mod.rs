//! A review for people, for spreadsheets and for CI systems.

pub(crate) mod blocks;
mod ci;
mod github;
mod sarif;
pub(crate) mod tables;
