//! What a rollout's answer takes for granted, and what it leaves out.

use crashloop_kernel::{
    Container, Distribution, Gate, PodCount, Role, Scenario, Span, Start, Strategy, Workload,
};

use super::course::{RolloutOutcome, progress_deadline};
use crate::case::Case;
use crate::output::words::counted;

/// The workload and its strategy, as a clause.
pub(super) fn assumed(scenario: &Scenario, start: Start) -> String {
    let workload = &scenario.workload;
    let what = match start {
        Start::Install => "a first install",
        Start::Update => "an update",
    };
    let replicas = workload.replicas().into();
    let size = match workload {
        Workload::DaemonSet(_) => format!("on {}", counted(replicas, "node")),
        _ => format!("of {}", counted(replicas, "replica")),
    };
    let strategy = workload.strategy().filter(|_| start == Start::Update);
    let facts = [
        Some(format!("{what} of a {} {size}", workload.kind())),
        matches!(workload, Workload::StatefulSet(set) if set.is_parallel)
            .then(|| "Parallel".into()),
        strategy.map(|strategy| strategy_text(scenario, strategy)),
        (workload.min_ready() > Span::ZERO)
            .then(|| format!("minReadySeconds {}", workload.min_ready().as_secs())),
        progress_deadline(scenario).map(|deadline| format!("a progress deadline of {deadline}")),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn strategy_text(scenario: &Scenario, strategy: Strategy) -> String {
    let Strategy::RollingUpdate(update) = strategy else { return strategy.name().to_owned() };
    let limits = scenario.update_limits();
    let limit = |name: &str, written: PodCount, pods: u32| match written {
        PodCount::Pods(same) if same == pods => format!("{name} {pods}"),
        _ => format!("{name} {written} ({})", counted(pods.into(), "pod")),
    };
    let unavailable = limit("maxUnavailable", update.max_unavailable, limits.unavailable);
    match (&scenario.workload, update.partition) {
        (Workload::StatefulSet(_), 0) => unavailable,
        (Workload::StatefulSet(_), partition) => format!("{unavailable}, partition {partition}"),
        _ => format!("{}, {unavailable}", limit("maxSurge", update.max_surge, limits.surge)),
    }
}

pub(super) fn notes(case: &Case, start: Start, outcome: RolloutOutcome) -> Vec<String> {
    let scenario = &case.scenario;
    if outcome == RolloutOutcome::OnDelete && start == Start::Update {
        return Vec::new();
    }
    let is_stateful = matches!(scenario.workload, Workload::StatefulSet(_));
    let is_custom = case.manifest.as_ref().is_some_and(|manifest| !manifest.is_built_in);
    let notes = [
        is_custom.then(|| {
            "The steps, pauses and analyses of a canary or blue-green controller are left out, so \
             the real rollout can take much longer."
                .to_owned()
        }),
        unguarded_start(scenario),
        unknown_start(scenario).filter(|_| outcome.is_sound()),
        partition(scenario).filter(|_| start == Start::Update),
        ignored_max_unavailable(scenario).filter(|_| start == Start::Update),
        (is_stateful && outcome == RolloutOutcome::Hangs).then(|| {
            "Helm 4 and Flux may give up on a StatefulSet sooner, once one of its pods shows \
             CrashLoopBackOff."
                .to_owned()
        }),
        outcome.is_sound().then(|| left_out(&scenario.workload)),
    ];
    notes.into_iter().flatten().collect()
}

fn long_running(scenario: &Scenario) -> impl Iterator<Item = &Container> {
    scenario.containers.iter().filter(|container| container.role != Role::Init)
}

fn is_probed_before_ready(container: &Container) -> bool {
    container.readiness.or(container.startup).is_some()
}

/// Only a liveness probe sees the start. With no probe at all, the settings have warned already.
fn unguarded_start(scenario: &Scenario) -> Option<String> {
    let container = long_running(scenario).find(|container| {
        container.liveness.is_some()
            && !is_probed_before_ready(container)
            && container.healthy_after != Distribution::ZERO
    })?;
    Some(format!(
        "{} has no readiness or startup probe. It counts as Ready and gets traffic as soon as it \
         runs, before it has started up.",
        container.name
    ))
}

fn unknown_start(scenario: &Scenario) -> Option<String> {
    let is_instant = |container: &Container| container.healthy_after == Distribution::ZERO;
    let is_unknown = long_running(scenario).all(is_instant)
        && long_running(scenario).any(is_probed_before_ready);
    is_unknown.then(|| {
        "The new pods are taken to pass their first probe. If they take time to start, give it, \
         such as --start-time 45s."
            .to_owned()
    })
}

fn partition(scenario: &Scenario) -> Option<String> {
    let kept = scenario.workload.strategy()?.partition().min(scenario.workload.replicas());
    let kept = Some(kept).filter(|&kept| kept > 0)?;
    Some(format!("The partition leaves {} at the old version.", counted(kept.into(), "pod")))
}

fn ignored_max_unavailable(scenario: &Scenario) -> Option<String> {
    let Workload::StatefulSet(set) = &scenario.workload else { return None };
    let Strategy::RollingUpdate(update) = set.strategy else { return None };
    let gate = Gate::MaxUnavailableStatefulSet;
    let is_ignored = update.max_unavailable != PodCount::Pods(1)
        && !scenario.kubelet.gates.is_on(gate, scenario.version);
    is_ignored
        .then(|| format!("maxUnavailable changes nothing while the feature gate {gate} is off."))
}

fn left_out(workload: &Workload) -> String {
    let autoscaler = match workload {
        Workload::DaemonSet(_) => "",
        _ => " If an autoscaler sets the replicas, give its number as --replicas.",
    };
    format!(
        "The new pods are taken to find room and their image at once. --first-start adds a wait \
         for either.{autoscaler}"
    )
}
