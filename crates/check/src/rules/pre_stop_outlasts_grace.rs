use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{Container, Detail, Distribution, EventKind, Instant, Setup, Span, Timing};

use crate::demonstration::{Demonstration, LATER};
use crate::limits::trials::Simulated;
use crate::rule::{Checker, Definition, Fault, Found, Severity, cure};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "pre-stop-outlasts-grace",
    severity: Severity::Error,
    is_on_by_default: true,
    summary: "The preStop hook takes the whole grace period.",
    reason: "The hook's time counts against the grace period, and the app gets SIGTERM only after \
             the hook. It is then killed before it can stop cleanly.",
    help: "Raise terminationGracePeriodSeconds above the hook's time and the app's own.",
    check: Checker::Container(check),
};

/// What a suggested grace period leaves to the app, after its hook.
const TIME_TO_STOP: Span = Span::from_secs(5);

fn check(subject: &Subject<'_>, index: usize) -> Found {
    let grace = subject.setup.grace;
    let takes = subject.setup.containers[index].pre_stop.shortest();
    let hook = subject.manifest.containers[index].pre_stop;
    let Some(hook) = hook.filter(|_| takes >= grace && takes > Span::ZERO) else { return Ok(None) };
    let is_endless = takes >= Span::LONGEST;
    let length = match hook.is_timed {
        _ if is_endless => "never ends".to_owned(),
        true => format!("takes {takes}"),
        false => format!("takes at least {takes}"),
    };
    let outcome = match hook.is_sleep_action && takes > grace {
        true => "The API server refuses such a pod.",
        false => "When the pod stops, the app gets SIGTERM only 2s before it is killed.",
    };
    let needed = Span::from_secs((takes + TIME_TO_STOP).as_millis().div_ceil(1000));
    let suffices = !is_endless && stops_in(takes, needed)? == Some(takes + TIME_TO_STOP);
    let shown = Demonstration::new("watch")
        .flag("run", subject.named(index, Span::FOREVER))
        .flag("pre-stop", subject.named(index, takes))
        .flag("shutdown", subject.named(index, TIME_TO_STOP))
        .flag("deleted-at", LATER);
    Ok(Some(Fault {
        line: Some(hook.line),
        message: format!("Its preStop hook {length}, and the grace period is {grace}. {outcome}"),
        shown_by: Some(shown),
        cure: suffices.then(|| cure(move |setup| setup.grace = setup.grace.max(needed))),
    }))
}

/// How long a deleted pod lasts, whose app needs [`TIME_TO_STOP`] after the hook.
fn stops_in(hook: Span, grace: Span) -> Simulated<Option<Span>> {
    let stopping = Container::new("app")
        .with_pre_stop(Distribution::Fixed(hook))
        .with_shutdown(Distribution::Fixed(TIME_TO_STOP));
    let setup = Setup::new(vec![stopping]).with_grace(grace).with_deleted_at(LATER);
    let mut took = None;
    setup.validate()?.simulate(Timing::Nominal, Instant::NEVER, Detail::Runs, |event| {
        let EventKind::Deleted { gone_at, .. } = event.kind else { return Continue(()) };
        took = Some(gone_at - event.at);
        Break(())
    });
    Ok(took)
}
