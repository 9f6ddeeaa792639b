//! One workload under review, and how a finding about it is put together.

use std::borrow::Cow;

use crashloop_kernel::{Gate, ProbeKind, Setup, Workload};

use crate::declared::Declared;
use crate::release::Entry;
use crate::review::Finding;
use crate::rules::Rule;
use crashloop_analysis::Cluster;

/// The name of the source that `-` stands for.
pub(crate) const STANDARD_INPUT: &str = "standard input";

pub(crate) struct Subject<'r> {
    pub entry: Entry<'r>,
    /// As `--name` takes it: `deployment/web`.
    pub label: String,
    /// On the cluster in question, and without the probes that can never fail.
    pub setup: Setup,
    pub declared: Declared,
    cluster: &'r Cluster,
}

/// A finding, before it is given its workload.
pub(crate) struct Fault {
    pub rule: Rule,
    pub line: Option<usize>,
    pub message: String,
    /// Where the change goes, and its YAML.
    pub fix: Option<(Place, String)>,
    /// The command that shows it and its goal, such as `when failed`.
    pub question: &'static str,
    /// The command's flags, each with its value.
    pub flags: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Container,
    Pod,
    Job,
    Workload,
}

impl<'r> Subject<'r> {
    pub(crate) fn new(
        entry: Entry<'r>,
        declared: Declared,
        cluster: &'r Cluster,
        with_namespace: bool,
    ) -> Self {
        let manifest = entry.manifest;
        let namespace =
            if with_namespace { format!("{}/", entry.namespace()) } else { String::new() };
        let label = format!("{namespace}{}/{}", manifest.kind.to_lowercase(), manifest.name);
        let mut setup =
            manifest.setup.clone().with_version(cluster.version()).with_kubelet(cluster.kubelet());
        for (container, source) in setup.containers.iter_mut().zip(&manifest.containers) {
            for probe in source.probes.iter().filter(|probe| !probe.can_run) {
                *container.probe_mut(probe.kind) = None;
                // A startup probe that never passes holds the liveness probe back for good.
                if probe.kind == ProbeKind::Startup {
                    container.liveness = None;
                }
            }
        }
        Self { entry, label, setup, declared, cluster }
    }

    /// The finding for a fault of the workload, or of one of its containers.
    pub(crate) fn finding(&self, container: Option<&str>, fault: Fault) -> Finding {
        let Self { entry, label, .. } = self;
        let manifest = entry.manifest;
        let command = self.command(&fault);
        let (place, fix) = fault.fix.unzip();
        let fix_in = place.map(|place| match place {
            Place::Container => format!("the container {}", container.unwrap_or_default()),
            Place::Pod => "the pod's spec".to_owned(),
            Place::Job if manifest.kind == "CronJob" => "the spec of the jobTemplate".to_owned(),
            Place::Job => "the Job's spec".to_owned(),
            Place::Workload => format!("the {}'s spec", manifest.kind),
        });
        Finding {
            rule: fault.rule,
            severity: fault.rule.severity(),
            workload: manifest.name.clone(),
            kind: manifest.kind.clone(),
            namespace: entry.namespace().to_owned(),
            container: container.map(str::to_owned),
            file: entry.file.to_owned(),
            line: fault.line.unwrap_or(entry.line()),
            template: entry.template.map(str::to_owned),
            message: fault.message,
            fix: fix.unwrap_or_default(),
            fix_in: fix_in.unwrap_or_default(),
            command,
            about: container.map_or(label.clone(), |name| format!("{label}, container {name}")),
        }
    }

    fn command(&self, fault: &Fault) -> String {
        let file = if self.entry.file == STANDARD_INPUT { "-" } else { self.entry.file };
        let mut flags = vec![("-f", file.to_owned()), ("--name", self.label.clone())];
        flags.extend(fault.flags.iter().cloned());
        flags.extend(
            self.cluster.given_version.map(|version| ("--kubernetes", version.to_string())),
        );
        // The kubelet's curve plays a part only in a Job's retries.
        if self.setup.workload.job().is_some() {
            let kubelet = &self.setup.kubelet;
            let period = kubelet.max_restart_period;
            flags.extend(period.map(|period| ("--max-restart-period", period.to_string())));
            let decays = kubelet.gates.is_on(Gate::ReducedDecay, self.setup.version);
            flags.extend(decays.then(|| ("--reduced-decay", String::new())));
        }
        let flag = |(name, value): &(&str, String)| match value.as_str() {
            "" => format!(" {name}"),
            _ if value.starts_with('-') && value != "-" => format!(" {name}={}", quoted(value)),
            _ => format!(" {name} {}", quoted(value)),
        };
        format!("crashloop {}{}", fault.question, flags.iter().map(flag).collect::<String>())
    }
}

/// One word for a shell.
fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-=".contains(c));
    if is_plain && !word.starts_with('=') {
        word.into()
    } else {
        shlex::try_quote(word).unwrap_or_default()
    }
}
