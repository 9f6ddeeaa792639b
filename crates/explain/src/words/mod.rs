//! Findings as sentences, commands, tables and a chart.

pub(crate) mod commands;
pub(crate) mod outlook;
pub(crate) mod overview;
pub(crate) mod page;
pub(crate) mod timeline;
pub(crate) mod times;
pub(crate) mod verdict;
