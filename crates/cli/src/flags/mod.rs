//! The flags that every command that simulates shares.

pub(crate) mod values;

use std::path::PathBuf;

use clap::{Args, Parser, value_parser};
use crashloop_kernel::{
    BackOffModel, CreateFailure, Distribution, Exit, RestartPolicy, Span, Version,
};

use crate::error::{Error, Result};
pub(crate) use values::{Named, ProbeEdit};

/// Shown under the flags of each command that takes a scenario.
pub(crate) const FORMS: &str = "\
A TIME is what Go, kubectl or Prometheus would print (300s, 5m0s, 1.5h, 2d9h), or a number of \
seconds, and counts from the pod's creation.

A SPEC is a TIME, a list whose last item repeats (2s,2s,11m,2s), a range (1s..30s), exp:MEAN, \
lognormal:MEDIAN:P95, weibull:SCALE:SHAPE, or forever.

With several containers, put NAME= before the value of a container's flag: --run web=5s.";

/// What is simulated. Every field is unset by default, so that a flag can override a file.
#[derive(Args, Clone, Debug, Default)]
pub(crate) struct ScenarioFlags {
    #[command(flatten)]
    pub pod: PodFlags,
    #[command(flatten)]
    pub containers: ContainerFlags,
    #[command(flatten)]
    pub cluster: ClusterFlags,
    #[command(flatten)]
    pub story: StoryFlags,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Pod")]
pub(crate) struct PodFlags {
    /// A manifest, YAML or JSON; - is standard input; repeatable
    #[arg(short = 'f', long = "filename", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Which workload, when the files hold several: NAME, KIND/NAME or NAMESPACE/KIND/NAME.
    /// Without a file, what to call the pod
    #[arg(long)]
    pub name: Option<String>,
    /// Always, OnFailure or Never [default: Always]
    #[arg(long, value_name = "POLICY", value_parser = values::restart_policy)]
    pub restart_policy: Option<RestartPolicy>,
    /// terminationGracePeriodSeconds [default: 30s]
    #[arg(long, value_name = "TIME")]
    pub grace: Option<Span>,
    /// A Job's backoffLimit; without a manifest, this and the next two make the pod a Job's
    #[arg(long, value_name = "N")]
    pub backoff_limit: Option<u32>,
    /// A Job's activeDeadlineSeconds
    #[arg(long, value_name = "TIME", value_parser = values::length)]
    pub active_deadline: Option<Span>,
    /// A Job's parallelism
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    pub parallelism: Option<u32>,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Container")]
pub(crate) struct ContainerFlags {
    /// How long each run lasts [default: read from a plain `sleep N; exit C` command]
    #[arg(long, value_name = "SPEC", value_parser = values::named_spec, allow_hyphen_values = true)]
    pub run: Vec<Named<Distribution>>,
    /// A CSV file of measured run times to draw from
    #[arg(long, value_name = "FILE")]
    pub runs_from: Vec<PathBuf>,
    /// The column of --runs-from that holds the run times
    #[arg(long, value_name = "NAME")]
    pub column: Option<String>,
    /// The exit code, oom or start-error [default: 1]
    #[arg(long, value_name = "CODE", value_parser = values::named_exit, allow_negative_numbers = true)]
    pub exit: Vec<Named<Exit>>,
    /// A liveness probe: default, none, or some of delay, period, timeout, threshold and grace
    #[arg(long, value_name = "K=V,...", value_parser = values::named_probe)]
    pub liveness: Vec<Named<ProbeEdit>>,
    /// A startup probe, likewise
    #[arg(long, value_name = "K=V,...", value_parser = values::named_probe)]
    pub startup: Vec<Named<ProbeEdit>>,
    /// A readiness probe, likewise, with success in place of grace
    #[arg(long, value_name = "K=V,...", value_parser = values::named_probe)]
    pub readiness: Vec<Named<ProbeEdit>>,
    /// Probes fail until this long into each run [default: never with a probe flag, else 0s]
    #[arg(long, value_name = "SPEC", value_parser = values::named_spec)]
    pub healthy_after: Vec<Named<Distribution>>,
    /// A failing probe uses its whole timeout
    #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    pub probe_hangs: Vec<String>,
    /// From SIGTERM to exit; never ignores it [default: 0s]
    #[arg(long, value_name = "SPEC", value_parser = values::named_spec)]
    pub shutdown: Vec<Named<Distribution>>,
    /// The exit code after SIGTERM [default: 143]
    #[arg(long, value_name = "CODE", value_parser = values::named_code)]
    pub shutdown_exit: Vec<Named<Exit>>,
    /// The container cannot be created: pull or config
    #[arg(long, value_name = "HOW", value_parser = values::named_obstruction)]
    pub fails: Vec<Named<CreateFailure>>,
}

/// The version and the kubelet's settings.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct ClusterFlags {
    /// The cluster's version, from 1.22: 1.34, v1.34.3, v1.29.4+k3s1 [default: 1.37]
    #[arg(long, value_name = "VERSION")]
    pub kubernetes: Option<Version>,
    /// A KubeletConfiguration: bare, in a ConfigMap, or as /configz returns it
    #[arg(long, value_name = "FILE")]
    pub kubelet_config: Option<PathBuf>,
    /// maxContainerRestartPeriod, from 1s to 300s, with its gate on
    #[arg(long, value_name = "TIME")]
    pub max_restart_period: Option<Span>,
    /// Feature gates, exactly as the kubelet reads them
    #[arg(long, value_name = "A=true,B=false", value_parser = values::feature_gates)]
    pub feature_gates: Vec<String>,
    /// Waits of 1s doubling to 60s, by whichever gates give that on this version
    #[arg(long)]
    pub reduced_decay: bool,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Timing")]
pub(crate) struct StoryFlags {
    /// The cause goes away at this pod age: runs that start from then on stay up
    #[arg(long, value_name = "SPEC")]
    pub fixed_at: Option<Distribution>,
    /// The pod is deleted and replaced
    #[arg(long, value_name = "TIME")]
    pub deleted_at: Option<Span>,
    /// The pod's node stops answering
    #[arg(long, value_name = "TIME")]
    pub node_lost_at: Option<Span>,
    /// From the pod's creation to its first container's start [default: 300ms..3s]
    #[arg(long, value_name = "SPEC")]
    pub first_start: Option<Distribution>,
    /// From the kubelet's decision to a later start [default: 100ms..1s]
    #[arg(long, value_name = "SPEC")]
    pub start_lag: Option<Distribution>,
    /// kubelet, or docs for the rule as many guides give it [default: kubelet]
    #[arg(long, value_name = "RULES", value_parser = values::rules)]
    pub model: Option<BackOffModel>,
}

/// How the sample is drawn.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Sample")]
pub(crate) struct SampleFlags {
    /// How many pods to simulate [default: 10000, or fewer for long work]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000_000))]
    pub trials: Option<u32>,
    /// Picks the sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many threads to use; the answer does not depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// One more percentile in each spread, such as 99.9 for a test's timeout
    #[arg(long, value_name = "P", value_parser = values::percentile)]
    pub percentile: Option<f64>,
}

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, disable_help_flag = true)]
struct Comparison {
    #[command(flatten)]
    changes: ScenarioFlags,
}

impl ScenarioFlags {
    /// These flags with those in the text of a `--compare` on top.
    pub(crate) fn changed_by(&self, text: &str) -> Result<Self> {
        const HINT: &str =
            "give scenario flags in quotes, like --compare '--max-restart-period 30s'";
        let words =
            shlex::split(text).ok_or_else(|| Error::Usage("a quote is not closed".into()))?;
        if words.is_empty() {
            return Err(Error::Usage(HINT.into()));
        }
        let changes = Comparison::try_parse_from(words).map_err(|error| {
            let message = error.to_string();
            let cause = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
            Error::Usage(match error.kind() {
                clap::error::ErrorKind::UnknownArgument => format!("{cause}; {HINT}"),
                _ => cause.to_owned(),
            })
        })?;
        let mut flags = self.clone();
        flags.overlay(changes.changes);
        Ok(flags)
    }

    fn overlay(&mut self, Self { pod, containers, cluster, story }: Self) {
        macro_rules! overlay {
            ($group:ident: replace $($single:ident)*; append $($list:ident)*) => {
                $(self.$group.$single = $group.$single.or(self.$group.$single.take());)*
                $(self.$group.$list.extend($group.$list);)*
            };
        }
        // Each of these stands in for another flag, which must give way.
        if !pod.files.is_empty() {
            (self.pod.files, self.pod.name) = (pod.files, None);
        }
        if !containers.runs_from.is_empty() {
            self.containers.run.retain(|run| run.name.is_some());
        }
        if containers.run.iter().any(|run| run.name.is_none()) {
            (self.containers.runs_from, self.containers.column) = (Vec::new(), None);
        }
        if cluster.reduced_decay {
            (self.cluster.reduced_decay, self.cluster.max_restart_period) = (true, None);
        }
        overlay!(pod: replace name restart_policy grace backoff_limit active_deadline parallelism; append);
        overlay!(containers: replace column;
            append run runs_from exit liveness startup readiness healthy_after probe_hangs shutdown shutdown_exit fails);
        overlay!(cluster: replace kubernetes kubelet_config max_restart_period; append feature_gates);
        overlay!(story: replace fixed_at deleted_at node_lost_at first_start start_lag model; append);
    }
}
