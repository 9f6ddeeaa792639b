//! The rules on a CronJob's schedule.

use serde_json::Value;

use crate::{NONE, changed, cron_job, fault, is_found_and_cured, review, rules, shown_as_json};

fn median(finding: &Value, manifest: &str, figure: &str) -> f64 {
    shown_as_json(finding, manifest)[figure]["p50"].as_f64().unwrap()
}

#[test]
fn retries_must_end_before_the_next_job() {
    assert_eq!(rules(&cron_job("schedule: '*/15 * * * *'", ""), ""), NONE);
    assert_eq!(rules(&cron_job("schedule: '* * * * *', suspend: true", ""), ""), NONE);
    let often = cron_job("schedule: '*/5 * * * *'", "");
    let finding = is_found_and_cured("retries-outlast-schedule", "", &often);
    assert_eq!(finding["fix"], "backoffLimit: 4\n");
    assert!(median(&finding, &often, "most_active") > 1.0);

    // A lower limit would not survive this outage.
    let finding = is_found_and_cured("retries-outlast-schedule", "--outage 8m", &often);
    assert_eq!(finding["fix"], "concurrencyPolicy: Forbid\n");
}

#[test]
fn a_run_that_is_always_replaced_never_finishes() {
    let sync = fault("cron-replace-long");
    assert_eq!(rules(&sync, "--run-time 4m"), NONE);
    let finding = is_found_and_cured("job-never-finishes", "--run-time 8m", &sync);
    assert_eq!(finding["fix"], "schedule: \"*/10 * * * *\"\nconcurrencyPolicy: Forbid\n");
    assert_eq!(median(&finding, &sync, "succeeded"), 0.0);
}

#[test]
fn a_run_that_its_pods_deadline_ends_does_not_overlap() {
    let ended = "{kind: CronJob, spec: {schedule: '*/5 * * * *', jobTemplate: {spec: {backoffLimit: 2, \
                 parallelism: 3, template: {spec: {restartPolicy: Never, activeDeadlineSeconds: 187, \
                 containers: [{name: app, image: a}]}}}}}}";
    assert_eq!(rules(ended, "--run-time 7m"), ["job-never-finishes"]);
}

#[test]
fn runs_that_outlast_the_schedule_overlap_or_are_skipped() {
    let sweep = fault("cron");
    assert_eq!(rules(&sweep, "--run-time 4m"), NONE);
    let finding = is_found_and_cured("runs-overlap", "--run-time 20m", &sweep);
    assert_eq!(finding["fix"], "schedule: \"*/30 * * * *\"\n");
    assert!(median(&finding, &sweep, "most_active") >= 4.0);

    let forbidding = fault("cron-forbid");
    let finding = is_found_and_cured("runs-overlap", "--run-time 7m", &forbidding);
    assert!(median(&finding, &forbidding, "started") < median(&finding, &forbidding, "due"));

    let in_office_hours = cron_job("schedule: '*/5 9-17 * * 1-5'", "backoffLimit: 1");
    assert!(changed(&in_office_hours, "--run-time 40m").unwrap().contains("0 9-17 * * 1-5"));
}

#[test]
fn a_hang_blocks_a_schedule_that_forbids_overlap_and_has_no_deadline() {
    let sweep = fault("cron-forbid");
    assert_eq!(rules(&sweep, ""), NONE);
    let finding =
        is_found_and_cured("hang-blocks-schedule", "--enable hang-blocks-schedule", &sweep);
    assert_eq!(finding["fix"], "activeDeadlineSeconds: 300\n");
    assert_eq!(median(&finding, &sweep, "started"), 1.0);
    assert_eq!(review(&fault("cron"), "--enable hang-blocks-schedule")["findings"][0], Value::Null);
}
