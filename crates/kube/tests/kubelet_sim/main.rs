//! The model against Kubernetes' own code, as tools/kubelet-sim recorded it.
//!
//! | Variable | Effect |
//! |---|---|
//! | `RECORDINGS=a.json.gz,b.json.gz` | Reads these files, or the files of data/reference/kubelet whose names start so |
//! | `CASES=run-5s,job-*` | Compares only these cases |
//! | `VERBOSE=3` | Prints this many recorded and modelled pods of each case side by side |
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers may fail it")]

mod case;
mod compare;
mod statistics;
mod trace;
mod wording;

use std::path::{Path, PathBuf};

use case::Case;

/// The cases that differ. docs/accuracy.md says how.
const KNOWN: &[&str] = &["1.37 generated-1-73"];

/// The items of a variable that lists them with commas.
fn listed(variable: &str) -> Option<Vec<String>> {
    Some(std::env::var(variable).ok()?.split(',').map(str::to_owned).collect())
}

/// The files of data/reference/kubelet whose names start with `prefix`.
fn committed(prefix: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data/reference/kubelet");
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.file_name().unwrap().to_string_lossy().starts_with(prefix));
    files.sort();
    assert!(!files.is_empty(), "no recording is named {prefix}*");
    files
}

fn read<T: serde::de::DeserializeOwned>(file: &Path) -> T {
    let packed = flate2::read::GzDecoder::new(std::fs::File::open(file).unwrap());
    serde_json::from_str(&std::io::read_to_string(packed).unwrap()).unwrap()
}

fn is_chosen(case: &Case) -> bool {
    let matches = |pattern: &String| match pattern.strip_suffix('*') {
        Some(prefix) => case.name.starts_with(prefix),
        None => case.name == *pattern,
    };
    listed("CASES").is_none_or(|patterns| patterns.iter().any(matches))
}

/// Compares each chosen case of `files`, and returns those that differ, as `VERSION NAME`.
fn differing(files: &[PathBuf]) -> Vec<String> {
    let shown = std::env::var("VERBOSE").map_or(0, |count| count.parse().unwrap());
    let mut differing = Vec::new();
    for file in files {
        let cases: Vec<Case> = read::<Vec<Case>>(file).into_iter().filter(is_chosen).collect();
        let before = differing.len();
        for case in &cases {
            let label = case.label();
            let found = match case.scenario() {
                Ok(scenario) => {
                    trace::print_side_by_side(case, &scenario, shown);
                    compare::differences(case, &scenario)
                }
                Err(refusal) => vec![refusal.to_string()],
            };
            if !found.is_empty() {
                println!("{label}: {}", found.join("; "));
                differing.push(label);
            }
        }
        let agree = cases.len() - (differing.len() - before);
        println!("== {}: {agree} of {} agree", file.file_name().unwrap().display(), cases.len());
    }
    differing
}

#[test]
fn the_recorded_cases_agree() {
    let find = |name: &String| match Path::new(name) {
        path if path.is_file() => vec![path.to_owned()],
        _ => committed(name),
    };
    let names = listed("RECORDINGS");
    let is_whole = names.is_none() && listed("CASES").is_none();
    let names = names.unwrap_or(["loops", "behaviours", "generated"].map(str::to_owned).into());
    let mut differing = differing(&Vec::from_iter(names.iter().flat_map(find)));
    if is_whole {
        assert_eq!(differing, KNOWN);
    }
    differing.retain(|label| !KNOWN.contains(&label.as_str()));
    assert_eq!(differing, [""; 0]);
}

/// With its gate off, the API server drops a container's restart policy and rules in silence. The
/// model refuses them, since it would otherwise answer for another pod than the user wrote.
fn is_dropped_in_silence(case: &Case) -> bool {
    let names: &[&str] = match case.kubernetes.as_str() {
        "1.34" => &["container-policy", "rule", "restart-all"],
        _ => &[],
    };
    names.iter().any(|name| case.name.starts_with(name))
}

#[test]
fn what_kubernetes_refuses_is_refused() {
    let cases = committed("refusals").into_iter().flat_map(|file| read::<Vec<Case>>(&file));
    let wrong = cases.filter_map(|case| match (case.scenario(), &case.refusal) {
        (Ok(_), Some(refusal)) => Some(format!("{} is accepted: {refusal}", case.label())),
        (Err(_), None) if is_dropped_in_silence(&case) => None,
        (Err(error), None) => Some(format!("{} is refused: {error}", case.label())),
        _ => None,
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn descriptions_use_the_words_of_each_release() {
    let files = [committed("loops"), committed("behaviours")].concat();
    let mut cases: Vec<Case> = files.iter().flat_map(|file| read::<Vec<_>>(file)).collect();
    // The model has a first pull only as a later first start.
    cases.retain(|case| case.description.is_some() && case.first_pull == 0.0);
    cases.sort_by(|a, b| a.kubernetes.cmp(&b.kubernetes));
    let releases = cases.chunk_by(|a, b| a.kubernetes == b.kubernetes);
    let wrong: Vec<_> = releases.flat_map(wording::differences).collect();
    assert_eq!(wrong, [""; 0]);
}
