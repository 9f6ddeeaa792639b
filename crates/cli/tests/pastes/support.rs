//! Asking `explain`, and reading its JSON.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

use crate::run::{piped, root};

pub(crate) fn stdout(arguments: &str, input: &str) -> String {
    piped(input, arguments).answer()
}

pub(crate) fn refusal(arguments: &str, input: &str) -> String {
    let output = piped(input, arguments);
    output.is_refused(&[]);
    output.stderr
}

pub(crate) fn answer(arguments: &str, input: &str) -> Value {
    serde_json::from_str(&stdout(&format!("{arguments} -o json"), input)).unwrap()
}

pub(crate) fn pods(flags: &str, input: &str) -> Vec<Value> {
    answer(&format!("explain {flags}"), input)["pods"].as_array().unwrap().clone()
}

pub(crate) fn kinds(pod: &Value) -> Vec<&str> {
    pod["readings"].as_array().unwrap().iter().map(|r| r["kind"].as_str().unwrap()).collect()
}

pub(crate) fn bounds(range: &Value) -> Option<(f64, f64)> {
    range["low"].as_f64().zip(range["high"].as_f64())
}

pub(crate) fn covers(range: &Value, seconds: f64) -> bool {
    bounds(range).is_some_and(|(low, high)| low <= seconds && seconds <= high)
}

pub(crate) fn width(range: &Value) -> f64 {
    bounds(range).map_or(f64::INFINITY, |(low, high)| high - low)
}

pub(crate) fn draws<S: Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    let config =
        Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new(config);
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// A file in `data/pastes`.
pub(crate) fn pasted(path: &str) -> String {
    std::fs::read_to_string(root().join("data/pastes").join(path)).unwrap()
}

/// Asserts that a text has all of `phrases`, and none of those that begin with `!`.
#[track_caller]
pub(crate) fn reads(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        let holds =
            phrase.strip_prefix('!').map_or(text.contains(phrase), |not| !text.contains(not));
        assert!(holds, "{phrase:?} does not hold for:\n{text}");
    }
}

/// The one pod in a paste.
#[track_caller]
pub(crate) fn only(paste: &str) -> Value {
    let mut pods = pods("", paste);
    assert_eq!(pods.len(), 1, "{pods:?}");
    pods.remove(0)
}

/// A pod's verdict and its likeliest kind, as in `looping crash`.
pub(crate) fn gist(pod: &Value) -> String {
    let kind = kinds(pod).first().copied().unwrap_or("-");
    format!("{} {kind}", pod["verdict"].as_str().unwrap())
}

#[track_caller]
pub(crate) fn says(item: &Value, phrase: &str) {
    let text = format!("{} {}", item["answer"], item["notes"]);
    assert!(text.contains(phrase), "{phrase:?} is not in {text}");
}
