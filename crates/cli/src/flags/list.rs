//! The flags that describe a scenario, with their help. The library reads their values.

use std::path::PathBuf;

use clap::{Arg, ArgAction, value_parser};
use crashloop_report::Settings;

pub(super) fn scenario() -> Vec<Arg> {
    [pod(), container(), cluster(), timing()].concat()
}

fn pod() -> Vec<Arg> {
    let flags = [
        file(
            "filename",
            "A manifest in YAML or JSON, or a folder of them; - is standard input; repeatable",
        )
        .short('f'),
        text(
            "name",
            "NAME",
            "Which workload, when the files hold several: NAME, KIND/NAME or NAMESPACE/KIND/NAME. \
             Without a file, what to call the pod",
        ),
        text("restart-policy", "POLICY", "Always, OnFailure or Never [default: Always]"),
        text("grace", "TIME", "terminationGracePeriodSeconds [default: 30s]"),
        text(
            "backoff-limit",
            "N",
            "A Job's backoffLimit; without a manifest, this and the next two make the pod a Job's",
        ),
        text("active-deadline", "TIME", "A Job's activeDeadlineSeconds"),
        text("parallelism", "N", "A Job's parallelism"),
    ];
    flags.map(|flag| flag.help_heading("Pod")).into()
}

fn container() -> Vec<Arg> {
    let flags = [
        text(
            "run",
            "SPEC",
            "How long each run lasts [default: read from a plain `sleep N; exit C` command]",
        )
        .allow_hyphen_values(true),
        file("runs-from", "A CSV file of measured run times to draw from").id("runs_from"),
        text("column", "NAME", "The column of --runs-from that holds the run times"),
        text("exit", "CODE", "The exit code, oom or start-error [default: 1]")
            .allow_negative_numbers(true),
        text(
            "failure-rate",
            "P",
            "Each run fails with this chance, like 0.3 or 30%. The others stay up, or in a Job \
             succeed [default: 100%]",
        )
        .allow_negative_numbers(true),
        text(
            "run-when-fixed",
            "SPEC",
            "How long a Job's run takes when it does not fail [default: as long as a failing one]",
        ),
        text(
            "liveness",
            "K=V,...",
            "A liveness probe: default, none, or some of delay, period, timeout, threshold and \
             grace",
        ),
        text("startup", "K=V,...", "A startup probe, likewise"),
        text("readiness", "K=V,...", "A readiness probe, likewise, with success in place of grace"),
        text(
            "healthy-after",
            "SPEC",
            "Probes fail until this long into each run [default: never with a probe flag, else \
             0s]",
        ),
        text(
            "healthy-until",
            "SPEC",
            "Probes pass until this long into each run, and then fail: a hang or a deadlock",
        ),
        text("probe-hangs", "NAME", "A failing probe uses its whole timeout")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value(""),
        text(
            "post-start",
            "SPEC",
            "How long the postStart hook takes [default: the manifest's sleep, unless --start-lag \
             is given]",
        ),
        text(
            "pre-stop",
            "SPEC",
            "How long the preStop hook takes [default: the manifest's sleep, unless --shutdown is \
             given]",
        ),
        text("shutdown", "SPEC", "From SIGTERM to exit; never ignores it [default: 0s]"),
        text("shutdown-exit", "CODE", "The exit code after SIGTERM [default: 143]"),
        text("fails", "HOW", "The container cannot be created: pull or config"),
    ];
    flags.map(|flag| flag.help_heading("Container")).into()
}

pub(super) fn cluster() -> Vec<Arg> {
    let flags = [
        text(
            "kubernetes",
            "VERSION",
            "The cluster's version, from 1.22: 1.34, v1.34.3, v1.29.4+k3s1 [default: 1.37]",
        ),
        file(
            "kubelet-config",
            "A KubeletConfiguration: bare, in a ConfigMap, or as /configz returns it",
        ),
        text(
            "max-restart-period",
            "TIME",
            "maxContainerRestartPeriod, from 1s to 300s, with its gate on",
        ),
        text("feature-gates", "A=true,B=false", "Feature gates, exactly as the kubelet reads them"),
        switch(
            "reduced-decay",
            "Waits of 1s doubling to 60s, by whichever gates give that on this version",
        ),
    ];
    flags.map(|flag| flag.help_heading("Cluster")).into()
}

fn timing() -> Vec<Arg> {
    let flags = [
        text(
            "broken-at",
            "SPEC",
            "The cause begins at this pod age, and the run under way fails then. With --fixed-at, \
             an outage",
        ),
        text(
            "fixed-at",
            "SPEC",
            "The cause goes away at this pod age: runs that start from then on stay up",
        ),
        text("deleted-at", "TIME", "The pod is deleted and replaced"),
        text("node-lost-at", "TIME", "The pod's node stops answering"),
        text("kubelet-restarted-at", "TIME", "The kubelet restarts, and forgets every back-off"),
        text(
            "first-start",
            "SPEC",
            "From the pod's creation to its first container's start [default: 300ms..3s]",
        ),
        text(
            "start-lag",
            "SPEC",
            "From the kubelet's decision to a later start [default: 100ms..1s]",
        ),
        text(
            "model",
            "RULES",
            "kubelet, or docs for the rule as many guides give it [default: kubelet]",
        ),
    ];
    flags.map(|flag| flag.help_heading("Timing")).into()
}

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::Append)
}

/// A flag whose value the library checks at once, so that clap reports a bad one.
fn text(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    let check = move |text: &str| match Settings::new().with(name, text) {
        Ok(_) => Ok(text.to_owned()),
        Err(error) => Err(error.problem()),
    };
    flag(name, help).value_name(value_name).value_parser(check)
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    flag(name, help).num_args(0).default_missing_value("")
}

fn file(name: &'static str, help: &'static str) -> Arg {
    flag(name, help).value_name("FILE").value_parser(value_parser!(PathBuf))
}
