//! Moments recorded on kubelet-sim, each with kubectl's row, its description and the truth.

use serde_json::Value;

use crate::run::root;
use crate::support::{covers, kinds, pods, width};

struct Score {
    /// The share with the true kind first, and with the next restart inside its range.
    kind: f64,
    inside: f64,
    /// The mean width of that range in seconds, where one container loops.
    width: f64,
}

fn looks(version: &str) -> Vec<Value> {
    let path = root().join(format!("data/reference/kubelet/looks-{version}.json.gz"));
    serde_json::from_reader(flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()))
        .unwrap()
}

/// Explains these parts of every look. Each pod gets a name of its own, so that one paste holds all.
fn explained(looks: &[Value], parts: &[&str]) -> Vec<Value> {
    let text = |(number, look): (usize, &Value)| {
        let parts: Vec<_> = parts.iter().map(|&part| look[part].as_str().unwrap()).collect();
        parts.join("\n").replace("web", &format!("web{number}")) + "\n"
    };
    let answers = pods("", &looks.iter().enumerate().map(text).collect::<String>());
    assert_eq!(answers.len(), looks.len());
    answers
}

fn score(looks: &[&Value], answers: &[&Value]) -> Score {
    let pairs = || looks.iter().zip(answers);
    let share = |hits: Vec<bool>| {
        100.0 * hits.iter().filter(|&&hit| hit).count() as f64 / hits.len() as f64
    };
    let is_first =
        |(look, pod): (&&Value, &&Value)| kinds(pod).first().copied() == look["truth"].as_str();
    let is_inside = |(look, pod): (&&Value, &&Value)| {
        Some(covers(&pod["next_restart_seconds"], look["next_restart_seconds"].as_f64()?))
    };
    let alone = pairs().filter(|(look, _)| look["truth"] != "several-containers");
    let widths = alone.map(|(_, pod)| width(&pod["next_restart_seconds"]));
    let widths: Vec<f64> = widths.filter(|width| width.is_finite()).collect();
    Score {
        kind: share(pairs().map(is_first).collect()),
        inside: share(pairs().filter_map(is_inside).collect()),
        width: widths.iter().sum::<f64>() / widths.len() as f64,
    }
}
