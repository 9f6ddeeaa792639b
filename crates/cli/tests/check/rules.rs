//! The rules on probes, hooks and Jobs: where each begins, its fix, and the command that shows it.

use crate::run::run;
use crate::{
    NONE, deployment, is_found_and_cured, job, probe, review, rules, share, shown, workload,
};

#[test]
fn a_clean_release_prints_only_its_figures() {
    let output = run("check release");
    assert_eq!((output.status, output.stdout.lines().count(), &*output.stderr), (0, 8, ""));
}

#[test]
fn a_start_is_judged_at_the_worst_phase() {
    let web = deployment(&probe("liveness", [0, 10, 1, 3]));
    assert_eq!(rules(&web, "--start-time 20s"), NONE);
    let finding = is_found_and_cured("slow-start-killed", "--start-time 25s", &web);
    assert!(finding["fix"].as_str().unwrap().ends_with("failureThreshold: 4\n"));
    assert!((0.3..0.6).contains(&share(&finding, &web)));
}

#[test]
fn a_jobs_fix_raises_each_limit_that_is_too_low() {
    let short = job("backoffLimit: 2, activeDeadlineSeconds: 60");
    let finding = is_found_and_cured("job-gives-up", "--outage 2m --run-time 30s", &short);
    assert!(
        finding["fix"].as_str().unwrap().starts_with("backoffLimit: 4\nactiveDeadlineSeconds: 2")
    );
    assert_eq!(share(&finding, &short), 1.0);

    let indexed =
        job("completionMode: Indexed, completions: 9, parallelism: 2, backoffLimitPerIndex: 1");
    let finding = is_found_and_cured("job-gives-up", "--outage 1m", &indexed);
    assert_eq!(finding["fix"], "backoffLimitPerIndex: 3\n");

    let short_pods = workload("Job", "", "restartPolicy: Never, activeDeadlineSeconds: 50", "");
    let finding = is_found_and_cured("job-never-finishes", "--run-time 1m", &short_pods);
    assert_eq!(finding["fix"], "activeDeadlineSeconds: 70\n");
    assert_eq!(finding["fix_in"], "the pod's spec");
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
fn a_job_is_checked_however_few_or_many_pods_it_has() {
    assert_eq!(rules(&job("parallelism: 0"), "--outage 5m"), NONE);
    // All of them fail at once, and the next pods come 10 minutes later.
    let finding = is_found_and_cured("job-gives-up", "--outage 5m", &job("parallelism: 5000"));
    assert_eq!(finding["fix"], "backoffLimit: 5000\n");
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
    let web = deployment(&hook("sleep 40; nginx -s quit"));
    let finding = is_found_and_cured("pre-stop-outlasts-grace", "", &web);
    assert_eq!(finding["fix"], "terminationGracePeriodSeconds: 45\n");
    assert!(shown(&finding, &web, "").contains("Terminating"));
}

#[test]
fn a_long_start_matters_to_a_rollout_only_if_it_holds_the_pod_back() {
    assert_eq!(rules(&deployment(&probe("startup", [0, 10, 1, 60])), ""), NONE);
    assert_eq!(rules(&deployment(&probe("liveness", [900, 10, 1, 3])), ""), NONE);
    let web = deployment(&probe("startup", [0, 10, 1, 70]));
    let finding = is_found_and_cured("startup-outlasts-rollout", "", &web);
    assert_eq!(finding["fix"], "progressDeadlineSeconds: 720\n");
    assert_eq!(share(&finding, &web), 1.0);

    let endless = probe("startup", [0, 1, 1, 2147483647]) + &probe("readiness", [0, 10, 1, 3]);
    is_found_and_cured("startup-outlasts-rollout", "", &deployment(&endless));
}

#[test]
fn liveness_must_not_act_before_readiness() {
    let with = |readiness: &str| deployment(&(probe("liveness", [0, 10, 1, 3]) + readiness));
    for harmless in [[0, 10, 1, 3], [20, 10, 5, 3], [0, 5, 1, 2], [0, 30, 1, 1]] {
        assert_eq!(rules(&with(&probe("readiness", harmless)), ""), NONE, "{harmless:?}");
    }
    let patient = probe("readiness", [0, 10, 1, 6]);
    assert_eq!(rules(&with(&patient.replace("80", "81")), ""), NONE);
    let finding = is_found_and_cured("killed-before-ready", "", &with(&patient));
    assert!(shown(&finding, &with(&patient), "").contains(" 1 ("));

    let late = with(&probe("readiness", [60, 10, 1, 3]));
    assert_eq!(share(&is_found_and_cured("killed-before-ready", "", &late), &late), 1.0);
}
