//! Each rule: where it begins, its fix, and the command that shows it.

use serde_json::Value;

use crate::run::{piped, run};
use crate::{cron_job, deployment, is_found_and_cured, job, probe, review, rules, workload};

const NONE: [&str; 0] = [];

/// What the finding's own command prints.
fn shown(finding: &Value, manifest: &str, more: &str) -> String {
    let command = finding["command"].as_str().unwrap().strip_prefix("crashloop ").unwrap();
    piped(manifest, &format!("{command} {more}")).answer()
}

fn share(finding: &Value, manifest: &str) -> f64 {
    let answer: Value =
        serde_json::from_str(&shown(finding, manifest, "--trials 300 -o json")).unwrap();
    answer["probability"].as_f64().unwrap_or_else(|| panic!("{answer}"))
}

#[test]
fn a_clean_release_prints_one_short_table() {
    let output = run("check release");
    assert_eq!((output.status, output.stdout.lines().count(), &*output.stderr), (0, 6, ""));
}

#[test]
fn a_start_is_judged_at_the_worst_phase() {
    let make = |fix: &str| deployment(&(probe("liveness", [0, 10, 1, 3]) + fix));
    assert_eq!(rules(&make(""), "--start-time 20s"), NONE);
    let finding = is_found_and_cured("slow-start-killed", "--start-time 25s", make);
    assert!(finding["fix"].as_str().unwrap().ends_with("failureThreshold: 4\n"));
    assert!((0.3..0.6).contains(&share(&finding, &make(""))));

    let slow = review(&make(""), "--start-time 20m");
    assert!(slow["findings"][0]["fix"].as_str().unwrap().contains("progressDeadlineSeconds: 1260"));
}

#[test]
fn a_probe_that_cannot_run_kills_nothing() {
    let manifest = deployment("livenessProbe: {tcpSocket: {port: http}}");
    let review = review(&manifest, "--start-time 1h");
    assert!(review["findings"][0].is_null() && review["warnings"][0].to_string().contains("lacks"));
}

#[test]
fn a_jobs_fix_raises_each_limit_that_is_too_low() {
    let make = |fix: &str| job(&format!("backoffLimit: 2, activeDeadlineSeconds: 60, {fix}"));
    let finding = is_found_and_cured("job-gives-up", "--outage 2m --run-time 30s", make);
    assert!(
        finding["fix"].as_str().unwrap().starts_with("backoffLimit: 4\nactiveDeadlineSeconds: 2")
    );
    assert_eq!(share(&finding, &make("")), 1.0);

    let indexed =
        "completionMode: Indexed, completions: 9, parallelism: 2, backoffLimitPerIndex: 1";
    let finding =
        is_found_and_cured("job-gives-up", "--outage 1m", |fix| job(&format!("{indexed}, {fix}")));
    assert_eq!(finding["fix"], "backoffLimitPerIndex: 3\n");

    let short_pods = workload("Job", "", "restartPolicy: Never, activeDeadlineSeconds: 50", "");
    let fix = &review(&short_pods, "--run-time 1m")["findings"][0]["fix"];
    assert_eq!(fix, "template:\n  spec:\n    activeDeadlineSeconds: 70\n");
}

#[test]
fn a_jobs_retries_follow_its_policies_and_the_kubelet() {
    let policy = |action| {
        job(&format!(
            "podFailurePolicy: {{rules: [{{action: {action}, onExitCodes: {{operator: In, values: [1]}}}}]}}"
        ))
    };
    assert_eq!(rules(&policy("Ignore"), "--outage 30d"), NONE);
    assert_eq!(rules(&job("backoffLimit: 2147483647"), "--outage 30d"), NONE);
    let endless = "backoffLimit: 2147483647, activeDeadlineSeconds: 9000000";
    assert_eq!(rules(&job(endless), "--outage 1y"), ["job-gives-up"]);
    assert_eq!(rules(&job("backoffLimit: 2000"), "--outage 30d"), ["job-gives-up"]);
    let finding = &review(&policy("FailJob"), "--outage 5s")["findings"][0];
    assert!(finding["fix"] == "" && finding["message"].to_string().contains("exit code 1"));

    let in_place = workload("Job", "", "restartPolicy: OnFailure", "");
    assert_eq!(rules(&in_place, "--outage 2m"), NONE);
    let finding = &review(&in_place, "--outage 2m --max-restart-period 10s")["findings"][0];
    assert_eq!(share(finding, &in_place), 1.0);
}

#[test]
fn a_hook_must_leave_some_of_the_grace_period() {
    let hook = |command: &str| {
        format!("lifecycle: {{preStop: {{exec: {{command: [sh, -c, '{command}']}}}}}}")
    };
    assert_eq!(rules(&deployment(&hook("sleep 29")), ""), NONE);
    assert_eq!(
        rules(&workload("DaemonSet", "", "terminationGracePeriodSeconds: 0", &hook("drain")), ""),
        NONE
    );
    let make = |fix: &str| workload("Deployment", "", fix, &hook("sleep 40; nginx -s quit"));
    let finding = is_found_and_cured("pre-stop-outlasts-grace", "", make);
    assert!(shown(&finding, &make(""), "").contains("Terminating"));
}

#[test]
fn a_long_start_matters_to_a_rollout_only_if_it_holds_the_pod_back() {
    assert_eq!(rules(&deployment(&probe("startup", [0, 10, 1, 60])), ""), NONE);
    assert_eq!(rules(&deployment(&probe("liveness", [900, 10, 1, 3])), ""), NONE);
    let make = |fix: &str| workload("Deployment", fix, "", &probe("startup", [0, 10, 1, 70]));
    let finding = is_found_and_cured("startup-outlasts-rollout", "", make);
    assert_eq!(finding["fix"], "progressDeadlineSeconds: 720\n");
    assert_eq!(share(&finding, &make("")), 1.0);

    let endless = probe("startup", [0, 1, 1, 2147483647]) + &probe("readiness", [0, 10, 1, 3]);
    is_found_and_cured("startup-outlasts-rollout", "", |fix| {
        workload("Deployment", fix, "", &endless)
    });
}

#[test]
fn liveness_must_not_act_before_readiness() {
    let with = |readiness: String| {
        move |fix: &str| deployment(&(probe("liveness", [0, 10, 1, 3]) + &readiness + fix))
    };
    for harmless in [[0, 10, 1, 3], [20, 10, 5, 3], [0, 5, 1, 2], [0, 30, 1, 1]] {
        assert_eq!(rules(&with(probe("readiness", harmless))(""), ""), NONE, "{harmless:?}");
    }
    let patient = probe("readiness", [0, 10, 1, 6]);
    assert_eq!(rules(&with(patient.replace("80", "81"))(""), ""), NONE);
    let finding = is_found_and_cured("killed-before-ready", "", with(patient.clone()));
    assert!(shown(&finding, &with(patient)(""), "").contains(" 1 ("));

    let late = with(probe("readiness", [60, 10, 1, 3]));
    assert_eq!(share(&is_found_and_cured("killed-before-ready", "", &late), &late("")), 1.0);
}

#[test]
fn a_timeout_is_a_fault_only_well_over_the_period() {
    assert_eq!(rules(&deployment(&probe("liveness", [0, 10, 12, 3])), ""), NONE);
    let make = |fix: &str| deployment(&(probe("liveness", [0, 10, 60, 3]) + fix));
    let finding = is_found_and_cured("probe-timeout-over-period", "", make);
    assert_eq!(share(&finding, &make("")), 1.0);
}

#[test]
fn retries_must_end_before_the_next_job() {
    assert_eq!(rules(&cron_job("schedule: '*/15 * * * *'", ""), ""), NONE);
    assert_eq!(rules(&cron_job("schedule: '* * * * *', suspend: true", ""), ""), NONE);
    let often = "schedule: '*/5 * * * *'";
    let finding = is_found_and_cured("retries-outlast-schedule", "", |fix| cron_job(often, fix));
    assert_eq!(
        (&finding["fix"], share(&finding, &cron_job(often, ""))),
        (&"backoffLimit: 4\n".into(), 1.0)
    );

    // A lower limit would not survive this outage.
    let make = |fix: &str| cron_job(&format!("{often}, {fix}"), "");
    let finding = is_found_and_cured("retries-outlast-schedule", "--outage 8m", make);
    assert_eq!(finding["fix"], "concurrencyPolicy: Forbid\n");
}
