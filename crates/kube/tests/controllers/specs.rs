//! Strategies, schedules and success policies, as the API server defaults and refuses them.

use crashloop_kernel::{ConcurrencyPolicy, Scenario, Span, Workload};
use crashloop_kube::manifest::{read_all, schedule};

fn manifest(kind: &str, spec: &str) -> String {
    let policy = if kind == "Job" { "Never" } else { "Always" };
    let pod = format!("{{restartPolicy: {policy}, containers: [{{name: app, image: 'a:1'}}]}}");
    format!("{{kind: {kind}, spec: {{template: {{spec: {pod}}}, {spec}}}}}")
}

fn cron_job(spec: &str) -> String {
    format!("{{kind: CronJob, spec: {{jobTemplate: {}, {spec}}}}}", manifest("Job", ""))
}

fn scenario(text: &str, version: &str) -> Result<Scenario, String> {
    let mut contents = read_all(text);
    if let Some(skipped) = contents.skipped.pop() {
        return Err(skipped.error.to_string());
    }
    let mut setup = contents.workloads.remove(0).setup;
    setup.version = version.parse().unwrap();
    setup.workload.set_replicas(10);
    setup.validate().map_err(|error| error.to_string())
}

fn assert_refused(text: &str, cause: &str) {
    let refusal = scenario(text, "1.37").err().unwrap_or_else(|| panic!("{text} is accepted"));
    assert!(refusal.contains(cause), "{text}: {refusal}");
}

#[test]
fn each_controller_rounds_its_limits_in_its_own_way() {
    for (kind, version, update, limits) in [
        ("Deployment", "1.37", "", (3, 2)),
        ("Deployment", "1.37", "maxUnavailable: 39%, maxSurge: 31%", (4, 3)),
        ("Deployment", "1.37", "maxUnavailable: 5%", (3, 0)),
        ("Deployment", "1.37", "maxUnavailable: 5%, maxSurge: 0", (0, 1)),
        ("Deployment", "1.37", "maxUnavailable: 99, maxSurge: '300%'", (10, 10)),
        ("DaemonSet", "1.37", "", (0, 1)),
        ("DaemonSet", "1.37", "maxUnavailable: 31%", (0, 4)),
        ("DaemonSet", "1.37", "maxUnavailable: 0, maxSurge: 1%", (1, 0)),
        ("StatefulSet", "1.37", "maxUnavailable: 39%", (0, 3)),
        ("StatefulSet", "1.37", "maxUnavailable: 1%", (0, 1)),
        ("StatefulSet", "1.36", "maxUnavailable: 39%", (0, 1)),
        ("StatefulSet", "1.36", "maxUnavailable: 0", (0, 1)),
    ] {
        let key = if kind == "Deployment" { "strategy" } else { "updateStrategy" };
        let text = manifest(kind, &format!("{key}: {{rollingUpdate: {{{update}}}}}"));
        let found = scenario(&text, version).unwrap().update_limits();
        assert_eq!((found.surge, found.unavailable), limits, "{text}");
    }
}

#[test]
fn a_strategy_that_the_api_server_refuses_is_refused() {
    for (kind, strategy, cause) in [
        ("Deployment", "rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}", "cannot both be 0"),
        ("Deployment", "rollingUpdate: {maxUnavailable: 101%}", "more than 100%"),
        ("Deployment", "rollingUpdate: {maxUnavailable: '1'}", "with no quotes"),
        ("Deployment", "rollingUpdate: {maxSurge: -1}", "from 0 to"),
        ("Deployment", "rollingUpdate: {maxSurge: 2.5%}", "a percentage"),
        ("Deployment", "rollingUpdate: {maxUnavaliable: 1}", "did you mean maxUnavailable"),
        ("Deployment", "rollingUpdate: {partition: 1}", "a StatefulSet's rollingUpdate"),
        ("Deployment", "maxSurge: 1", "move it to the rollingUpdate"),
        ("Deployment", "type: Recreate, rollingUpdate: {}", "cannot have rollingUpdate"),
        ("Deployment", "type: OnDelete", "RollingUpdate or Recreate"),
        ("StatefulSet", "type: Recreate", "RollingUpdate or OnDelete"),
        (
            "StatefulSet",
            "type: OnDelete, rollingUpdate: {partition: 1}",
            "cannot have rollingUpdate",
        ),
        ("StatefulSet", "rollingUpdate: {maxUnavailable: 0}", "cannot be 0"),
        ("StatefulSet", "rollingUpdate: {maxSurge: 1}", "a Deployment or DaemonSet"),
        ("DaemonSet", "rollingUpdate: {maxSurge: 1}", "only if its maxUnavailable is 0"),
        ("DaemonSet", "rollingUpdate: {maxUnavailable: 0}", "cannot both be 0"),
        ("DaemonSet", "rollingUpdate: {maxUnavailable: 0, maxSurge: 101%}", "more than 100%"),
    ] {
        let key = if kind == "Deployment" { "strategy" } else { "updateStrategy" };
        assert_refused(&manifest(kind, &format!("{key}: {{{strategy}}}")), cause);
    }
    assert_refused(&manifest("DaemonSet", "strategy: {type: OnDelete}"), "a Deployment's spec");
    let unused = "updateStrategy: {type: OnDelete, rollingUpdate: {maxUnavailable: 1}}";
    assert!(scenario(&manifest("DaemonSet", unused), "1.37").is_ok());
}

#[test]
fn a_schedule_has_a_shortest_and_a_longest_interval() {
    for (text, shortest, longest) in [
        ("* * * * *", "1m", "1m"),
        ("*/7 * * * *", "4m", "7m"),
        ("5/20 9-17 * * MON-fri", "20m", "63h20m"),
        ("0 1,23 * * *", "2h", "22h"),
        ("0 1,23 * * 1", "22h", "146h"),
        ("0 0 1 * *", "28d", "31d"),
        ("0 0 13 * 5", "1d", "7d"),
        ("0 0 29 feb ?", "1461d", "1461d"),
        ("CRON_TZ=UTC @weekly", "7d", "7d"),
        ("@every 1h30m", "90m", "90m"),
        ("@every 1500ms", "1s", "1s"),
    ] {
        let schedule = schedule(text).unwrap();
        let found = [schedule.shortest_interval(), schedule.longest_interval()];
        assert_eq!(found, [shortest, longest].map(|time| time.parse().ok()), "{text}");
    }
    assert_eq!(schedule("0 0 31 2 *").unwrap().shortest_interval(), None);
}

#[test]
fn a_schedule_that_the_api_server_refuses_is_refused() {
    for (text, cause) in [
        ("0 0 * * 7", "Sunday is 0"),
        ("61 * * * *", "minute must be from 0 to 59"),
        ("0 0 L * *", "day must be from 1 to 31"),
        ("*/0 * * * *", "step"),
        ("0 22-2 * * *", "run backwards"),
        ("0 0 0 * * *", "5 fields"),
        ("often", "5 fields"),
        ("@reboot", "after @"),
        ("@every 1d", "h, m or s"),
        ("@every 90", "h, m or s"),
        ("TZ=UTC 0 0 * * *", "timeZone"),
    ] {
        assert_refused(&cron_job(&format!("schedule: '{text}'")), cause);
    }
    assert_refused(&cron_job(""), "schedule is missing");
    assert!(scenario(&cron_job("schedule: 'TZ=UTC 0 0 * * *'"), "1.28").is_ok());
}

#[test]
fn an_old_api_server_drops_a_stateful_sets_newer_fields() {
    let text = manifest("StatefulSet", "minReadySeconds: 5, ordinals: {start: 1}");
    for (version, kept) in [("1.22", (0, 0)), ("1.26", (5, 0)), ("1.27", (5, 1))] {
        let Workload::StatefulSet(set) = &scenario(&text, version).unwrap().workload else {
            panic!()
        };
        assert_eq!((set.min_ready.as_secs(), set.first_ordinal), kept);
    }
}

#[test]
fn a_cron_job_keeps_its_settings() {
    let spec = "schedule: '@daily', concurrencyPolicy: Forbid, startingDeadlineSeconds: 60, \
                suspend: true, failedJobsHistoryLimit: 0";
    let Workload::CronJob(it) = &scenario(&cron_job(spec), "1.37").unwrap().workload else {
        panic!()
    };
    assert_eq!(it.concurrency, ConcurrencyPolicy::Forbid);
    assert_eq!((it.starting_deadline, it.is_suspended), (Some(Span::from_secs(60)), true));
    assert_eq!((it.successful_history, it.failed_history), (3, 0));
    assert_eq!(it.job.ttl_after_finished, None);
}

#[test]
fn completions_are_filled_in_only_if_parallelism_is_left_out_too() {
    for (spec, stored) in [("", Some(1)), ("parallelism: 1", None), ("completions: 4", Some(4))] {
        let scenario = scenario(&manifest("Job", spec), "1.37").unwrap();
        assert_eq!(scenario.workload.job().unwrap().stored_completions(), stored, "{spec}");
    }
}

#[test]
fn a_success_policy_that_the_api_server_refuses_is_refused() {
    let job = |rules| {
        manifest(
            "Job",
            &format!(
                "completionMode: Indexed, completions: 4, successPolicy: {{rules: [{rules}]}}"
            ),
        )
    };
    for (rules, cause) in [
        ("", "rules is missing"),
        ("{}", "needs succeededIndexes or succeededCount"),
        ("{succeededIndexes: '4'}", "below completions"),
        ("{succeededIndexes: '2,1'}", "must rise"),
        ("{succeededIndexes: '0-2,2'}", "must rise"),
        ("{succeededIndexes: first}", "a list of indexes"),
        ("{succeededCount: 5}", "cannot be more"),
        ("{succeededIndexes: '0,2', succeededCount: 3}", "cannot be more"),
    ] {
        assert_refused(&job(rules), cause);
    }
    assert_refused(&manifest("Job", "successPolicy: {rules: [{succeededCount: 1}]}"), "Indexed");
    assert!(scenario(&job("{succeededIndexes: '0,2-3'}"), "1.31").is_ok());
    assert!(scenario(&job("{succeededIndexes: '0,2-3'}"), "1.30").is_err());
}
