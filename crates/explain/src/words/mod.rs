//! Findings as sentences, commands, tables and a chart.

mod account;
mod commands;
pub(crate) mod csv;
mod doubts;
mod flags;
pub(crate) mod job;
mod misfit;
pub(crate) mod outlook;
pub(crate) mod overview;
pub(crate) mod page;
pub(crate) mod pod;
pub(crate) mod timeline;
mod times;
mod verdict;
mod why;
