use crate::read;
use crashloop_kube::ErrorKind;

use crate::{controller, pod, sample};

#[track_caller]
fn refused(text: &str, words: &str) {
    let error = read(text).expect_err(text);
    assert!(error.message.contains(words) && error.line.is_some(), "{text}: {error}");
}

fn probe(fields: &str) -> String {
    pod("", &format!("livenessProbe: {{tcpSocket: {{port: 80}}, {fields}}}"))
}

#[test]
fn an_error_names_the_line_the_place_the_cause_and_the_fix() {
    let text = sample("slow-start.yaml").replace("periodSeconds: 10", "periodSeconds: 10s");
    let error = read(&text).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Invalid);
    assert_eq!(
        error.to_string(),
        "line 26: Deployment \"orders\": container \"web\": livenessProbe: \
         periodSeconds must be a whole number, not \"10s\"; write 10, with no quotes or unit"
    );
}

#[test]
fn the_kernels_refusal_of_a_probe_has_the_fields_line() {
    let text = sample("slow-start.yaml").replace("failureThreshold", "successThreshold");
    let error = read(&text).unwrap_err();
    assert_eq!(error.line, Some(27));
    assert!(error.message.ends_with("livenessProbe: successThreshold must be 1"), "{error}");
}

#[test]
fn what_the_api_server_refuses_is_refused() {
    refused(&probe("periodSeconds: -1"), "from 0 to 2147483647");
    refused(&probe("failureThreshold: 2147483648"), "from 0 to 2147483647");
    refused(&probe("timeoutSeconds: '5'"), "no quotes");
    refused(&probe("timeoutSeconds: 0.5"), "whole number");
    refused(&probe("exec: {command: [x]}"), "both exec and tcpSocket");
    refused(&pod("", "startupProbe: {periodSeconds: 1}"), "no handler");
    refused(&pod("", "startupProbe: {httpGet: {path: /}}"), "port is missing");
    refused(&pod("", "startupProbe: {httpGet: {port: '80'}}"), "without quotes");
    refused(&pod("", "startupProbe: {exec: {}}"), "command is missing");
    refused(&pod("", "command: sleep 5"), "must be a list");
    refused(&pod("", "args: [{echo a: b}]"), "quote it");
    refused(&pod("restartPolicy: always", ""), "write Always");
    refused(&pod("restartPolicy: no", ""), "Always, OnFailure or Never");
    refused(&pod("", "restartPolicyRules: [{action: Stop}]"), "Restart or RestartAllContainers");
    refused(&pod("", "restartPolicyRules: [{action: Restart}]"), "exitCodes is missing");
    refused(&pod("activeDeadlineSeconds: 0", ""), "at least 1");
    refused(&pod("tolerations: [{key: a, tolerationSeconds: 1}]", ""), "NoExecute");
    refused(&pod("tolerations: [{key: a, operator: Exists, value: b}]", ""), "cannot have a value");
    refused(&pod("", "lifecycle: {postStart: {sleep: {seconds: 31}}}"), "the grace period of 30s");
    refused(&pod("", "lifecycle: {preStop: {sleep: {seconds: 5s}}}"), "preStop: seconds must be");
    refused(&controller("Job", "podFailurePolicy: {rules: [{action: Ignore}]}"), "either onExit");
    refused(&controller("Job", "podFailurePolicy: {rules: [{action: Fail}]}"), "FailJob");
    refused(&controller("Job", "completionMode: indexed"), "write Indexed");
    refused(&pod("initContainers: [{name: i, lifecycle: {}}]", ""), "restartPolicy Always");
    refused(&pod("initContainers: [{image: i}]", ""), "no name");
    refused(&pod("initContainers: [{name: \"a\\e[2J\"}]", ""), "\\u{1b}");
    refused(&controller("Job", "backoffLimit: -1"), "backoffLimit");
    refused(&controller("Job", "activeDeadlineSeconds: -1"), "negative");
    let deadline =
        controller("DaemonSet", "").replace("containers", "activeDeadlineSeconds: 1, containers");
    refused(&deadline, "cannot have activeDeadlineSeconds");
    refused("kind: Pod\nspec: {containers: []}", "containers is missing");
    refused("kind: Deployment\nspec: {}", "template is missing");
}

#[test]
fn near_misses_are_caught() {
    refused(&probe("initialDelay: 30"), "did you mean initialDelaySeconds?");
    refused(&probe("period_seconds: 30"), "did you mean periodSeconds?");
    refused(&probe("failureTreshold: 30"), "did you mean failureThreshold?");
    refused(&pod("", "livelinessProbe: {}"), "did you mean livenessProbe?");
    refused(&pod("", "startUpProbe: {}"), "did you mean startupProbe?");
    refused(&pod("restartpolicy: Never", ""), "did you mean restartPolicy?");
    refused(&pod("initContainer: []", ""), "did you mean initContainers?");
    refused(&controller("Job", "backOffLimit: 1"), "did you mean backoffLimit?");
    refused(&controller("deployment", ""), "did you mean Deployment?");
}

#[test]
fn misplaced_fields_are_caught() {
    refused(&pod("livenessProbe: {}", ""), "move it to a container");
    refused(&pod("backoffLimit: 1", ""), "move it to a Job's spec");
    refused(&pod("", "periodSeconds: 1"), "move it to a probe");
    refused(&pod("", "resources: {livenessProbe: {}}"), "move it to a container");
    refused(&pod("", "livenessProbe: {httpGet: {port: 1, periodSeconds: 1}}"), "to a probe");
    refused(&controller("Job", "restartPolicy: Never"), "move it to the pod's spec");
    refused(&controller("CronJob", "backoffLimit: 1"), "move it to a Job's spec");
}

#[test]
fn what_is_not_a_manifest_is_named() {
    refused(&probe("periodSeconds: '{{ .Values.period }}'"), "Helm");
    refused(&probe("periodSeconds: $PERIOD"), "substitute");
    refused("NAME READY STATUS\nweb 0/1 Error", "no Kubernetes object");
    refused("replicaCount: 1\nimage: {tag: x}", "no Kubernetes object");
    refused("spec: {containers: [{name: a}]}", "no `kind`");
}
