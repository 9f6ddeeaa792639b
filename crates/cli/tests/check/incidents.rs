//! Outages from public threads: each is found, and gone after the thread's fix and after ours.

use crate::{NONE, deployment, is_found_and_cured, job, probe, rules, workload};

#[track_caller]
fn slow_start(kind: &str, before: &str, start: &str, threads_fix: Option<String>) {
    let flags = format!("--start-time {start}");
    is_found_and_cured("slow-start-killed", &flags, &workload(kind, "", "", before));
    if let Some(after) = threads_fix {
        assert_eq!(rules(&workload(kind, "", "", &after), &flags), NONE);
    }
}

/// https://github.com/treeverse/charts/issues/143: "over 30 s", taken as 35 s.
#[test]
fn lakefs() {
    let liveness = |threshold| probe("liveness", [0, 10, 1, threshold]);
    slow_start("Deployment", &liveness(3), "35s", Some(liveness(12)));
}

/// https://github.com/sapcc/helm-charts/pull/11365
#[test]
fn neutron_agent() {
    let liveness = |delay| probe("liveness", [delay, 30, 10, 3]);
    slow_start("Deployment", &liveness(90), "209s", Some(liveness(200)));
}

/// https://github.com/gke-labs/kube-agents/issues/712: a warm start of 49 s just survived. The cold
/// one that was killed is taken as 61 s.
#[test]
fn hindsight() {
    let liveness = probe("liveness", [30, 10, 1, 3]);
    assert_eq!(rules(&deployment(&liveness), "--start-time 49s"), NONE);
    let after = liveness.clone() + &probe("startup", [0, 5, 1, 60]);
    slow_start("Deployment", &liveness, "61s", Some(after));
}

/// https://github.com/prometheus-community/helm-charts/issues/1996: over 15 minutes, taken as 16.
#[test]
fn prometheus() {
    slow_start("StatefulSet", &probe("startup", [0, 15, 1, 60]), "16m", None);
}

/// https://github.com/galaxyproject/galaxy-helm/pull/547: the probe stands in for "about 21 min".
#[test]
fn galaxy() {
    let make = |fix: &str| workload("Deployment", fix, "", &probe("startup", [0, 15, 1, 85]));
    is_found_and_cured("startup-outlasts-rollout", "", &make(""));
    assert_eq!(rules(&make("progressDeadlineSeconds: 1800"), ""), NONE);
}

/// https://github.com/sentry-kubernetes/charts/issues/712
#[test]
fn sentry() {
    let before = job("activeDeadlineSeconds: 100");
    let finding = is_found_and_cured("job-never-finishes", "--run-time 150s", &before);
    assert_eq!(finding["fix"], "activeDeadlineSeconds: 160\n");
    assert_eq!(rules(&job("activeDeadlineSeconds: 300"), "--run-time 150s"), NONE);
}

/// https://github.com/hatchet-dev/hatchet-charts/pull/29: Postgres is taken to need 2 minutes.
#[test]
fn hatchet() {
    let before = job("backoffLimit: 1, activeDeadlineSeconds: 300");
    let finding = is_found_and_cured("job-gives-up", "--outage 2m", &before);
    assert_eq!(finding["fix"], "backoffLimit: 4\n");
    let waits = "restartPolicy: Never, initContainers: [{name: wait, image: 'pg:1', \
                 command: [sh, -c, 'until pg_isready; do sleep 2; done']}]";
    let after = workload("Job", "backoffLimit: 1, activeDeadlineSeconds: 900", waits, "");
    assert_eq!(rules(&after, "--outage 2m"), NONE);
    assert_eq!(rules(&after, "--outage 15m"), ["job-gives-up"]);
}

/// https://github.com/helm/charts/pull/17164: Cassandra is taken to need 3 minutes.
#[test]
fn jaeger() {
    let before = job("activeDeadlineSeconds: 120");
    is_found_and_cured("job-gives-up", "--outage 3m", &before);
}

/// https://github.com/different-ai/openwork/issues/4753: the pull of 10m10s is declared as part of
/// the run, since it uses up the deadline in the same way.
#[test]
fn openwork() {
    let before = job("activeDeadlineSeconds: 600");
    is_found_and_cured("job-never-finishes", "--run-time 11m22s", &before);
    assert_eq!(rules(&before, "--run-time 72s"), NONE);
}

/// https://github.com/zalando-incubator/kubernetes-on-aws/pull/7658
#[test]
fn skippers_redis() {
    let hook = "lifecycle: {preStop: {exec: {command: [sleep, '30']}}}";
    let make = |fix: &str| workload("StatefulSet", "", fix, hook);
    is_found_and_cured("pre-stop-outlasts-grace", "", &make(""));
    assert_eq!(rules(&make("terminationGracePeriodSeconds: 45"), ""), NONE);
}
