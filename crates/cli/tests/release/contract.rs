//! The command against `contract.json`, which lists what the released program printed: the flags in
//! each command's help, and for some answers the path of each JSON field and the CSV header.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::run::run;

fn released(part: &str) -> Map<String, Value> {
    let contract: Value = serde_json::from_str(include_str!("contract.json")).unwrap();
    contract[part].as_object().unwrap().clone()
}

/// Adds the path of every field, with an array standing for its items.
fn add_paths(value: &Value, path: &str, paths: &mut BTreeSet<String>) {
    paths.insert(path.trim_start_matches('.').to_owned());
    for (key, field) in value.as_object().into_iter().flatten() {
        add_paths(field, &format!("{path}.{key}"), paths);
    }
    value.as_array().into_iter().flatten().for_each(|item| add_paths(item, path, paths));
}

#[test]
fn every_released_flag_is_still_there() {
    for (command, flags) in released("flags") {
        let help = run(&format!("{command} -h")).answer();
        let listed = help.lines().map(str::trim_start).filter(|line| line.starts_with('-'));
        let listed: Vec<_> = listed.flat_map(|line| line.split([' ', ',', '[']).take(3)).collect();
        for flag in flags.as_str().unwrap().split(' ') {
            assert!(listed.contains(&flag), "crashloop {command} {flag}");
        }
    }
}

#[test]
fn every_released_json_field_is_still_there() {
    for (arguments, released) in released("answers") {
        let answer = serde_json::from_str(&run(&format!("{arguments} -o json")).stdout).unwrap();
        let mut paths = BTreeSet::new();
        add_paths(&answer, "", &mut paths);
        let wanted = released["json"].as_str().unwrap().split(' ');
        let missing: Vec<_> = wanted.filter(|path| !paths.contains(*path)).collect();
        assert!(missing.is_empty(), "crashloop {arguments}: {missing:?}");
    }
}

#[test]
fn the_released_csv_columns_keep_their_places() {
    for (arguments, released) in released("answers") {
        let Some(released) = released["csv"].as_str() else { continue };
        let csv = run(&format!("{arguments} -o csv")).stdout;
        let header: Vec<_> = csv.lines().next().unwrap().split(',').collect();
        let released: Vec<_> = released.split(',').collect();
        assert!(header.starts_with(&released), "crashloop {arguments}: {header:?}");
    }
}
