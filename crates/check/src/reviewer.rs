//! Putting a review together, one workload at a time.

use std::collections::BTreeSet;

use crashloop_analysis::{Cluster, CommandLine, Remarks};
use crashloop_kernel::{Gate, Job, ProbeKind, Role, Setup, Span};
use crashloop_kube::manifest::{Depth, Edit, Manifest, Place};

use crate::declared::Declared;
use crate::demonstration::Demonstration;
use crate::difference;
use crate::judge::{Breach, Cured, Judge, Reading};
use crate::limits::job::Jobs;
use crate::limits::probes::hang_detected;
use crate::limits::trials::Simulated;
use crate::release::Entry;
use crate::release::gap::Gap;
use crate::review::{Change, ContainerTiming, Finding, Review, Skipped, WorkloadTiming};
use crate::rules::Rule;
use crate::subject::Subject;

pub(crate) struct Reviewer<'r> {
    pub cluster: &'r Cluster,
    /// The file or the chart behind piped input.
    pub origin: Option<&'r str>,
    /// Whether labels need their namespaces.
    pub with_namespace: bool,
    pub jobs: Jobs,
    pub review: Review,
    pub remarks: Remarks,
    /// Each is said once, however many workloads it is about.
    pub assumptions: BTreeSet<String>,
}

impl Reviewer<'_> {
    /// Adds a workload, unless Kubernetes would refuse it.
    pub(crate) fn add(&mut self, entry: &Entry<'_>, declared: &Declared) -> Simulated<()> {
        let Entry { manifest, file, .. } = *entry;
        let setup = self.setup(manifest, declared)?;
        let rules: Vec<_> =
            Rule::ALL.iter().copied().filter(|&it| declared.selection.has(it)).collect();
        let judge = Judge { manifest, needs: &declared.needs, rules: &rules, jobs: &self.jobs };
        let readings = judge.readings(&setup)?;
        let breaches = judge.breaches(&readings)?;
        let cured = judge.cure(&setup, &breaches)?;
        let label = self.label(entry);
        let timing = timing(entry, &label, &readings, &breaches)?;

        self.remarks.warn_about(file.name(), manifest.assumed_controller());
        self.assumptions.extend(assumptions(&readings[0].subject, &label));
        let change = cured.as_ref().and_then(|cured| change(entry, &label, &setup, cured));
        for breach in breaches {
            let is_left = cured.iter().flat_map(|it| &it.left).any(|left| left.is_like(&breach));
            let finding = self.finding(entry, &label, breach, change.as_ref().filter(|_| !is_left));
            self.review.findings.push(finding);
        }
        self.review.changes.extend(change);
        self.review.workloads.push(timing);
        Ok(())
    }

    fn setup(&self, manifest: &Manifest, declared: &Declared) -> Simulated<Setup> {
        let setup = manifest.setup.clone().with_version(self.cluster.version());
        let mut setup = setup.with_kubelet(self.cluster.kubelet());
        declared.needs.nodes.map(|nodes| setup.workload.set_replicas(nodes));
        // Like a suspended one, a Job with no pods is checked for when it has some.
        if let Some(job) = setup.workload.job_mut() {
            job.parallelism = job.parallelism.max(1);
            job.completions = job.completions.map(|completions| completions.max(1));
        }
        let mut simulated = setup.clone();
        if let Some(job) = simulated.workload.job_mut() {
            job.parallelism = job.parallelism.min(Job::MOST_PODS);
        }
        simulated.validate()?;
        Ok(setup)
    }

    /// As `--name` takes it: `deployment/web`.
    fn label(&self, entry: &Entry<'_>) -> String {
        let namespace = self.with_namespace.then(|| format!("{}/", entry.namespace()));
        let Manifest { kind, name, .. } = entry.manifest;
        format!("{}{}/{name}", namespace.unwrap_or_default(), kind.to_lowercase())
    }

    fn finding(
        &self,
        entry: &Entry<'_>,
        label: &str,
        Breach { rule, container, fault }: Breach,
        change: Option<&Change>,
    ) -> Finding {
        let Entry { manifest, file, .. } = *entry;
        let container = container.map(|index| manifest.setup.containers[index].name.clone());
        let line = fault.line.unwrap_or(entry.line());
        let command = fault.shown_by.map(|shown| self.command(entry, label, &shown).to_string());
        Finding {
            rule,
            severity: rule.severity(),
            workload: manifest.name.clone(),
            kind: manifest.kind.clone(),
            namespace: entry.namespace().to_owned(),
            about: container.as_ref().map_or(label.into(), |it| format!("{label}, container {it}")),
            container,
            file: file.name().to_owned(),
            line,
            template: file.template(line).map(str::to_owned),
            message: fault.message,
            fix: change.map(|change| change.fix.clone()).unwrap_or_default(),
            fix_in: change.map(|change| change.fix_in.clone()).unwrap_or_default(),
            command: command.unwrap_or_default(),
            address: file.address(line, self.origin),
            is_piped: file.is_piped(),
        }
    }

    fn command(&self, entry: &Entry<'_>, label: &str, shown: &Demonstration) -> CommandLine {
        let file = entry.file.argument();
        let path =
            if file.len() > 1 && file.starts_with('-') { &format!("./{file}") } else { file };
        let line = CommandLine::crashloop(shown.question).word("-f").word(path).flag("name", label);
        let mut line = line.and(&shown.flags);
        if let Some(version) = self.cluster.given_version {
            line = line.flag("kubernetes", version);
        }
        // The kubelet's curve plays a part only in a Job's retries.
        if entry.manifest.setup.workload.job().is_some() {
            let kubelet = self.cluster.kubelet();
            if let Some(period) = kubelet.max_restart_period {
                line = line.flag("max-restart-period", period);
            }
            if kubelet.gates.is_on(Gate::ReducedDecay, self.cluster.version()) {
                line = line.word("--reduced-decay");
            }
        }
        line
    }

    /// Lists what was not checked, and makes it a finding too if the release must not pass.
    pub(crate) fn add_gap(&mut self, gap: Gap<'_>, is_a_finding: bool) {
        let Gap { file, line, kind, name, reason, .. } = gap;
        let address = file.address(line, self.origin);
        if is_a_finding {
            let about = kind.as_ref().zip(name.as_ref());
            let about = about.map(|(kind, name)| format!("{}/{name}", kind.to_lowercase()));
            let stop = if reason.ends_with(['?', '.']) { "" } else { "." };
            self.review.findings.push(Finding {
                rule: Rule::NotChecked,
                severity: Rule::NotChecked.severity(),
                workload: name.unwrap_or_default(),
                kind: kind.unwrap_or_default(),
                namespace: String::new(),
                container: None,
                file: file.name().to_owned(),
                line,
                template: file.template(line).map(str::to_owned),
                message: format!("It was not checked: {reason}{stop}"),
                fix: String::new(),
                fix_in: String::new(),
                command: String::new(),
                about: about.unwrap_or_default(),
                address: address.clone(),
                is_piped: file.is_piped(),
            });
        }
        let file = file.name().to_owned();
        self.review.skipped.push(Skipped { file, line, reason, is_a_finding, address });
    }
}

/// A workload's figures, each in the reading that is worst for it.
fn timing(
    entry: &Entry<'_>,
    label: &str,
    readings: &[Reading<'_>],
    breaches: &[Breach],
) -> Simulated<WorkloadTiming> {
    let manifest = entry.manifest;
    let subjects = || readings.iter().map(|reading| &reading.subject);
    let mut containers = Vec::new();
    for (index, container) in manifest.setup.containers.iter().enumerate() {
        let written = manifest.containers[index].probe(ProbeKind::Liveness);
        let sees_a_hang = written.is_some_and(|probe| probe.depth > Depth::Process)
            && [container.startup, container.liveness].iter().flatten().all(|it| !it.lacks_port);
        let liveness = container.liveness.as_ref().filter(|_| sees_a_hang);
        let allowances = subjects().filter_map(|subject| subject.allowances[index].as_ref());
        containers.push(ContainerTiming {
            name: container.name.clone(),
            tolerated_start: allowances.map(|allowance| allowance.start).min(),
            hang_detected: liveness.map(hang_detected).transpose()?.flatten(),
            is_init: container.role == Role::Init,
        });
    }
    let retries = || subjects().filter_map(|subject| subject.retries);
    let survives = retries().map(|retries| retries.survives.unwrap_or_default()).min();
    let is_waiting =
        subjects().all(|subject| subject.retries.is_some() && subject.ordeal().waiter.is_some());
    let name_of = |index: usize| manifest.setup.containers[index].name.clone();
    let patched = entry.is_patched.then_some((Rule::NotChecked, None));
    let broken = breaches.iter().map(|breach| (breach.rule, breach.container.map(name_of)));
    Ok(WorkloadTiming {
        kind: manifest.kind.clone(),
        namespace: entry.namespace().to_owned(),
        name: manifest.name.clone(),
        file: entry.file.name().to_owned(),
        line: entry.line(),
        survives_outage: survives.filter(|&survives| survives < Span::FOREVER),
        gives_up: retries().filter_map(|retries| Some(retries.gives_up?.0)).min(),
        is_patched: entry.is_patched,
        containers,
        label: label.to_owned(),
        is_job: survives.is_some(),
        is_waiting,
        broken: patched.into_iter().chain(broken).collect(),
    })
}

fn change(entry: &Entry<'_>, label: &str, setup: &Setup, cured: &Cured) -> Option<Change> {
    let manifest = entry.manifest;
    let (place, fix) = difference::between(manifest, setup, &cured.setup)?;
    let fix_in = match place {
        Place::Container(index) => format!("the container {}", setup.containers[index].name),
        Place::Pod => "the pod's spec".to_owned(),
        Place::Controller if manifest.kind == "CronJob" => "the spec of the jobTemplate".to_owned(),
        Place::Controller if setup.workload.job().is_some() => "the Job's spec".to_owned(),
        Place::Controller | Place::CronJob => format!("the {}'s spec", manifest.kind),
    };
    let mut leaves: Vec<_> = cured.left.iter().map(|breach| breach.rule).collect();
    leaves.dedup();
    Some(Change {
        workload: manifest.name.clone(),
        kind: manifest.kind.clone(),
        namespace: entry.namespace().to_owned(),
        file: entry.file.name().to_owned(),
        line: entry.line(),
        edit: Edit::new(manifest, place, &fix),
        fix,
        fix_in,
        leaves,
        label: label.to_owned(),
    })
}

/// What was taken for granted, where that can make a verdict wrong.
fn assumptions(subject: &Subject<'_>, label: &str) -> impl Iterator<Item = String> + use<> {
    let Subject { needs, setup, retries, .. } = subject;
    let ordeal = retries.map(|_| subject.ordeal());
    let waiter = ordeal.and_then(|ordeal| ordeal.waiter).filter(|_| needs.outage.is_some());
    let waits = waiter.map(|index| {
        format!(
            "{label} is taken to wait out the outage in its container {}. If that waits for \
             something else, the Job survives less.",
            setup.containers[index].name
        )
    });
    let is_untimed = match ordeal {
        Some(ordeal) => needs.run_time.is_none() && ordeal.run == Span::ZERO,
        None => needs.start_times.iter().all(Option::is_none),
    };
    let at_once = needs.timeout.filter(|_| is_untimed).map(|_| match ordeal {
        Some(_) => "A hook Job with no --run-time is taken to finish at once.".to_owned(),
        None => "In a rollout, a pod with no --start-time is taken to start at once.".to_owned(),
    });
    waits.into_iter().chain(at_once)
}
