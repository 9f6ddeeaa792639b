//! Where each field that bears on timing belongs, so that a misspelt or misplaced one is caught.
//!
//! Other fields are let through unread: new releases add some, and they change no answer.

use super::warnings::{Setting, Warnings};
use crate::ReadError;
use crate::error::Quoted;
use crate::yaml::{self, Node};

/// One level of a manifest.
pub(super) struct Level {
    /// How a message names it.
    place: &'static str,
    fields: &'static [&'static str],
    /// Those of its fields that a caller may replace.
    settings: &'static [(&'static str, Setting)],
}

const fn level(place: &'static str, fields: &'static [&'static str]) -> Level {
    Level { place, fields, settings: &[] }
}

pub(super) const OBJECT: Level = level("an object or template", &["spec", "metadata"]);
pub(super) const DEPLOYMENT: Level = level(
    "a Deployment's spec",
    &["template", "replicas", "minReadySeconds", "progressDeadlineSeconds", "paused", "strategy"],
);
pub(super) const REPLICA_SET: Level =
    level("this controller's spec", &["template", "replicas", "minReadySeconds"]);
pub(super) const STATEFUL_SET: Level = level(
    "a StatefulSet's spec",
    &[
        "template",
        "replicas",
        "minReadySeconds",
        "updateStrategy",
        "podManagementPolicy",
        "ordinals",
    ],
);
pub(super) const DAEMON_SET: Level =
    level("a DaemonSet's spec", &["template", "minReadySeconds", "updateStrategy"]);
pub(super) const STRATEGY: Level = level("a strategy", &["type", "rollingUpdate"]);
pub(super) const SURGING_UPDATE: Level =
    level("the rollingUpdate of a Deployment or DaemonSet", &["maxSurge", "maxUnavailable"]);
pub(super) const ORDERED_UPDATE: Level =
    level("a StatefulSet's rollingUpdate", &["partition", "maxUnavailable"]);
pub(super) const CRON_JOB: Level = level(
    "a CronJob's spec",
    &[
        "jobTemplate",
        "schedule",
        "suspend",
        "concurrencyPolicy",
        "startingDeadlineSeconds",
        "successfulJobsHistoryLimit",
        "failedJobsHistoryLimit",
    ],
);
pub(super) const JOB: Level = level(
    "a Job's spec",
    &[
        "template",
        "backoffLimit",
        "activeDeadlineSeconds",
        "parallelism",
        "completions",
        "suspend",
        "podFailurePolicy",
        "successPolicy",
        "backoffLimitPerIndex",
        "maxFailedIndexes",
        "podReplacementPolicy",
        "managedBy",
        "completionMode",
    ],
)
.with_settings(&[
    ("backoffLimit", Setting::BackoffLimit),
    ("activeDeadlineSeconds", Setting::ActiveDeadline),
    ("parallelism", Setting::Parallelism),
]);
pub(super) const FAILURE_POLICY: Level = level("a podFailurePolicy", &["rules"]);
pub(super) const FAILURE_RULE: Level =
    level("a podFailurePolicy rule", &["action", "onExitCodes", "onPodConditions"]);
pub(super) const SUCCESS_POLICY: Level = level("a successPolicy", &["rules"]);
pub(super) const SUCCESS_RULE: Level =
    level("a successPolicy rule", &["succeededIndexes", "succeededCount"]);
pub(super) const POD: Level = level(
    "the pod's spec",
    &[
        "containers",
        "initContainers",
        "restartPolicy",
        "terminationGracePeriodSeconds",
        "activeDeadlineSeconds",
        "tolerations",
        "readinessGates",
        "schedulingGates",
        "schedulingGroup",
    ],
)
.with_settings(&[
    ("restartPolicy", Setting::RestartPolicy),
    ("terminationGracePeriodSeconds", Setting::Grace),
]);
pub(super) const CONTAINER: Level = level(
    "a container",
    &[
        "name",
        "image",
        "command",
        "args",
        "imagePullPolicy",
        "restartPolicy",
        "restartPolicyRules",
        "startupProbe",
        "livenessProbe",
        "readinessProbe",
        "lifecycle",
    ],
);
pub(super) const PROBE: Level = level(
    "a probe",
    &[
        "initialDelaySeconds",
        "periodSeconds",
        "timeoutSeconds",
        "failureThreshold",
        "successThreshold",
        "terminationGracePeriodSeconds",
        "exec",
        "httpGet",
        "tcpSocket",
        "grpc",
    ],
);
pub(super) const HANDLER: Level = level("a probe's handler", &["command", "port"]);
pub(super) const LIFECYCLE: Level = level("a container's lifecycle", &["postStart", "preStop"]);
pub(super) const HOOK: Level = level("a hook", &["exec", "httpGet", "tcpSocket", "sleep"]);
pub(super) const RULE: Level = level("a restart rule", &["action", "exitCodes"]);
pub(super) const EXIT_CODES: Level = level("exitCodes", &["operator", "values", "containerName"]);
pub(super) const TOLERATION: Level =
    level("a toleration", &["key", "operator", "value", "effect", "tolerationSeconds"]);
/// What is not read, but may have swallowed a field that was indented too far.
const OTHER: Level = level("the field above it", &[]);

const HOMES: [&Level; 12] = [
    &POD,
    &CONTAINER,
    &PROBE,
    &LIFECYCLE,
    &JOB,
    &CRON_JOB,
    &DEPLOYMENT,
    &STATEFUL_SET,
    &DAEMON_SET,
    &STRATEGY,
    &SURGING_UPDATE,
    &ORDERED_UPDATE,
];
/// Words that are at home in many places, or that change nothing when they stray.
const COMMON: [&str; 6] = ["name", "image", "template", "replicas", "imagePullPolicy", "type"];
/// Fields whose contents have fixed names, none of which bears on timing.
const NEIGHBOURS: [&str; 9] = [
    "metadata",
    "securityContext",
    "volumes",
    "imagePullSecrets",
    "resources",
    "ports",
    "env",
    "envFrom",
    "volumeMounts",
];

impl Level {
    const fn with_settings(self, settings: &'static [(&'static str, Setting)]) -> Self {
        Self { settings, ..self }
    }

    /// Refuses a misspelt or misplaced field of `node`, and warns of one that is set twice.
    pub(super) fn check(&self, node: &Node, warnings: &mut Warnings) -> Result<(), ReadError> {
        for entry in node.entries().iter().filter(|entry| !entry.value.is_null()) {
            let key = &*entry.key;
            if NEIGHBOURS.contains(&key) {
                let items = entry.value.as_list().unwrap_or(std::slice::from_ref(&entry.value));
                items.iter().try_for_each(|item| OTHER.check(item, warnings))?;
            } else if let Some(problem) = self.problem(key) {
                return Err(entry.invalid(problem));
            }
        }
        for &key in self.fields {
            let setting = self.settings.iter().find(|(field, _)| *field == key);
            warnings.repeated(setting.map(|&(_, setting)| setting), node.rivalries(&[key]));
        }
        Ok(())
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.fields.contains(&key)
    }

    fn problem(&self, key: &str) -> Option<String> {
        if self.has(key) || COMMON.contains(&key) {
            return None;
        }
        let mut homes = HOMES.iter().filter(|home| home.has(key)).map(|home| home.place).peekable();
        if homes.peek().is_some() {
            let here = self.place;
            let home = crate::error::either(homes);
            return Some(format!("{key} is not a field of {here}; move it to {home}"));
        }
        let meant = yaml::meant(key, self.fields)?;
        Some(format!("{} has no field {}; did you mean {meant}?", self.place, Quoted(key)))
    }
}

/// The `spec` of an object whose own fields are in order.
pub(super) fn spec_of<'n>(
    object: &'n Node,
    warnings: &mut Warnings,
) -> Result<&'n Node, ReadError> {
    OBJECT.check(object, warnings)?;
    super::required(object, "spec")
}
