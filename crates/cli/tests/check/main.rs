//! `crashloop check`, as a user runs it.
#![cfg(test)]

mod boundaries;
mod changes;
mod declared;
mod faults;
mod formats;
mod incidents;
mod input;
mod properties;
mod rollouts;
mod rules;
#[allow(dead_code, reason = "the other commands' tests use the rest")]
#[path = "../commands/run.rs"]
mod run;
mod schedules;
mod shipped;

use crashloop_analysis::{CommandLine, Question, Sampling, Source};
use crashloop_report::check::{Check, Release};
use serde_json::Value;

const NONE: [&str; 0] = [];

/// A probe on one line, with its delay, period, timeout and threshold.
fn probe(kind: &str, [delay, period, timeout, threshold]: [u32; 4]) -> String {
    format!(
        "{kind}Probe: {{tcpSocket: {{port: 80}}, initialDelaySeconds: {delay}, periodSeconds: \
         {period}, timeoutSeconds: {timeout}, failureThreshold: {threshold}}}, "
    )
}

/// A workload named `web` on one line, with more fields for its spec, its pod and its container.
fn workload(kind: &str, spec: &str, pod: &str, container: &str) -> String {
    let pod = format!("{{containers: [{{name: app, image: 'a:1', {container}}}], {pod}}}");
    format!(
        "{{kind: {kind}, metadata: {{name: web}}, spec: {{template: {{spec: {pod}}}, {spec}}}}}"
    )
}

fn deployment(container: &str) -> String {
    workload("Deployment", "", "", container)
}

fn job(spec: &str) -> String {
    workload("Job", spec, "restartPolicy: Never", "")
}

fn cron_job(spec: &str, job_spec: &str) -> String {
    let job = job(job_spec);
    format!("{{kind: CronJob, metadata: {{name: web}}, spec: {{jobTemplate: {job}, {spec}}}}}")
}

fn review(manifests: &str, flags: &str) -> Value {
    let review = run::piped(manifests, &format!("check - --fail-on never -o json {flags}")).json();
    assert_eq!(review["skipped"], serde_json::json!([]));
    review
}

/// One field of each item of a list.
fn each(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

fn rules(manifests: &str, flags: &str) -> Vec<String> {
    each(&review(manifests, flags)["findings"], "rule")
}

/// The manifests after the library has applied the review's changes.
fn changed(manifests: &str, flags: &str) -> crashloop_analysis::Result<String> {
    let flags = CommandLine::split(flags)?;
    let check =
        flags.iter().try_fold(Check::new(), |check, (name, text)| check.with(name, text))?;
    let source = Source::new("release.yaml", manifests)?;
    check.ask(&Release::from(&source), &Sampling::default())?.answer().apply(&source)
}

/// Asserts one finding of `rule`, and none once its workload's change is applied.
#[track_caller]
fn is_found_and_cured(rule: &str, flags: &str, manifest: &str) -> Value {
    let findings = review(manifest, flags)["findings"].take();
    assert_eq!(each(&findings, "rule"), [rule]);
    let changed = changed(manifest, flags).unwrap();
    assert_eq!(rules(&changed, flags), NONE, "{changed}");
    findings[0].clone()
}

/// What a finding's own command prints.
fn shown(finding: &Value, manifest: &str, more: &str) -> String {
    let command = finding["command"].as_str().unwrap().strip_prefix("crashloop ").unwrap();
    run::piped(manifest, &format!("{command} {more}")).answer()
}

fn shown_as_json(finding: &Value, manifest: &str) -> Value {
    let is_when = finding["command"].as_str().unwrap().starts_with("crashloop when");
    let flags = format!("--trials {} -o json", if is_when { 300 } else { 20 });
    serde_json::from_str(&shown(finding, manifest, &flags)).unwrap()
}

/// The share of trials in which a finding's `when` comes.
fn share(finding: &Value, manifest: &str) -> f64 {
    let answer = shown_as_json(finding, manifest);
    answer["probability"].as_f64().unwrap_or_else(|| panic!("{answer}"))
}

/// A manifest of `data/faults`.
fn fault(name: &str) -> String {
    std::fs::read_to_string(run::root().join(format!("data/faults/{name}.yaml"))).unwrap()
}
