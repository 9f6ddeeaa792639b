//! The evaluator against the real one. The ignored tests need `PROMTOOL_2` and `PROMTOOL_3` to name
//! the promtool of Prometheus 2.42 and of 3.14 or later. `.ci/steps/alert` gets both, and runs them.

use std::process::Command;

use crashloop_alert::{Alert, Export, Monitoring, Rule, UnitTest};
use crashloop_analysis::Case;
use crashloop_kernel::{Container, Span, Timing, Workload};
use rayon::prelude::*;

use crate::generate::{self, Pair};
use crate::workloads::Web;
use crate::{REASON, RESTARTS, crashing, pod, pod_with, question, rule, time, watched};

const PAIRS: u64 = 600;
const OLD: &str = "2.42";
const NEW: &str = "3";

/// The complaint of this version's promtool, if it has one.
fn promtool(version: &str, files: &UnitTest) -> Result<(), String> {
    let variable = format!("PROMTOOL_{}", &version[..1]);
    let program = std::env::var_os(&variable).unwrap_or_else(|| panic!("{variable} is not set"));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("test.yaml"), &files.test).unwrap();
    std::fs::write(folder.path().join("rules.yaml"), &files.rules).unwrap();
    let mut command = Command::new(program);
    let output =
        command.args(["test", "rules", "test.yaml"]).current_dir(&folder).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() && text.contains("SUCCESS") { Ok(()) } else { Err(text) }
}

fn under(version: &str) -> Monitoring {
    let mut monitoring = Monitoring::default();
    (monitoring.prometheus, monitoring.until) = (version.parse().unwrap(), time("40m"));
    monitoring
}

fn plain_pair(case: Case, expr: &str, version: &str) -> Pair {
    let monitoring = under(version);
    Pair { case, is_rollout: false, rule: rule(expr, "0s"), monitoring, lag: Span::ZERO }
}

fn export_all(case: &Case, is_rollout: bool, rules: &[Rule], version: &str) -> UnitTest {
    let export = Export::new("rules.yaml", Timing::Sampled { seed: 0, trial: 0 });
    let question = Alert::new(rules.to_vec().into()).with_monitoring(under(version));
    let (files, _) = question.with_rollout(is_rollout).unit_test(case, &export).unwrap();
    assert_eq!(files.checked, rules.len(), "{}", files.rules);
    files
}

/// There is none if Prometheus cannot evaluate the rule's joins.
fn try_export(pair: &Pair, trial: u64) -> Option<UnitTest> {
    let mut export = Export::new("rules.yaml", Timing::Sampled { seed: 0, trial });
    export.lag = Some(pair.lag);
    let question = question(pair.rule.clone()).with_monitoring(pair.monitoring);
    match question.with_rollout(pair.is_rollout).unit_test(&pair.case, &export) {
        Ok((files, _)) => Some(files),
        Err(error) if error.setting() == Some("emit-promtool") => None,
        Err(error) => panic!("{error}"),
    }
}

fn export(pair: &Pair, trial: u64) -> UnitTest {
    try_export(pair, trial).unwrap()
}

/// Whether the alerts come and go, so that agreeing on them means something.
fn is_lively(files: &UnitTest) -> bool {
    let states: Vec<_> =
        files.test.lines().filter_map(|line| line.split_once("exp_samples")).collect();
    states.windows(2).filter(|pair| pair[0].1 != pair[1].1).count() >= 2
}

/// The exports of all generated pairs whose joins Prometheus can evaluate.
fn generated(version: &str) -> Vec<(u64, Pair, UnitTest)> {
    let all = (0..PAIRS).filter_map(|seed| {
        let pair = generate::pair(seed, version);
        let files = try_export(&pair, seed)?;
        Some((seed, pair, files))
    });
    all.collect()
}

#[test]
fn the_generated_pairs_exercise_everything_that_is_supported() {
    let lively: Vec<_> =
        generated(NEW).into_iter().filter(|(.., files)| is_lively(files)).collect();
    assert!(lively.len() >= 180, "only {} pairs have alerts that come and go", lively.len());

    let mut wanted: Vec<String> = [
        "kube_pod_status_phase",
        "kube_pod_status_ready",
        " offset ",
        " and ",
        " or ",
        " unless ",
        " on (",
        " ignoring (",
        " group_left ",
        " group_right ",
        " by (",
        " without (",
        "  for:",
        "keep_firing_for:",
        "[5m:1m]",
        "kube_pod_owner",
        "kube_pod_info",
        "time()",
    ]
    .map(String::from)
    .into();
    wanted.extend(generate::FUNCTIONS.map(|name| format!("{name}(")));
    wanted.extend(generate::WRAPPERS.map(|text| text.split(['(', ' ']).next().unwrap().to_owned()));
    wanted.extend(generate::AGGREGATIONS.map(|name| format!("{name} ")));
    wanted.extend(generate::ARITHMETIC.map(|sign| format!(" {sign} ")));
    for sign in generate::COMPARISONS {
        wanted.extend([format!(" {sign} 1"), format!(" {sign} bool ")]);
    }
    for field in generate::FIELDS {
        wanted.push(format!("container_status_{field}["));
    }
    let rules: String = lively.iter().map(|(.., files)| files.rules.as_str()).collect();
    let without_matchers: String = rules.split(['{', '}']).step_by(2).collect();
    wanted.retain(|word| !without_matchers.contains(word));
    assert_eq!(wanted, [""; 0]);
}

#[test]
#[ignore = "needs promtool"]
fn promtool_confirms_the_state_at_every_evaluation() {
    for version in [OLD, NEW] {
        let generated = generated(version);
        let disagreements: Vec<String> = (generated.par_iter())
            .filter_map(|(seed, _, files)| {
                let complaint: String = promtool(version, files).err()?.chars().take(600).collect();
                Some(format!("pair {seed} under {version}\n{}{complaint}", files.rules))
            })
            .collect();
        assert!(disagreements.is_empty(), "{}", disagreements.join("\n\n"));
        let lively = generated.iter().filter(|(.., files)| is_lively(files)).count();
        let states: usize =
            generated.iter().map(|(.., f)| f.test.matches("exp_samples").count()).sum();
        println!(
            "{version}: {} pairs agree at {states} evaluations; {lively} come and go",
            generated.len()
        );
    }
}

/// The metrics that the manual lists in its table, each as `start` and one of its endings.
fn documented_metrics() -> Vec<String> {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/alerts.md"));
    let manual = manual.unwrap();
    let rows = manual.lines().filter(|line| line.starts_with("| `kube_")).map(|row| {
        let cells: Vec<_> = row.split('|').collect();
        [cells[1], cells[2]].map(|cell| cell.split('`').skip(1).step_by(2).collect::<Vec<_>>())
    });
    let names = rows.flat_map(|[starts, ends]| {
        starts
            .into_iter()
            .flat_map(move |start| ends.clone().into_iter().map(move |end| format!("{start}{end}")))
    });
    names.collect()
}

/// For each kind of workload, a rule on every documented metric, whose state depends on its value.
fn every_metric(version: &str) -> Vec<UnitTest> {
    let rules = documented_metrics().into_iter().map(|name| {
        let mut rule = rule(&format!("({name} * 9973.7 + time() / 600) % 2 > 1"), "0s");
        (rule.name, rule.interval) = (name, Some(time("2m")));
        rule
    });
    let rules: Vec<_> = rules.collect();
    let kinds = ["Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "Pod"].map(|kind| {
        let web = Web::new(kind, |setup| match &mut setup.workload {
            Workload::Job(job) if kind == "Job" => {
                (job.active_deadline, setup.fixed_at) = (Some(time("1h")), Some(time("2m").into()));
            }
            Workload::DaemonSet(_) => {
                setup.containers.insert(0, crashing(Container::sidecar("proxy"), "20s"));
                (setup.node_lost_at, setup.deleted_at) = (Some(time("29m")), Some(time("30m")));
            }
            Workload::CronJob(_) => setup.fixed_at = Some(time("20m").into()),
            Workload::Pod => setup.active_deadline = Some(time("10m")),
            _ => {}
        });
        let is_rollout = ["Deployment", "StatefulSet"].contains(&kind);
        export_all(&web.case, is_rollout, &rules, version)
    });
    kinds.into()
}

#[test]
fn every_documented_metric_has_series_unless_its_trouble_is_not_simulated() {
    let tests: String = every_metric(NEW).into_iter().map(|files| files.test).collect();
    let mut missing = documented_metrics();
    assert!(missing.len() > 90, "{missing:?}");
    missing.retain(|name| !tests.contains(&format!("series: {name}{{")));
    assert_eq!(missing, ["kube_pod_status_unschedulable"]);
}

#[test]
#[ignore = "needs promtool"]
fn promtool_confirms_a_rule_on_every_metric() {
    for version in [OLD, NEW] {
        every_metric(version)
            .par_iter()
            .for_each(|files| assert_eq!(promtool(version, files), Ok(())));
    }
}

#[test]
#[ignore = "needs promtool"]
fn promtool_confirms_joins_patterns_and_labels_as_people_write_them() {
    let rules = [
        r#"sum by (namespace, workload) (increase(@[10m]) * on (namespace, pod) group_left (workload)
           label_replace(kube_pod_owner, "workload", "$1", "owner_name", "(.+)-[^-]+")) > 9"#,
        r#"increase(@[5m]) > 0 and on (pod) kube_pod_labels{label_app_kubernetes_io_part_of="store"}"#,
        r#"increase(@{pod=~"[\\w-.]+", namespace=~`\Qshop\E|a{b}`}[5m]) > 1"#,
        r#"absent(kube_pod_container_status_terminated_reason{namespace="shop", reason="Error", job="x"})"#,
        r#"absent(kube_pod_container_status_waiting_reason{reason="A", reason=~"A|B", container="app"})"#,
        r#"kube_deployment_status_replicas_available < kube_deployment_spec_replicas
           and changes(kube_deployment_status_replicas_updated[10m]) == 0"#,
        "group by (namespace, pod) (increase(@[2m]) > 0) == 1",
        "time() - kube_pod_container_status_last_terminated_timestamp < 100",
        "max by (pod, reason) (kube_pod_container_status_waiting_reason or kube_pod_container_status_terminated_reason)",
    ];
    let mut rules: Vec<_> =
        rules.iter().map(|expr| rule(&expr.replace('@', RESTARTS), "1m")).collect();
    let merging = rules.last_mut().unwrap();
    merging.labels =
        vec![("reason".into(), "Down".into()), ("container".into(), "{{ $labels.pod }}".into())];
    let web = Web::new("Deployment", |_| {});
    for version in [OLD, NEW] {
        assert_eq!(promtool(version, &export_all(&web.case, false, &rules, version)), Ok(()));
    }

    let scheduled = [
        "time() - kube_cronjob_status_last_successful_time > 600",
        "time() - kube_cronjob_next_schedule_time > -300",
        r#"max by (job_name) (kube_job_status_start_time and on (job_name) kube_job_failed == 1)
           * on (job_name) group_left (cronjob)
           label_replace(kube_job_owner{owner_kind="CronJob"}, "cronjob", "$1", "owner_name", "(.*)")
           >= on (cronjob) group_left () kube_cronjob_status_last_schedule_time"#,
    ];
    let scheduled = scheduled.map(|expr| rule(expr, "1m"));
    let breaking = Web::new("CronJob", |setup| setup.broken_at = Some(time("10m").into()));
    for version in [OLD, NEW] {
        let files = export_all(&breaking.case, false, &scheduled, version);
        assert_eq!(files.test.matches("- exp_labels").count().min(3), 3);
        assert_eq!(promtool(version, &files), Ok(()));
    }

    // The export has plain durations, so the expression is put back for promtool to work out.
    let computed = format!("increase({RESTARTS}[2 * 1m + 30s] offset (1m / 2)) > 0");
    let mut delayed = rule(&computed, "0s");
    delayed.query_offset = Span::from_secs(1);
    let mut files = export_all(&web.case, false, &[delayed], NEW);
    assert!(files.rules.contains("[2m30s] offset 31s"), "{}", files.rules);
    files.rules = files.rules.replace("[2m30s] offset 31s", "[2 * 1m + 30s] offset (1m / 2 + 1s)");
    assert_eq!(promtool(NEW, &files), Ok(()));
}

/// The comparison can fail: where another version differs, promtool objects.
#[test]
#[ignore = "needs promtool"]
fn promtool_catches_the_rules_of_other_versions() {
    // Three samples in a window that includes its first instant, and two in one that does not.
    let edge = format!("count_over_time({RESTARTS}[1m]) == 3");
    // The extension before the first sample is half a step at most from 2.51.
    let extension = format!("(increase({RESTARTS}[1h]) * 9973.7) % 2 > 1");
    for (real, other, expr) in [(OLD, NEW, &edge), (NEW, OLD, &edge), (OLD, "2.51", &extension)] {
        let with =
            |version, trial| promtool(real, &export(&plain_pair(pod("0s"), expr, version), trial));
        // Whether the difference shows depends on the count at the first scrape.
        let caught = (0..10).find_map(|trial| Some((trial, with(other, trial).err()?)));
        let (trial, complaint) = caught.unwrap_or_else(|| panic!("{other} passes for {real}"));
        assert_eq!(with(real, trial), Ok(()));
        assert!(complaint.contains("exp:") && complaint.contains("got:"), "{complaint}");
    }
}

#[test]
#[ignore = "needs promtool"]
fn promtool_fails_on_the_joins_that_are_not_checked() {
    let two = pod_with("5s", |setup| setup.containers.push(crashing(Container::new("b"), "9s")));
    let all = format!("{RESTARTS} or {REASON} or kube_pod_status_ready");
    let ready = r#"kube_pod_status_ready{condition="true"}"#;
    let filtered = format!("{RESTARTS} < on (pod) {ready} - 1");
    for (expr, versions) in [
        (format!("{RESTARTS} * on (pod) {REASON}"), &[OLD, NEW][..]),
        (format!("{RESTARTS} * on (pod) {ready}"), &[OLD, NEW]),
        (format!("kube_pod_status_ready * on (pod) group_left () {RESTARTS}"), &[OLD, NEW]),
        (format!(r#"label_replace({RESTARTS}, "container", "", "", "")"#), &[OLD, NEW]),
        (filtered.clone(), &[NEW]),
    ] {
        for version in versions {
            let reason = watched(&two, rule(&expr, "0s"), &under(version)).unwrap_err();
            assert!(reason.to_string().contains("Prometheus would fail"), "{reason}");

            let mut files = export(&plain_pair(two.clone(), &all, version), 0);
            files.rules = files.rules.replace(&all, &expr);
            let complaint = promtool(version, &files).unwrap_err();
            let causes = ["many-to-many", "multiple matches", "same labelset"];
            assert!(causes.iter().any(|cause| complaint.contains(cause)), "{complaint}");
        }
    }
    let files = export(&plain_pair(two, &filtered, OLD), 0);
    assert_eq!((files.checked, promtool(OLD, &files)), (1, Ok(())));
}

#[test]
#[ignore = "needs promtool"]
fn promtool_reads_an_export_of_awkwardly_named_rules() {
    let rules = ["Same", "Same", "it's: \"odd\" # \\ é\t", "null"].map(|name| {
        let mut rule = rule(&format!("# restarts\nincrease({RESTARTS}[5m])\n  > 1"), "1500ms");
        rule.name = name.into();
        rule
    });
    for version in [OLD, NEW] {
        assert_eq!(
            promtool(version, &export_all(&Web::new("Pod", |_| {}).case, false, &rules, version)),
            Ok(())
        );
    }
}
