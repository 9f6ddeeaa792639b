//! The fields in which a cured workload differs from its manifest, as YAML to merge into that.

use crashloop_kernel::{Job, Probe, ProbeKind, Role, Setup, Span, Strategy, Workload};
use crashloop_kube::manifest::{ContainerSource, Manifest, Place};

use crate::limits::trials::MOST;

/// Lines of YAML.
#[derive(Default)]
struct Lines(Vec<String>);

impl Lines {
    /// Adds `key`, if its value has changed.
    fn field<T: PartialEq + ToString>(&mut self, key: &str, old: Option<T>, new: Option<T>) {
        let changed = new.filter(|new| old.as_ref() != Some(new));
        self.0.extend(changed.map(|new| format!("{key}: {}", new.to_string())));
    }

    /// Kubernetes takes the largest number for no limit.
    fn seconds(&mut self, key: &str, old: Option<Span>, new: Option<Span>) {
        let seconds = |span: Span| span.as_secs().min(MOST.into());
        self.field(key, old.map(seconds), new.map(seconds));
    }

    /// Adds `inner` below a path of keys, unless it is empty.
    fn nest(&mut self, keys: &[&str], inner: Self) {
        if inner.0.is_empty() {
            return;
        }
        let indent = |depth: usize| "  ".repeat(depth);
        self.0
            .extend(keys.iter().enumerate().map(|(depth, key)| format!("{}{key}:", indent(depth))));
        self.0.extend(inner.0.into_iter().map(|line| indent(keys.len()) + &line));
    }
}

/// What changes, and the innermost place that holds all of it. There is none if nothing does.
pub(crate) fn between(manifest: &Manifest, old: &Setup, new: &Setup) -> Option<(Place, String)> {
    let of_container = |index: usize| {
        let mut lines = Lines::default();
        for &kind in ProbeKind::ALL {
            let [old, new] = [old, new].map(|setup| setup.containers[index].probe(kind));
            let changes = new.map(|new| probe(&manifest.containers[index], kind, old, new));
            lines.nest(&[&format!("{kind}Probe")], changes.unwrap_or_default());
        }
        (!lines.0.is_empty()).then_some((index, lines))
    };
    let mut containers: Vec<_> = (0..new.containers.len()).filter_map(of_container).collect();
    let mut pod = Lines::default();
    pod.seconds("terminationGracePeriodSeconds", Some(old.grace), Some(new.grace));
    pod.seconds("activeDeadlineSeconds", old.active_deadline, new.active_deadline);
    let mut controller = controller(&old.workload, &new.workload);
    let mut cron_job = cron_job(&old.workload, &new.workload);

    let place = match containers[..] {
        _ if !cron_job.0.is_empty() => Place::CronJob,
        _ if !controller.0.is_empty() => Place::Controller,
        [(index, _)] if pod.0.is_empty() => Place::Container(index),
        _ => Place::Pod,
    };
    let text = |lines: Lines| (!lines.0.is_empty()).then(|| (place, lines.0.join("\n") + "\n"));
    if let Place::Container(_) = place {
        return text(containers.pop()?.1);
    }
    let mut list = "";
    for (index, lines) in containers {
        let container = &new.containers[index];
        let own_list = if container.role == Role::App { "containers" } else { "initContainers" };
        if std::mem::replace(&mut list, own_list) != own_list {
            pod.0.push(format!("{list}:"));
        }
        pod.0.push(format!("- name: {}", word(&container.name)));
        pod.0.extend(lines.0.into_iter().map(|line| format!("  {line}")));
    }
    if place == Place::Pod {
        return text(pod);
    }
    controller.nest(&["template", "spec"], pod);
    if place == Place::Controller {
        return text(controller);
    }
    cron_job.nest(&["jobTemplate", "spec"], controller);
    text(cron_job)
}

fn probe(source: &ContainerSource, kind: ProbeKind, old: Option<&Probe>, new: &Probe) -> Lines {
    let mut lines = Lines::default();
    let liveness = source.probe(ProbeKind::Liveness);
    match (source.probe(kind), source.ports.first()) {
        (Some(written), Some(port)) if !written.can_run && !new.lacks_port => {
            lines.nest(&[&written.handler], Lines(vec![format!("port: {port}")]));
        }
        (Some(_), _) => {}
        (None, _) => lines.0.extend(liveness.map(|liveness| liveness.check.clone())),
    }
    let old = old.copied().unwrap_or_default();
    lines.seconds("initialDelaySeconds", Some(old.initial_delay), Some(new.initial_delay));
    lines.seconds("periodSeconds", Some(old.period), Some(new.period));
    lines.seconds("timeoutSeconds", Some(old.timeout), Some(new.timeout));
    let old_threshold = source.probe(kind).map(|_| old.failure_threshold);
    lines.field("failureThreshold", old_threshold, Some(new.failure_threshold));
    lines
}

fn controller(old: &Workload, new: &Workload) -> Lines {
    let mut lines = Lines::default();
    if let Some((old, new)) = old.job().zip(new.job()) {
        let per_index = |job: &Job| job.backoff_limit_per_index;
        lines.field("backoffLimit", Some(old.backoff_limit), Some(new.backoff_limit));
        lines.field("backoffLimitPerIndex", per_index(old), per_index(new));
        lines.seconds("activeDeadlineSeconds", old.active_deadline, new.active_deadline);
    }
    let mut strategy = "updateStrategy";
    if let (Workload::Deployment(old), Workload::Deployment(new)) = (old, new) {
        let key = "progressDeadlineSeconds";
        lines.seconds(key, Some(old.progress_deadline), Some(new.progress_deadline));
        strategy = "strategy";
    }
    if let (Some(Strategy::RollingUpdate(old)), Some(Strategy::RollingUpdate(new))) =
        (old.strategy(), new.strategy())
    {
        let mut update = Lines::default();
        update.field("maxSurge", Some(old.max_surge), Some(new.max_surge));
        update.field("maxUnavailable", Some(old.max_unavailable), Some(new.max_unavailable));
        lines.nest(&[strategy, "rollingUpdate"], update);
    }
    lines
}

fn cron_job(old: &Workload, new: &Workload) -> Lines {
    let mut lines = Lines::default();
    if let (Workload::CronJob(old), Workload::CronJob(new)) = (old, new) {
        lines.field("schedule", Some(word(old.schedule.text())), Some(word(new.schedule.text())));
        lines.field("concurrencyPolicy", Some(old.concurrency), Some(new.concurrency));
    }
    lines
}

/// Text as YAML reads it back: in quotes, unless it is plainly a name.
fn word(text: &str) -> String {
    let is_name = text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        && !["y", "n", "yes", "no", "on", "off", "true", "false", "null"].contains(&text);
    if is_name { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}
