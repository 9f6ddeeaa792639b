use crashloop_kernel::{PodCount, RollingUpdate, Setup, Strategy, Workload};

use crate::limits::trials::Simulated;
use crate::rule::{Checker, Definition, Fault, Found, Severity, cure};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "rollout-drops-all-pods",
    severity: Severity::Warning,
    is_on_by_default: true,
    summary: "A rolling update may stop every pod at once.",
    reason: "No pod serves until a new one is Ready. Helm 3 waits for the replicas less \
             maxUnavailable, which is none, so `--wait` also passes a release that never starts.",
    help: "Keep maxUnavailable below the number of pods.",
    check: Checker::Workload(check),
};

fn check(subject: &Subject<'_>) -> Found {
    let Subject { setup, needs, .. } = subject;
    let Some(timeout) = needs.timeout else { return Ok(None) };
    let (Some(Strategy::RollingUpdate(own)), true) =
        (setup.workload.strategy(), has_a_choice(setup))
    else {
        return Ok(None);
    };
    if !drops_all(setup)? {
        return Ok(None);
    }
    let pods = setup.workload.replicas();
    let mut careful = own;
    match setup.workload {
        Workload::DaemonSet(_) => careful.max_unavailable = PodCount::Pods((pods / 4).max(1)),
        _ => careful.max_unavailable = PodCount::Pods(pods / 4),
    }
    let has_no_surge = matches!(own.max_surge, PodCount::Pods(0) | PodCount::Percent(0));
    if has_no_surge && careful.max_unavailable == PodCount::Pods(0) {
        careful.max_surge = PodCount::Pods(1);
    }
    let mut changed = setup.clone();
    set_strategy(&mut changed, careful);
    let all =
        if pods == 1 { "its only pod".to_owned() } else { format!("all its {pods} pods at once") };
    Ok(Some(Fault {
        line: subject.manifest.line_of("replicas"),
        message: format!(
            "With maxUnavailable {}, a rolling update may stop {all}. Helm 3 then waits for no pod.",
            own.max_unavailable
        ),
        shown_by: Some(subject.rolling_out(timeout)),
        cure: (!drops_all(&changed)?).then(|| cure(move |setup| set_strategy(setup, careful))),
    }))
}

/// A StatefulSet's pod must stop before its replacement starts, and so must a lone node's.
fn has_a_choice(setup: &Setup) -> bool {
    match setup.workload {
        Workload::Deployment(_) => true,
        Workload::DaemonSet(_) => setup.workload.replicas() > 1,
        Workload::Pod
        | Workload::ReplicaSet(_)
        | Workload::StatefulSet(_)
        | Workload::Job(_)
        | Workload::CronJob(_) => false,
    }
}

fn drops_all(setup: &Setup) -> Simulated<bool> {
    Ok(setup.clone().validate()?.update_limits().unavailable >= setup.workload.replicas())
}

fn set_strategy(setup: &mut Setup, update: RollingUpdate) {
    setup.workload.strategy_mut().into_iter().for_each(|it| *it = Strategy::RollingUpdate(update));
}
