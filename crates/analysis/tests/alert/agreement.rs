//! The evaluator against the real one. These tests need promtool 2.42, which Debian 12 has in its
//! `prometheus` package, and fail without it:
//!
//! ```sh
//! cargo test -p crashloop-analysis --test alert -- --ignored
//! ```

use std::process::Command;

use crashloop_analysis::alert::{Export, Monitoring, UnitTest};
use crashloop_kernel::{Container, Span, Timing};
use rayon::prelude::*;

use crate::generate::{self, Pair};
use crate::{REASON, RESTARTS, crashing, pod, pod_with, rule, watched};

const PAIRS: u64 = 600;

/// promtool's complaint, if it has one.
fn promtool(files: &UnitTest) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("test.yaml"), &files.test).unwrap();
    std::fs::write(folder.path().join("rules.yaml"), &files.rules).unwrap();
    let output =
        run(Command::new("promtool").args(["test", "rules", "test.yaml"]).current_dir(&folder));
    if output.contains("SUCCESS") { Ok(()) } else { Err(output) }
}

fn run(command: &mut Command) -> String {
    let output = command.output().expect("promtool is missing; install Debian's prometheus");
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

fn export(pair: &Pair, trial: u64) -> UnitTest {
    let mut export = Export::new("rules.yaml", Timing::Sampled { seed: 0, trial });
    export.lag = Some(pair.lag);
    export.write(&pair.scenario, std::slice::from_ref(&pair.rule), &pair.monitoring).unwrap()
}

/// Whether the alerts come and go, so that agreeing on them means something.
fn is_lively(files: &UnitTest) -> bool {
    let states: Vec<_> =
        files.test.lines().filter_map(|line| line.split_once("exp_samples")).collect();
    states.windows(2).filter(|pair| pair[0].1 != pair[1].1).count() >= 2
}

/// The exports of all generated pairs whose joins Prometheus can evaluate.
fn generated() -> Vec<(u64, Pair, UnitTest)> {
    let all = (0..PAIRS).map(|seed| {
        let pair = generate::pair(seed);
        let files = export(&pair, seed);
        (seed, pair, files)
    });
    all.filter(|(.., files)| files.checked == 1).collect()
}

#[test]
fn the_generated_pairs_exercise_everything_that_is_supported() {
    let lively: Vec<_> = generated().into_iter().filter(|(.., files)| is_lively(files)).collect();
    assert!(lively.len() >= 200, "only {} pairs have alerts that come and go", lively.len());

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
    ]
    .map(String::from)
    .into();
    wanted.extend(generate::FUNCTIONS.map(|name| format!(" {name}(")));
    wanted.extend(generate::AGGREGATIONS.map(|name| format!("{name} ")));
    wanted.extend(generate::ARITHMETIC.map(|sign| format!(" {sign} ")));
    for sign in generate::COMPARISONS {
        wanted.extend([format!(" {sign} 1"), format!(" {sign} bool ")]);
    }
    for field in generate::FIELDS {
        wanted.extend(["", "init_"].map(|init| format!("pod_{init}container_status_{field}[")));
    }
    let rules: String = lively.iter().map(|(.., files)| files.rules.as_str()).collect();
    let without_matchers: String = rules.split(['{', '}']).step_by(2).collect();
    wanted.retain(|word| !without_matchers.contains(word));
    assert_eq!(wanted, [""; 0]);
}

#[test]
#[ignore = "needs promtool"]
fn promtool_confirms_the_state_at_every_evaluation() {
    let version = run(Command::new("promtool").arg("--version"));
    assert!(version.contains("version 2.42."), "this check is for promtool 2.42, not {version}");
    let generated = generated();
    let disagreements: Vec<String> = (generated.par_iter())
        .filter_map(|(seed, _, files)| {
            let complaint: String = promtool(files).err()?.chars().take(600).collect();
            Some(format!("pair {seed}\n{}{complaint}", files.rules))
        })
        .collect();
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n\n"));
    let lively = generated.iter().filter(|(.., files)| is_lively(files)).count();
    let states: usize = generated.iter().map(|(.., f)| f.test.matches("exp_samples").count()).sum();
    println!("{} pairs agree at {states} evaluations; {lively} come and go", generated.len());
}

/// The comparison can fail: where a later version differs, promtool 2.42 objects.
#[test]
#[ignore = "needs promtool"]
fn promtool_catches_the_rules_of_later_versions() {
    let differences = [
        // Three samples in a window that includes its first instant, and two in one that does not.
        ("3", format!("count_over_time({RESTARTS}[1m]) == 3")),
        // The extension before the first sample is half a step at most from 2.51.
        ("2.51", format!("(increase({RESTARTS}[1h]) * 9973.7) % 2 > 1")),
    ];
    for (version, expr) in differences {
        let mut pair = Pair {
            scenario: pod("0s"),
            rule: rule(&expr, "0s"),
            monitoring: Monitoring::default(),
            lag: Span::ZERO,
        };
        let mut under = |version: &str, trial| {
            pair.monitoring.prometheus = version.parse().unwrap();
            promtool(&export(&pair, trial))
        };
        // Whether the difference shows depends on the count at the first scrape.
        let caught = (0..10).find_map(|trial| Some((trial, under(version, trial).err()?)));
        let (trial, complaint) = caught.unwrap_or_else(|| panic!("{version} passes for 2.42"));
        assert_eq!(under("2.42", trial), Ok(()));
        assert!(complaint.contains("exp:") && complaint.contains("got:"), "{complaint}");
    }
}

#[test]
#[ignore = "needs promtool"]
fn promtool_fails_on_the_joins_that_are_not_checked() {
    let two = pod_with("5s", |setup| setup.containers.push(crashing(Container::new("b"), "9s")));
    let both = format!("{RESTARTS} or {REASON} or kube_pod_status_ready");
    for expr in [
        format!("{RESTARTS} * on (pod) {REASON}"),
        format!("{RESTARTS} * on (pod) kube_pod_status_ready{{condition=\"true\"}}"),
        format!("kube_pod_status_ready * on (pod) group_left () {RESTARTS}"),
    ] {
        let monitoring = Monitoring::default();
        let reason = watched(&two, rule(&expr, "0s"), &monitoring).unwrap_err();
        assert!(reason.to_string().contains("Prometheus would fail"), "{reason}");

        let pair =
            Pair { scenario: two.clone(), rule: rule(&both, "0s"), monitoring, lag: Span::ZERO };
        let mut files = export(&pair, 0);
        files.rules = files.rules.replace(&both, &expr);
        let complaint = promtool(&files).unwrap_err();
        let is_clash = ["many-to-many", "multiple matches"].iter().any(|s| complaint.contains(s));
        assert!(is_clash, "{complaint}");
    }
}

#[test]
#[ignore = "needs promtool"]
fn promtool_reads_an_export_of_awkwardly_named_rules() {
    let rules = ["Same", "Same", "it's: \"odd\" # \\ é\t", "null"].map(|name| {
        let mut rule = rule(&format!("# restarts\nincrease({RESTARTS}[5m])\n  > 1"), "1500ms");
        rule.name = name.into();
        rule
    });
    let mut monitoring = Monitoring::default();
    monitoring.prometheus = "2.42".parse().unwrap();
    let export = Export::new("rules.yaml", Timing::Sampled { seed: 0, trial: 0 });
    let files = export.write(&pod("5s"), &rules, &monitoring).unwrap();
    assert_eq!(files.rules.matches("- alert:").count(), 4);
    assert_eq!(promtool(&files), Ok(()));
}
