//! The one table of a scenario's flags. The command's help and the page's fields come from it.

use crashloop_kernel::Job;
use crashloop_kube::manifest;

use super::fields::Fields;
use super::values::{self, Parsed, parsed};

/// A flag of a scenario.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Flag {
    /// Its name, without the dashes.
    pub name: &'static str,
    /// Other names for it.
    pub aliases: &'static [&'static str],
    /// What follows it.
    pub value: Value,
    /// What it means.
    pub help: &'static str,
    /// What holds without it, in words.
    pub default: Option<&'static str>,
    /// What it is about.
    pub group: Group,
    pub(super) set: Set,
}

type Set = fn(&mut Fields, &str) -> Parsed<()>;

/// What follows a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Text of the form that is named, such as `TIME`.
    Text(&'static str),
    /// Nothing, or such text behind a `=`.
    OptionalText(&'static str),
    /// Nothing, or `=false`.
    Switch,
    /// A file, which [`Settings`](crate::Settings) takes as a [`Source`](crate::Source).
    File,
}

/// What a flag is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The pod.
    Pod,
    /// Its controller.
    Workload,
    /// One container.
    Container,
    /// The version and the kubelet.
    Cluster,
    /// What happens when.
    Timing,
}

impl Flag {
    /// The flag with this name or alias.
    pub fn named(name: &str) -> Option<&'static Self> {
        FLAGS.iter().find(|flag| flag.name == name || flag.aliases.contains(&name))
    }

    const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    const fn also(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }
}

impl Group {
    /// Its heading.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pod => "Pod",
            Self::Workload => "Workload",
            Self::Container => "Container",
            Self::Cluster => "Cluster",
            Self::Timing => "Timing",
        }
    }

    const fn flag(self, name: &'static str, value: Value, help: &'static str, set: Set) -> Flag {
        Flag { name, aliases: &[], value, help, default: None, group: self, set }
    }

    const fn file(self, name: &'static str, help: &'static str) -> Flag {
        self.flag(name, Value::File, help, |_, _| Err("it takes a file".to_owned()))
    }
}

/// Sets a field to what `$parse` makes of a flag's text.
macro_rules! set {
    ($($field:ident).+, $parse:expr) => {
        |fields, text| $parse(text).map(|value| fields.$($field).+ = Some(value))
    };
}

/// The same for a flag that may be repeated.
macro_rules! add {
    ($($field:ident).+, $parse:expr) => {
        |fields, text| $parse(text).map(|value| fields.$($field).+.push(value))
    };
}

const MOST_REPLICAS: u32 = crashloop_kernel::Workload::MOST_REPLICAS;

const COUNT: Value = Value::Text("N");
const TIME: Value = Value::Text("TIME");
const SPEC: Value = Value::Text("SPEC");
const PROBE: Value = Value::Text("K=V,...");

/// Every flag of a scenario, in the order of the help.
#[rustfmt::skip]
pub const FLAGS: &[Flag] = {
    use Group::{Cluster, Container, Pod, Timing, Workload};
    use Value::{OptionalText, Switch, Text};
    &[
        Pod.file("filename",
            "A manifest in YAML or JSON, or a folder of them; - is standard input; repeatable"),
        Pod.flag("name", Text("NAME"),
            "Which workload, when the files hold several: NAME, KIND/NAME or NAMESPACE/KIND/NAME. \
             Without a file, what to call the pod",
            set!(name, parsed)),
        Pod.flag("restart-policy", Text("POLICY"), "Always, OnFailure or Never",
            set!(restart_policy, values::restart_policy)).or("Always"),
        Pod.flag("grace", TIME, "terminationGracePeriodSeconds",
            set!(grace, parsed)).or("30s"),

        Workload.flag("replicas", COUNT,
            "How many pods, or a DaemonSet's nodes; without a manifest, this and the next four \
             make the pod a Deployment's",
            set!(workload.replicas, |text| values::count(text, 1..=MOST_REPLICAS))).or("1"),
        Workload.flag("max-surge", Text("N|N%"), "A rolling update's maxSurge",
            set!(workload.max_surge, parsed)),
        Workload.flag("max-unavailable", Text("N|N%"), "A rolling update's maxUnavailable",
            set!(workload.max_unavailable, parsed)),
        Workload.flag("min-ready", TIME, "minReadySeconds",
            set!(workload.min_ready, parsed)).or("0s"),
        Workload.flag("progress-deadline", TIME, "A Deployment's progressDeadlineSeconds",
            set!(workload.progress_deadline, values::positive_time)).or("10m"),
        Workload.flag("backoff-limit", COUNT,
            "A Job's backoffLimit; without a manifest, this and the next two make the pod a Job's",
            set!(workload.backoff_limit, |text| values::count(text, 0..=u32::MAX))),
        Workload.flag("active-deadline", TIME, "A Job's activeDeadlineSeconds",
            set!(workload.active_deadline, values::positive_time)),
        Workload.flag("parallelism", COUNT, "A Job's parallelism",
            set!(workload.parallelism, |text| values::count(text, 1..=Job::MOST_PODS))),
        Workload.flag("schedule", Text("CRON"),
            "A CronJob's schedule, like '*/5 * * * *'; without a manifest, the pod is then a \
             CronJob's",
            set!(workload.schedule, |text| manifest::schedule(text).map_err(|it| it.to_string()))),
        Workload.flag("concurrency", Text("POLICY"), "A CronJob's policy: Allow, Forbid or Replace",
            set!(workload.concurrency, values::concurrency)).or("Allow"),
        Workload.flag("starting-deadline", TIME, "A CronJob's startingDeadlineSeconds",
            set!(workload.starting_deadline, parsed)),

        Container.flag("run", SPEC, "How long each run lasts",
            add!(containers.run, values::named_spec))
            .or("read from a plain `sleep N; exit C` command"),
        Container.file("runs-from", "A CSV file of measured run times to draw from"),
        Container.flag("column", Text("NAME"), "The column of --runs-from that holds the run times",
            set!(containers.column, parsed)),
        Container.flag("exit", Text("CODE"), "The exit code, oom or start-error",
            add!(containers.exit, values::named_exit)).or("1"),
        Container.flag("failure-rate", Text("P"),
            "Each run fails with this chance, like 0.3 or 30%. The others stay up, or in a Job \
             succeed",
            add!(containers.failure_rate, values::named_chance)).or("100%"),
        Container.flag("run-when-fixed", SPEC, "How long a Job's run takes when it does not fail",
            add!(containers.run_when_fixed, values::named_spec))
            .or("as long as a failing one").also(&["run-time"]),
        Container.flag("liveness", PROBE,
            "A liveness probe: default, none, or some of delay, period, timeout, threshold and \
             grace",
            add!(containers.liveness, values::named_probe)),
        Container.flag("startup", PROBE, "A startup probe, likewise",
            add!(containers.startup, values::named_probe)),
        Container.flag("readiness", PROBE,
            "A readiness probe, likewise, with success in place of grace",
            add!(containers.readiness, values::named_probe)),
        Container.flag("healthy-after", SPEC, "Probes fail until this long into each run",
            add!(containers.healthy_after, values::named_spec))
            .or("never with a probe flag, else 0s").also(&["start-time"]),
        Container.flag("healthy-until", SPEC,
            "Probes pass until this long into each run, and then fail: a hang or a deadlock",
            add!(containers.healthy_until, values::named_spec)),
        Container.flag("probe-hangs", OptionalText("NAME"),
            "A failing probe uses its whole timeout",
            add!(containers.probe_hangs, parsed)),
        Container.flag("post-start", SPEC, "How long the postStart hook takes",
            add!(containers.post_start, values::named_hook))
            .or("the manifest's sleep"),
        Container.flag("pre-stop", SPEC, "How long the preStop hook takes",
            add!(containers.pre_stop, values::named_spec))
            .or("the manifest's sleep"),
        Container.flag("shutdown", SPEC, "From SIGTERM to exit; never ignores it",
            add!(containers.shutdown, values::named_spec))
            .or("never for a shell or sleep that is process 1, else 0s"),
        Container.flag("shutdown-exit", Text("CODE"), "The exit code after SIGTERM",
            add!(containers.shutdown_exit, values::named_code)).or("143"),
        Container.flag("fails", Text("HOW"), "The container cannot be created: pull or config",
            add!(containers.fails, values::named_create_failure)),

        Cluster.flag("kubernetes", Text("VERSION"),
            "The cluster's version, from 1.22: 1.34, v1.34.3, v1.29.4+k3s1",
            set!(cluster.kubernetes, parsed)).or("1.37"),
        Cluster.file("kubelet-config",
            "A KubeletConfiguration: bare, in a ConfigMap, or as /configz returns it"),
        Cluster.flag("max-restart-period", TIME,
            "maxContainerRestartPeriod, from 1s to 300s, with its gate on",
            set!(cluster.max_restart_period, parsed)),
        Cluster.flag("feature-gates", Text("A=true,B=false"),
            "Feature gates, exactly as the kubelet reads them",
            add!(cluster.feature_gates, values::feature_gates)),
        Cluster.flag("reduced-decay", Switch,
            "Waits of 1s doubling to 60s, by whichever gates give that on this version",
            set!(cluster.reduced_decay, values::switch)),

        Timing.flag("broken-at", SPEC,
            "The cause begins at this pod age, and the run under way fails then. With --fixed-at, \
             an outage",
            set!(timing.broken_at, parsed)),
        Timing.flag("fixed-at", SPEC,
            "The cause goes away at this pod age: runs that start from then on stay up",
            set!(timing.fixed_at, parsed)).also(&["outage"]),
        Timing.flag("deleted-at", TIME, "The pod is deleted and replaced",
            set!(timing.deleted_at, parsed)),
        Timing.flag("node-lost-at", TIME, "The pod's node stops answering",
            set!(timing.node_lost_at, parsed)),
        Timing.flag("kubelet-restarted-at", TIME,
            "The kubelet restarts, and forgets every back-off",
            set!(timing.kubelet_restarted_at, parsed)),
        Timing.flag("first-start", SPEC, "From the pod's creation to its first container's start",
            set!(timing.first_start, parsed)).or("300ms..3s"),
        Timing.flag("start-lag", SPEC, "From the kubelet's decision to a later start",
            set!(timing.start_lag, parsed)).or("100ms..1s"),
        Timing.flag("model", Text("RULES"), "kubelet, or docs for the rule as many guides give it",
            set!(timing.model, values::back_off_model)).or("kubelet"),
    ]
};
