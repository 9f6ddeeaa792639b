//! Pastes, as people really make them.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail loudly")]

mod details;
mod properties;
mod tables;

const DESCRIBE: &str = include_str!("../../../../../data/pastes/describe.txt");
const YAML: &str = include_str!("../../../../../data/pastes/pod.yaml");
const JSON: &str = include_str!("../../../../../data/pastes/pods.json");
const TABLE: &str = include_str!("../../../../../data/pastes/get-pods.txt");
