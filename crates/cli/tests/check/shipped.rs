//! The settings that well-known projects ship raise no error.

use std::collections::HashMap;

use crate::run::root;
use crate::{NONE, each, probe, review, rules, workload};

type Row = HashMap<String, String>;

fn rows(file: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_path(root().join("data/releases").join(file)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

fn settings(row: &Row, kind: &str) -> Option<[u32; 4]> {
    let field = |name| row[&format!("{kind}_{name}")].parse().ok();
    Some([field("delay")?, field("period")?, field("timeout")?, field("threshold")?])
}

/// `text` with the cell in place of its `?`, unless the cell is empty.
fn with(row: &Row, column: &str, text: &str) -> String {
    if row[column].is_empty() { String::new() } else { text.replace('?', &row[column]) }
}

#[test]
fn shipped_probes_get_no_finding_and_the_figures_of_plain_arithmetic() {
    let rows = rows("probes.csv");
    let manifest = |row: &Row| {
        let probes = ["startup", "liveness"].map(|kind| Some(probe(kind, settings(row, kind)?)));
        let hook =
            with(row, "prestop_sleep_seconds", "lifecycle: {preStop: {sleep: {seconds: ?}}}");
        workload(
            if row["kind"] == "Pod" { "ReplicaSet" } else { &row["kind"] },
            &with(row, "progress_deadline", "progressDeadlineSeconds: ?"),
            &with(row, "grace", "terminationGracePeriodSeconds: ?"),
            &(probes.into_iter().flatten().collect::<String>() + &hook),
        )
    };
    let manifests = rows.iter().map(manifest).collect::<Vec<_>>().join("\n---\n");
    let review = review(&manifests, "");
    assert_eq!(each(&review["findings"], "rule"), NONE);
    let enabled = rules(&manifests, "--enable probe-timeout-over-period");
    assert_eq!(enabled, ["probe-timeout-over-period"; 6]);

    assert_eq!(review["workloads"].as_array().unwrap().len(), 62);
    for (row, workload) in rows.iter().zip(review["workloads"].as_array().unwrap()) {
        let (found, liveness) = (&workload["containers"][0], settings(row, "liveness"));
        let [delay, period, _, threshold] = settings(row, "startup").or(liveness).unwrap();
        let tolerated = delay.saturating_sub(1) + period * (threshold - 1);
        assert_eq!(found["tolerated_start_seconds"], tolerated, "{row:?}");
        let hang = liveness.map(|[_, period, timeout, threshold]| {
            let low = period.max(timeout) * (threshold - 1) + timeout;
            serde_json::json!({"low": low, "high": low + period})
        });
        assert_eq!(found["hang_detected_seconds"], hang.unwrap_or_default(), "{row:?}");
    }
}

#[test]
fn shipped_jobs_get_no_finding() {
    let manifest = |row: &Row| {
        let limits = with(row, "backoff_limit", "backoffLimit: ?, ")
            + &with(row, "active_deadline", "activeDeadlineSeconds: ?");
        workload("Job", &limits, &with(row, "restart_policy", "restartPolicy: ?"), "")
    };
    let review =
        review(&rows("jobs.csv").iter().map(manifest).collect::<Vec<_>>().join("\n---\n"), "");
    assert_eq!(each(&review["findings"], "rule"), NONE);
    // Sums of 10 s, 20 s, 40 s and so on, less a second where the Job controller counts the wait.
    let survives = ["149", "149", "150", "150", "69", "9", "629", "9"];
    assert_eq!(each(&review["workloads"], "survives_outage_seconds"), survives);
}
