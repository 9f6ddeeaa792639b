//! Reviews of generated manifests, held against what the other commands say of them.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::run::piped;
use crate::{changed, each, probe, review, share, shown, shown_as_json};

/// `text` with a number in place of its `?`, in this share of cases.
fn field(share: f64, text: &'static str, numbers: std::ops::Range<u32>) -> BoxedStrategy<String> {
    let fill =
        |number: Option<u32>| number.map_or(String::new(), |it| text.replace('?', &it.to_string()));
    prop::option::weighted(share, numbers).prop_map(fill).boxed()
}

fn joined(parts: Vec<BoxedStrategy<String>>) -> BoxedStrategy<String> {
    parts.prop_map(|parts| parts.concat()).boxed()
}

fn some_probe(share: f64, kind: &'static str) -> BoxedStrategy<String> {
    let numbers = (prop_oneof![Just(0), 1..60_u32], 1..20_u32, 1..15_u32, 1..6_u32);
    let write = move |numbers: Option<_>| {
        numbers.map_or(String::new(), |it| probe(kind, <[u32; 4]>::from(it)))
    };
    prop::option::weighted(share, numbers).prop_map(write).boxed()
}

fn post_start(share: f64) -> BoxedStrategy<String> {
    field(share, "lifecycle: {postStart: {exec: {command: [sleep, '?']}}}, ", 1..40)
}

/// A template whose containers are `app` and perhaps `other`, after an init container or a sidecar.
fn template(pod: BoxedStrategy<String>, container: BoxedStrategy<String>) -> BoxedStrategy<String> {
    let first = prop_oneof![
        field(0.3, "initContainers: [{name: init, image: a, command: [sleep, '?']}], ", 1..60),
        field(
            0.3,
            "initContainers: [{name: side, image: a, restartPolicy: Always, \
                    lifecycle: {preStop: {sleep: {seconds: ?}}}}], ",
            1..20
        ),
    ];
    let write = |(pod, first, app, other): (String, String, String, Option<String>)| {
        let other =
            other.map(|it| format!(", {{name: other, image: b, {it}}}")).unwrap_or_default();
        format!(
            "template: {{spec: {{{pod}{first}containers: [{{name: app, image: a, {app}}}{other}]}}}}"
        )
    };
    (pod, first, container.clone(), prop::option::weighted(0.3, container)).prop_map(write).boxed()
}

fn object(kind: &str, spec: &str) -> String {
    format!("{{kind: {kind}, metadata: {{name: web}}, spec: {{{spec}}}}}")
}

fn deployments() -> BoxedStrategy<String> {
    let probes = [(0.3, "startup"), (0.9, "liveness"), (0.6, "readiness")];
    let probes = probes.into_iter().map(|(share, kind)| some_probe(share, kind));
    let container = joined(probes.chain([post_start(0.3)]).collect());
    let pod = field(0.2, "terminationGracePeriodSeconds: ?, ", 20..60);
    let deadline = field(0.5, "progressDeadlineSeconds: ?, ", 30..200);
    let spec = joined(vec![deadline, field(0.5, "replicas: ?, ", 1..5), template(pod, container)]);
    spec.prop_map(|spec| object("Deployment", &spec)).boxed()
}

fn jobs() -> BoxedStrategy<String> {
    let policy = select(&["Never", "OnFailure"]).prop_map(|it| format!("restartPolicy: {it}, "));
    let pod = joined(vec![policy.boxed(), field(0.3, "activeDeadlineSeconds: ?, ", 20..400)]);
    let spec = joined(vec![
        field(0.9, "backoffLimit: ?, ", 0..9),
        field(0.4, "activeDeadlineSeconds: ?, ", 20..1500),
        field(0.3, "parallelism: ?, ", 1..4),
        field(0.3, "completions: ?, ", 1..6),
        template(pod, post_start(0.4)),
    ]);
    spec.prop_map(|spec| object("Job", &spec)).boxed()
}

fn cron_jobs() -> BoxedStrategy<String> {
    let write = |(job, minutes, policy)| {
        let spec = format!(
            "schedule: '*/{minutes} * * * *', concurrencyPolicy: {policy}, jobTemplate: {job}"
        );
        object("CronJob", &spec)
    };
    (jobs(), select(&[1, 5, 15]), select(&["Allow", "Forbid", "Replace"])).prop_map(write).boxed()
}

/// A flag with this value for each regular container.
fn for_each(manifest: &str, flag: &str, value: impl std::fmt::Display) -> String {
    let other = manifest.contains("name: other").then(|| format!("--{flag} other={value}"));
    format!("--{flag} app={value} {}", other.unwrap_or_default())
}

fn chance(manifest: &str, question: &str) -> f64 {
    let answer =
        piped(manifest, &format!("when {question} -f - --trials 300 --seed 7 -o json")).json();
    answer["probability"].as_f64().unwrap()
}

fn shows_its_fault(finding: &Value, manifest: &str) -> bool {
    let figure =
        |name: &str, part: &str| shown_as_json(finding, manifest)[name][part].as_f64().unwrap();
    let words: Vec<_> = finding["command"].as_str().unwrap().split(' ').collect();
    match words[1..3] {
        ["when", _] => share(finding, manifest) > 0.0,
        ["watch", _] => shown(finding, manifest, "").contains(" 1 ("),
        ["cron", _] => {
            let answer = shown_as_json(finding, manifest);
            let most = |name: &str| answer[name]["mean"].as_f64().unwrap();
            let is_unfinished = finding["rule"] == "job-never-finishes" && most("failed") > 0.0;
            is_unfinished || most("most_active") > 1.0 || most("replaced") + most("skipped") > 0.0
        }
        _ if finding["rule"] == "rollout-drops-all-pods" => figure("fewest_ready", "p5") == 0.0,
        _ => shown_as_json(finding, manifest)["timeout_probability"].as_f64() < Some(1.0),
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0,
        cases: std::env::var("PROPTEST_CASES").map_or(60, |it| it.parse().unwrap()), ..Config::default()
    })]

    #[test]
    fn no_start_that_is_called_safe_is_killed_or_fails_the_rollout(web in deployments()) {
        let containers = review(&web, "")["workloads"][0]["containers"].take();
        let tolerated = containers.as_array().unwrap().iter().filter_map(|it| it["tolerated_start_seconds"].as_u64());
        let start = tolerated.min().unwrap_or(100);
        let findings = each(&review(&web, &format!("--start-time {start}"))["findings"], "rule");
        let starts = for_each(&web, "healthy-after", start);
        prop_assert!(!findings.iter().any(|rule| rule == "slow-start-killed"));
        prop_assert_eq!(chance(&web, &format!("1 {starts} --first-start 1s..61s")), 0.0);
        if !findings.iter().any(|rule| rule == "start-outlasts-deadline") {
            prop_assert_eq!(chance(&web, &format!("failed {starts}")), 0.0);
        }
    }

    #[test]
    fn the_figures_of_a_lone_container_are_tight(
        liveness in some_probe(0.99, "liveness"), startup in some_probe(0.5, "startup"), hook in post_start(0.5),
    ) {
        let web = crate::deployment(&[liveness.as_str(), &startup, &hook].concat());
        let figures = review(&web, "")["workloads"][0]["containers"][0].take();
        let Some(tolerated) = figures["tolerated_start_seconds"].as_u64() else { return Ok(()) };
        let slower = format!("1 --healthy-after {} --first-start 1s..61s", tolerated + 2);
        prop_assert!(chance(&web, &slower) > 0.0);
    }

    #[test]
    fn no_job_fails_in_an_outage_that_it_is_said_to_survive(
        job in jobs(),
        version in select(&["1.26", "1.30", "1.34", "1.37"]),
        run in 0..90_u32,
        fail_time in prop_oneof![Just(0), Just(0), 1..300_u32],
        share in prop_oneof![Just(1.0), 0.0..1.0],
    ) {
        let version = if job.contains("name: side") { "1.34" } else { version };
        let flags = format!("--run-time {run} --fail-time {fail_time} --kubernetes {version}");
        let review = review(&job, &flags);
        if review["findings"][0].is_null() {
            let outage = review["workloads"][0]["survives_outage_seconds"].as_f64().unwrap() * share;
            let runs = [("run", fail_time), ("run-when-fixed", run)].map(|(flag, time)| for_each(&job, flag, time));
            let question = format!("failed {} --fixed-at {outage:.0} --kubernetes {version}", runs.join(" "));
            prop_assert_eq!(chance(&job, &question), 0.0, "{}", question);
        }
    }

    #[test]
    fn each_command_shows_its_fault_and_the_change_leaves_none(
        manifest in prop_oneof![deployments(), jobs(), cron_jobs()],
        flags in joined(vec![
            field(0.8, "--start-time ? ", 1..400),
            field(0.6, "--outage ? ", 1..1200),
            field(0.6, "--run-time ? ", 1..600),
            field(0.2, "--fail-time ? ", 1..100),
            field(0.3, "--timeout ? ", 600..900),
            select(&["", "--enable probe-timeout-over-period,hang-blocks-schedule"]).prop_map(String::from).boxed(),
        ]),
    ) {
        let before = review(&manifest, &flags);
        for finding in before["findings"].as_array().unwrap() {
            prop_assert!(shows_its_fault(finding, &manifest), "{}", finding);
        }
        // Only a timeout can be too short for any change.
        let after = changed(&manifest, &flags).unwrap();
        for rule in each(&review(&after, &flags)["findings"], "rule") {
            prop_assert_eq!(rule, "outlasts-timeout", "{}", after);
            prop_assert!(before["changes"].as_array().unwrap().iter().all(|it| it["leaves"][0] == "outlasts-timeout"));
        }
    }
}
