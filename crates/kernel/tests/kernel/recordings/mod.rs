//! The model against data/reference. With `--nocapture` these print the tables of docs/accuracy.md.

mod clusters;
mod timings;
mod watches;

use std::collections::HashMap;
use std::path::Path;

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

/// The rows of a file in data/reference, by column name.
fn rows(file: &str) -> Vec<HashMap<String, String>> {
    let text = read(&format!("data/reference/{file}"));
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}
