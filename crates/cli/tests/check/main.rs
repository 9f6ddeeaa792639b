//! `crashloop check`, as a user runs it.
#![cfg(test)]

mod boundaries;
mod declared;
mod formats;
mod incidents;
mod input;
mod rules;
#[allow(dead_code, reason = "the other commands' tests use the rest")]
#[path = "../commands/run.rs"]
mod run;
mod shipped;

use serde_json::Value;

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

/// Asserts one finding of `rule`, and none once its fix is pasted where `make` puts its argument.
#[track_caller]
fn is_found_and_cured(rule: &str, flags: &str, make: impl Fn(&str) -> String) -> Value {
    let findings = review(&make(""), flags)["findings"].take();
    assert_eq!(each(&findings, "rule"), [rule]);
    let fix = findings[0]["fix"].as_str().unwrap();
    let lines: Vec<_> = fix.lines().map(|line| line.split('#').next().unwrap().trim()).collect();
    let pasted = match &lines[..] {
        [probe, fields @ ..] if probe.ends_with(':') => {
            format!("{probe} {{{}}}", fields.join(", "))
        }
        fields => fields.join(", "),
    };
    assert_eq!(rules(&make(&pasted), flags), [""; 0], "{fix}");
    findings[0].clone()
}
