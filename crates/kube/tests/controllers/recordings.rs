//! Reads recordings of updates and CronJobs, and counts those that agree.

use std::path::{Path, PathBuf};

use crashloop_kernel::{Instant, Scenario, Span, Timing};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::case::Case;

pub(crate) struct Recording<Trace> {
    pub scenario: Scenario,
    pub end: Instant,
    /// Whether there were old pods.
    pub is_update: bool,
    pub traces: Vec<Trace>,
}

pub(crate) fn committed(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data/reference/kubelet").join(name)
}

pub(crate) fn trials(count: u64) -> impl Iterator<Item = Timing> {
    (0..count).map(|trial| Timing::Sampled { seed: 0, trial })
}

pub(crate) fn at(seconds: f64) -> Instant {
    Instant::at(Span::from_secs_f64(seconds))
}

/// The cases of the set `name` in which `differences` finds any, as `VERSION NAME`.
pub(crate) fn differing<Trace: DeserializeOwned>(
    name: &str,
    differences: impl Fn(&Recording<Trace>) -> Vec<String>,
) -> Vec<String> {
    let files: Vec<PathBuf> = match std::env::var(name.to_uppercase()) {
        Ok(files) => files.split(',').map(PathBuf::from).collect(),
        Err(_) => {
            let all = committed("").read_dir().unwrap().map(|entry| entry.unwrap());
            let of_set = all.filter(|entry| {
                entry.file_name().to_string_lossy().starts_with(&format!("{name}-1."))
            });
            of_set.map(|entry| entry.path()).collect()
        }
    };
    assert!(!files.is_empty(), "no recording is named {name}-*");
    let chosen = std::env::var("CASES").ok();
    let mut differing = Vec::new();
    for file in files {
        let packed = flate2::read::GzDecoder::new(std::fs::File::open(&file).unwrap());
        let mut cases: Vec<Value> =
            serde_json::from_str(&std::io::read_to_string(packed).unwrap()).unwrap();
        assert!(!cases.is_empty());
        cases.retain(|case| {
            chosen.as_ref().is_none_or(|all| all.split(',').any(|one| case["name"] == one))
        });
        let (count, before) = (cases.len(), differing.len());
        for (label, recording) in cases.into_iter().map(read) {
            let found = differences(&recording);
            if !found.is_empty() {
                println!("{label}: {}", found.join("; "));
                differing.push(label);
            }
        }
        println!("== {}: {} of {count} agree", file.display(), count - (differing.len() - before));
    }
    differing
}

fn read<Trace: DeserializeOwned>(mut case: Value) -> (String, Recording<Trace>) {
    let [old_for, nodes, _, traces] = ["oldFor", "nodes", "createdWithin", "traces"]
        .map(|key| case.as_object_mut().unwrap().remove(key).unwrap_or_default());
    let case: Case = serde_json::from_value(case).unwrap();
    let mut setup = case.scenario().unwrap_or_else(|e| panic!("{}: {e}", case.label())).to_setup();
    if let Some(nodes) = nodes.as_u64() {
        setup.workload.set_replicas(nodes as u32);
    }
    let recording = Recording {
        scenario: setup.validate().unwrap(),
        end: case.end(),
        is_update: old_for.as_f64() > Some(0.0),
        traces: serde_json::from_value(traces).unwrap(),
    };
    (case.label(), recording)
}
