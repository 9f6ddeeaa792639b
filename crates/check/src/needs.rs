//! What a workload must be able to do, and the settings that say it.

use crashloop_analysis::settings::Flag;
use crashloop_kernel::{Span, Workload};
use crashloop_kube::manifest::Manifest;

/// All that is declared for one workload.
#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    /// For each container. An init container's is how long it runs.
    pub start_times: Vec<Option<Span>>,
    pub outage: Option<Span>,
    pub run_time: Option<Span>,
    pub fail_time: Option<Span>,
    pub timeout: Option<Span>,
    pub nodes: Option<u32>,
}

impl Needs {
    pub(crate) fn has_a_time(&self) -> bool {
        let others = [&self.outage, &self.run_time, &self.timeout];
        self.start_times.iter().chain(others).any(Option::is_some)
    }
}

/// One of [`Needs`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Need {
    Start(Span),
    Outage(Span),
    Run(Span),
    Failure(Span),
    Timeout(Span),
    Nodes(u32),
}

#[derive(Debug)]
pub(crate) struct Setting {
    /// Its flag, and its annotation after the prefix.
    pub name: &'static str,
    pub read: fn(&str) -> Result<Need, String>,
    pub suits: fn(&Manifest) -> bool,
    /// What it suits, for a message.
    pub suitable: &'static str,
}

const TIMEOUT: &str = "timeout";

pub(crate) const SETTINGS: &[Setting] = &[
    Setting {
        name: "start-time",
        read: |text| time(text).map(Need::Start),
        suits: |_| true,
        suitable: "workload",
    },
    for_jobs("outage", |text| time(text).map(Need::Outage)),
    for_jobs("run-time", |text| time(text).map(Need::Run)),
    for_jobs("fail-time", |text| time(text).map(Need::Failure)),
    Setting {
        name: TIMEOUT,
        read: |text| time(text).map(Need::Timeout),
        suits: |it| it.is_built_in && (it.setup.workload.has_rollout() || it.kind == "Job"),
        suitable: "Deployment, StatefulSet, DaemonSet or Job",
    },
    Setting {
        name: "nodes",
        read: nodes,
        suits: |manifest| matches!(manifest.setup.workload, Workload::DaemonSet(_)),
        suitable: "DaemonSet",
    },
];

const fn for_jobs(name: &'static str, read: fn(&str) -> Result<Need, String>) -> Setting {
    Setting { name, read, suits: |it| it.setup.workload.job().is_some(), suitable: "Job" }
}

impl Setting {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        SETTINGS.iter().find(|setting| setting.name == name)
    }

    /// Also by the name that the other commands have for it, such as `fixed-at`.
    pub(crate) fn of_flag(name: &str) -> Option<&'static Self> {
        let aliases = Flag::named(name).into_iter().flat_map(|flag| flag.aliases.iter().copied());
        [name].into_iter().chain(aliases).find_map(Self::named)
    }

    /// Whether a flag with no name holds for this workload. A tool waits only for a Job that is a hook.
    pub(crate) fn is_implied_for(&self, manifest: &Manifest) -> bool {
        let is_hook = || manifest.annotations.iter().any(|it| it.key == "helm.sh/hook");
        (self.suits)(manifest) && (self.name != TIMEOUT || manifest.kind != "Job" || is_hook())
    }
}

fn time(text: &str) -> Result<Span, String> {
    let time: Span = text.parse().map_err(|error| format!("{error}"))?;
    (time <= Span::LONGEST).then_some(time).ok_or("give a time that ends, like 90s or 5m".into())
}

fn nodes(text: &str) -> Result<Need, String> {
    let most = Workload::MOST_REPLICAS;
    let count = text.parse().ok().filter(|count| (1..=most).contains(count));
    count.map(Need::Nodes).ok_or(format!("give a whole number from 1 to {most}"))
}
