//! The lines of `kubectl describe`, without the times and counts that differ from pod to pod.

use std::collections::BTreeMap;

use crate::case::Case;
use crate::trace::describe;

const TRIALS: u64 = 90;
/// The model prints no handler. A probe that lacks its port keeps its own on kubelet-sim.
const HANDLERS: [&str; 2] = ["exec [check] ", "http-get http://:http/ "];
const FIELDS: [&str; 10] = [
    "Status:",
    "State:",
    "Last State:",
    "Reason:",
    "Message:",
    "Exit Code:",
    "Ready:",
    "Liveness:",
    "Readiness:",
    "Startup:",
];

/// The modelled fields, the conditions, and the type, reason and message of the kubelet's events.
fn lines(description: &str) -> Vec<String> {
    let all: Vec<_> =
        description.lines().map(|line| Vec::from_iter(line.split_whitespace())).collect();
    let value = |label| all.iter().find(|words| words.first() == Some(&label)).unwrap()[1];
    let pod = format!("{}_{}(", value("Name:"), value("Namespace:"));
    let kept = all.iter().filter_map(|words| match words[..] {
        [_, "True" | "False"] => Some(words.join(" ")),
        ["Normal" | "Warning", ..] => {
            let from = words.iter().position(|&word| word == "kubelet")?;
            Some([&words[..2], &words[from + 1..]].concat().join(" "))
        }
        _ => Some(words.join(" ")).filter(|line| FIELDS.iter().any(|f| line.starts_with(f))),
    });
    // kubelet-sim renames the images that a node lacks, and turns each probe into one command.
    let without_images = |line: String| Vec::from_iter(line.split('"').step_by(2)).join("\"");
    // Only an exec probe "errors" on a container that has exited; the others fail. And unlike a real
    // runtime, kubelet-sim's leaves no message in the status of a container that it cannot start.
    kept.filter(|line| !line.contains("probe errored") && line != "Message: <the runtime's error>")
        .map(|line| without_images(line.replace(&pod, "pod(")))
        .map(|line| HANDLERS.iter().fold(line, |line, handler| line.replace(handler, "")))
        .map(|line| line.split(" (lasts").next().unwrap().to_owned())
        .collect()
}

/// What only a cluster knows stands in angle brackets at the end of a modelled line.
fn matches(modelled: &str, recorded: &str) -> bool {
    modelled.split_once('<').map_or(modelled == recorded, |(known, _)| recorded.starts_with(known))
}

/// The recorded lines that no trial of any case prints, and the lines that every trial of a case
/// prints and no recording has.
pub(crate) fn differences(cases: &[Case]) -> Vec<String> {
    let (mut recorded, mut possible, mut certain) = (BTreeMap::new(), Vec::new(), BTreeMap::new());
    for case in cases {
        let Some(description) = &case.description else { continue };
        recorded.extend(lines(description).into_iter().map(|line| (line, case.label())));
        let scenario = case.scenario().unwrap();
        let described = (0..TRIALS).filter_map(|trial| describe(&scenario, trial, case.end()));
        let trials: Vec<_> = described.map(|pod| lines(&pod.to_string())).collect();
        let always = trials
            .iter()
            .take(1)
            .flatten()
            .filter(|line| trials.iter().all(|all| all.contains(line)));
        certain.extend(always.map(|line| (line.clone(), case.label())));
        possible.extend(trials.concat());
    }
    assert!(recorded.len() > 20, "the recordings have too few descriptions");
    let missing = recorded.iter().filter(|(seen, _)| !possible.iter().any(|it| matches(it, seen)));
    let invented = certain.iter().filter(|(said, _)| !recorded.keys().any(|it| matches(said, it)));
    let missing = missing.map(|(line, case)| format!("{case} lacks `{line}`"));
    missing.chain(invented.map(|(line, case)| format!("{case} invents `{line}`"))).collect()
}
