//! Moments recorded on kubelet-sim, each with kubectl's row, its description and the truth.

use serde_json::Value;

use crate::run::root;
use crate::support::{covers, kinds, pods, stdout, width};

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

/// Explains these parts of every look. Each pod gets a name of its own, so that one paste holds
/// all.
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

/// Prints the table in docs/explain.md.
#[test]
fn a_row_with_its_description_gives_the_kind_and_the_next_restart() {
    for version in ["1.34", "1.37"] {
        let looks = looks(version);
        let [rows, both] =
            [&["row"][..], &["row", "describe"]].map(|parts| explained(&looks, parts));
        // Nothing shows a loop before its first exit, or once the pod has recovered for good.
        let shows_a_loop = |&at: &usize| {
            looks[at]["next_restart_seconds"].is_number() && both[at]["restarts"] != 0
        };
        let shown: Vec<usize> = (0..looks.len()).filter(shows_a_loop).collect();
        let of = |chosen: &[usize], answers: &[Value]| {
            let (looks, answers): (Vec<_>, Vec<_>) =
                chosen.iter().map(|&at| (&looks[at], &answers[at])).unzip();
            score(&looks, &answers)
        };
        let all: Vec<usize> = (0..looks.len()).collect();
        for (what, chosen, answers) in
            [("row", &shown, &rows), ("both", &shown, &both), ("both", &all, &both)]
        {
            let Score { kind, inside, width } = of(chosen, answers);
            println!(
                "| {version} | {what} | {} | {kind:.1}% | {inside:.1}% | {width:.0} s |",
                chosen.len()
            );
        }
        let Score { kind, inside, width: mean } = of(&shown, &both);
        assert!(kind >= 98.5 && inside >= 98.0 && mean < 40.0);
        assert!(of(&shown, &rows).kind >= 70.0);

        for (row, both) in shown.iter().map(|&at| (&rows[at], &both[at])) {
            let [alone, joined] = [row, both].map(|pod| width(&pod["next_restart_seconds"]));
            assert!(
                joined <= alone || both["notes"].to_string().contains("The row alone"),
                "{both}"
            );
        }
    }
}

/// Prints the result in docs/explain.md.
#[test]
fn one_described_pod_mostly_takes_twelve_lines_at_most() {
    let looks = looks("1.37");
    // Each takes a run of its own, so every fourth stands for the rest.
    let lines = looks.iter().step_by(4).map(|look| {
        stdout("explain --trials 800", look["describe"].as_str().unwrap()).lines().count()
    });
    let lines: Vec<usize> = lines.collect();
    let short = lines.iter().filter(|&&count| count <= 12).count();
    println!(
        "{short} of {} answers have at most 12 lines; the longest has {:?}",
        lines.len(),
        lines.iter().max()
    );
    assert!(10 * short >= 9 * lines.len());
}

#[test]
fn a_description_alone_shows_a_looping_sidecar() {
    let mut looks = looks("1.37");
    looks.retain(|look| look["case"].as_str().unwrap().starts_with("sidecar-"));
    assert!(looks.len() >= 6);
    for (look, pod) in looks.iter().zip(explained(&looks, &["describe"])) {
        assert_eq!(kinds(&pod).first().copied(), look["truth"].as_str(), "{pod}");
    }
}
