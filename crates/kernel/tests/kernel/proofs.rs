//! That "never" is proved in the common cases, and for the right reason. The property tests check
//! that no proof is wrong.

use crashloop_kernel::RestartPolicy::{Never, OnFailure};
use crashloop_kernel::{BackOffModel, Container, CreateFailure, Exit, NeverReason, Scenario};

use crate::support::*;

/// The highest count that is not ruled out, and why the next is.
fn limit(scenario: &Scenario) -> Option<(u32, NeverReason)> {
    (1..1000).find_map(|count| Some((count - 1, scenario.why_never_restarts(count)?)))
}

fn missing_image() -> Container {
    with(Container::new("app"), |c| c.obstruction = Some(CreateFailure::Pull))
}

#[test]
fn restarts_end_where_the_policy_the_list_or_the_job_ends_them() {
    let app = || crashing("app", "5s");
    assert_eq!(lone(app()).why_never_restarts(u32::MAX), None);
    assert!(matches!(
        limit(&pod([app()], |s| s.restart_policy = Never)),
        Some((0, NeverReason::NotRestarted { container: 0, .. }))
    ));
    assert!(matches!(
        limit(&pod([crashing("a", "1s,forever"), crashing("b", "1s,1s,forever")], |_| {})),
        Some((3, NeverReason::StaysUp { restarts: 3, .. }))
    ));
    assert!(matches!(
        limit(&pod([app()], |s| as_job(s, OnFailure, |_| {}))),
        Some((6, NeverReason::JobLimit { restarts: 6, .. }))
    ));
    assert!(matches!(limit(&lone(missing_image())), Some((0, NeverReason::NeverCreated { .. }))));
}

#[test]
fn a_startup_probe_that_outlasts_the_warm_up_never_kills() {
    let app = |healthy_after| {
        slow(healthy_after, |c| (c.startup, c.liveness) = (probe(0, 10, 30), probe(10, 10, 3)))
    };
    assert!(matches!(limit(&lone(app("60s"))), Some((0, NeverReason::StaysUp { .. }))));
    // The first of the 30 passes can come just after the start.
    assert!(!app("290s").may_be_probe_killed() && app("291s").may_be_probe_killed());
    assert!(matches!(limit(&lone(app("never,never,60s"))), Some((2..=3, _))));
}

#[test]
fn a_run_that_ends_before_the_initial_delay_is_never_killed() {
    let app =
        |run| with(slow("never", |c| c.liveness = probe(30, 10, 3)), |c| c.run = secs(run).into());
    assert!(!app(29).may_be_probe_killed() && app(31).may_be_probe_killed());
}

#[test]
fn a_fix_that_is_sure_to_come_bounds_the_restarts() {
    let most = |app, fix: &str| limit(&pod([app], |s| s.fixed_at = fix.parse().ok())).map(|l| l.0);
    // Restart 8 comes no sooner than 950 s, and restart 9 no sooner than 1255 s.
    assert_eq!(most(crashing("app", "5s"), "20m"), Some(9));
    assert_eq!(most(crashing("app", "5s"), "1m..20m"), Some(9));
    assert_eq!(most(missing_image(), "20m"), Some(0));
    assert!(most(unresponsive(), "20m").is_some());
    assert_eq!(most(crashing("app", "5s"), "never"), None);
}

#[test]
fn the_cap_is_out_of_reach_for_long_runs_and_short_lists() {
    let why = |run, rules| pod([crashing("app", run)], |s| s.rules = rules).why_never_capped();
    assert_eq!(why("440s", BackOffModel::Kubelet), None);
    assert!(matches!(
        why("443s", BackOffModel::Kubelet),
        Some(NeverReason::ResetFirst { container: 0, .. })
    ));
    assert_eq!(why("599s", BackOffModel::Docs), None);
    assert!(matches!(why("600s", BackOffModel::Docs), Some(NeverReason::ResetFirst { .. })));
    assert!(matches!(
        why("1s,1s,forever", BackOffModel::Kubelet),
        Some(NeverReason::StaysUp { .. })
    ));
    assert_eq!(lone(missing_image()).why_never_capped(), None);
}

#[test]
fn nothing_fails_unless_something_gives_up() {
    let app = || crashing("app", "5s");
    let succeeding = || with(app(), |c| c.exit = Exit::SUCCESS);
    let job = |app, policy| pod([app], |s| as_job(s, policy, |_| {})).why_never_fails();
    assert_eq!(lone(app()).why_never_fails(), Some(NeverReason::NothingGivesUp));
    assert_eq!(pod([app()], |s| s.restart_policy = Never).why_never_fails(), None);
    assert_eq!((job(app(), Never), job(app(), OnFailure)), (None, None));
    assert_eq!(job(succeeding(), Never), Some(NeverReason::NothingFails));
    assert!(matches!(job(missing_image(), Never), Some(NeverReason::NeverCreated { .. })));
    assert!(matches!(
        job(crashing("app", "5s,5s,forever"), OnFailure),
        Some(NeverReason::StaysUp { restarts: 2, .. })
    ));
}

#[test]
fn without_a_fix_a_pod_that_always_exits_or_is_killed_is_never_ready() {
    let unsound = |app| matches!(lone(app).why_never_ready(), Some(NeverReason::NeverSound { .. }));
    assert!(unsound(crashing("app", "5s")) && unsound(unresponsive()));
    assert!(unsound(slow("60s", |c| c.liveness = probe(10, 10, 3))));
    assert!(!unsound(slow("60s", |c| c.startup = probe(0, 10, 30))));
    assert!(!unsound(crashing("app", "5s,forever")));
    assert_eq!(
        pod([unresponsive()], |s| s.fixed_at = Some(secs(60).into())).why_never_ready(),
        None
    );
}

#[test]
fn a_probe_may_kill_a_sound_run_that_outlasts_the_failing_ones() {
    let app = with(unresponsive(), |c| (c.run, c.exit) = (secs(0).into(), Exit::SUCCESS));
    assert!(!app.may_be_probe_killed());
    assert!(with(app, |c| c.run_when_fixed = Some(secs(200).into())).may_be_probe_killed());
}

#[test]
fn a_new_kubelet_may_restart_a_sidecar_of_a_pod_that_was_stopping() {
    let is_proved = |restarted_at| {
        let scenario = pod([Container::sidecar("proxy"), crashing("app", "1s")], |s| {
            (s.restart_policy, s.kubelet_restarted_at) = (Never, restarted_at);
        });
        scenario.why_never_restarts(1).is_some()
    };
    assert_eq!((is_proved(None), is_proved(Some(secs(5)))), (true, false));
}

#[test]
fn a_container_that_exits_once_and_then_cannot_be_created_may_back_off() {
    let app = with(crashing("app", "0s,forever"), |c| c.obstruction = Some(CreateFailure::Config));
    let scenario = pod([app], |s| s.broken_at = Some(secs(1).into()));
    assert_eq!((scenario.why_never_backs_off(), scenario.why_never_capped()), (None, None));
}
