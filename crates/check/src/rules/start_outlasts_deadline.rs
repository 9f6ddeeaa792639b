use crashloop_kernel::{Role, Span, Workload};

use crate::cures::raise_progress_deadline;
use crate::limits::rollout::{has_ample_time, progress_deadline_for};
use crate::limits::trials::{TRIALS, slowest};
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "start-outlasts-deadline",
    severity: Severity::Error,
    is_on_by_default: true,
    summary: "A new pod can take longer to become Ready than the progress deadline allows.",
    reason: "The Deployment then reports ProgressDeadlineExceeded, and deploy tools fail or undo a \
             release that is sound.",
    help: "Raise progressDeadlineSeconds.",
    check: Checker::Workload(check),
};

const A_LITTLE: Span = Span::from_secs(2);

fn check(subject: &Subject<'_>) -> Found {
    let Workload::Deployment(deployment) = &subject.setup.workload else { return Ok(None) };
    let own = deployment.progress_deadline;
    let sound = subject.sound();
    if has_ample_time(&sound, own) {
        return Ok(None);
    }
    // A start that only now and then misses a probe's tick misses it often if it is a little slower.
    let mut needs = subject.needs.clone();
    needs.start_times.iter_mut().flatten().for_each(|start| *start = *start + A_LITTLE);
    let slower = Subject::new(subject.manifest, &needs, subject.setup.clone(), subject.jobs)?;
    let late = slowest(sound.clone());
    let usual = progress_deadline_for(&sound, TRIALS)?;
    let if_late = progress_deadline_for(&late, TRIALS)?;
    let Some(needed) = usual.max(if_late).max(progress_deadline_for(&slower.sound(), TRIALS)?)
    else {
        return Ok(None);
    };
    let shown = match (usual, if_late) {
        (Some(_), _) => subject.with_sound_pods("when failed"),
        (None, Some(_)) => (subject.with_sound_pods("when failed"))
            .flag("first-start", &late.first_start)
            .flag("start-lag", &late.start_lag),
        (None, None) => slower.with_sound_pods("when failed"),
    };
    let mut inits = sound.containers.iter().filter(|container| container.role == Role::Init);
    let endless = inits.find(|init| init.run.longest() == Span::FOREVER);
    let start = match (endless, needed) {
        (Some(init), _) => format!("Its init container {} never ends", init.name),
        (None, Span::FOREVER) => "A new pod needs over a day to become Ready".to_owned(),
        (None, _) => format!("A new pod needs up to {needed} to become Ready"),
    };
    Ok(Some(Fault {
        line: subject.manifest.line_of("progressDeadlineSeconds"),
        message: format!(
            "{start}, and the rollout fails with ProgressDeadlineExceeded after {own}."
        ),
        shown_by: Some(shown),
        cure: endless.is_none().then(|| raise_progress_deadline(needed)),
    }))
}
