//! What holds for every rollout and every CronJob.

use std::collections::HashSet;
use std::ops::ControlFlow;

use crashloop_kernel::{
    ConcurrencyPolicy, CronJob, Detail, End, EventKind, PodCount, Revision, RollingUpdate,
    Scenario, Schedule, Setup, Start, Strategy as UpdateStrategy, Timing, Workload,
};
use proptest::prelude::*;
use proptest::sample::select;

use super::{config, generate};
use crate::support::{at, secs, with};

fn strategy() -> impl Strategy<Value = UpdateStrategy> {
    let count = || prop_oneof![(0..3_u32).prop_map(PodCount::Pods), Just(PodCount::Percent(40))];
    let rolling = (count(), count(), select(&[0, 0, 0, 2][..])).prop_map(
        |(surge, unavailable, partition)| {
            with(RollingUpdate::new(surge, unavailable), |update| update.partition = partition)
        },
    );
    prop_oneof![
        8 => rolling.prop_map(UpdateStrategy::RollingUpdate),
        1 => select(&[UpdateStrategy::Recreate, UpdateStrategy::OnDelete][..]),
    ]
}

fn rollout() -> impl Strategy<Value = Scenario> {
    let setups = generate::setup().prop_filter("no rollout", |setup| setup.workload.has_rollout());
    let spec = (
        1..6_u32,
        select(&[0, 0, 7, 40][..]),
        proptest::collection::vec(strategy(), 9),
        any::<bool>(),
    );
    (setups, spec).prop_map(|(mut setup, (replicas, min_ready, strategies, is_parallel))| {
        setup.workload.set_replicas(replicas);
        setup.workload.set_min_ready(secs(min_ready));
        if let Workload::StatefulSet(set) = &mut setup.workload {
            set.is_parallel = is_parallel;
        }
        let changed =
            |strategy| with(setup.clone(), |s| *s.workload.strategy_mut().unwrap() = strategy);
        let mut tries = strategies.into_iter().map(changed).chain([setup.clone()]);
        tries.find_map(|setup| setup.validate().ok()).unwrap()
    })
}

fn cron_job() -> impl Strategy<Value = Scenario> {
    let setups = generate::setup().prop_filter("no Job", |setup| setup.workload.job().is_some());
    let deadline = proptest::option::of(0..400_u64);
    let spec = (2..9_u64, select(ConcurrencyPolicy::ALL), deadline, 0..2_u32);
    (setups, spec).prop_map(|(setup, (period, concurrency, deadline, history)): (Setup, _)| {
        let schedule = Schedule::on_days("", &[true], |minute| minute % 60 % period == 0);
        let mut spec = CronJob::new(schedule, setup.workload.job().unwrap().clone());
        spec.concurrency = concurrency;
        spec.starting_deadline = deadline.map(secs);
        spec.failed_history = history;
        setup.with_workload(Workload::CronJob(spec)).validate().unwrap()
    })
}

/// The statuses up to `heard`, in a trial that runs until `until`.
fn statuses(
    scenario: &Scenario,
    timing: Timing,
    detail: Detail,
    until: u64,
    heard: u64,
) -> Vec<String> {
    let mut found = Vec::new();
    scenario.simulate_all(Start::Update, timing, at(until), detail, |event| {
        if event.at <= at(heard)
            && matches!(event.kind, EventKind::Workload(_) | EventKind::CronJob(_))
        {
            found.push(format!("{event:?}"));
        }
        ControlFlow::Continue(())
    });
    found
}

proptest! {
    #![proptest_config(with(config(), |config| config.cases /= 8))]

    #[test]
    fn neither_detail_nor_horizon_changes_a_status(
        scenario in prop_oneof![rollout(), cron_job()],
        timing in generate::timing(),
        until in 0..600_u64,
    ) {
        let least = statuses(&scenario, timing, Detail::Runs, until, until);
        prop_assert_eq!(least, statuses(&scenario, timing, Detail::Everything, 600, until));
    }

    #[test]
    fn an_update_keeps_its_limits_and_counts_its_pods(scenario in rollout(), timing in generate::timing()) {
        let (replicas, limits) = (scenario.workload.replicas(), scenario.update_limits());
        let is_rolling = matches!(scenario.workload.strategy(), Some(UpdateStrategy::RollingUpdate(_)));
        let (mut ready, mut old, mut now) = (HashSet::new(), replicas, at(0));
        let summary = scenario.simulate_all(Start::Update, timing, at(1500), Detail::Runs, |event| {
            assert!(std::mem::replace(&mut now, event.at) <= event.at);
            match event.kind {
                EventKind::Ready(true) => _ = ready.insert(event.pod),
                EventKind::Ready(false) => _ = ready.remove(&event.pod),
                EventKind::Deleted { .. } if event.pod.revision == Revision::Old => {
                    old -= 1;
                    // With a surge, a DaemonSet looks only at the one node.
                    let surges = matches!(scenario.workload, Workload::DaemonSet(_)) && limits.surge > 0;
                    assert!(!is_rolling || surges || ready.len() as u32 + limits.unavailable >= replicas);
                }
                EventKind::Workload(status) => {
                    assert_eq!((status.ready_old, status.ready_new), (old, ready.len() as u32 - old));
                    assert!(status.available <= status.ready && status.ready <= status.replicas);
                    assert!(status.replicas <= replicas + limits.surge);
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        prop_assert!(matches!(summary.end, End::Settled | End::Horizon));
    }

    #[test]
    fn a_cron_job_counts_its_jobs_and_keeps_its_policy(scenario in cron_job(), timing in generate::timing()) {
        let Workload::CronJob(spec) = &scenario.workload else { unreachable!() };
        let (mut active, mut last_scheduled, mut now) = (HashSet::new(), None, at(0));
        let summary = scenario.simulate_all(Start::Install, timing, at(1800), Detail::Runs, |event| {
            assert!(std::mem::replace(&mut now, event.at) <= event.at);
            match event.kind {
                EventKind::JobCreated { scheduled, .. } => {
                    assert!(active.is_empty() || spec.concurrency == ConcurrencyPolicy::Allow);
                    assert!(last_scheduled.replace(scheduled) < Some(scheduled) && scheduled <= now);
                    assert!(spec.starting_deadline.is_none_or(|deadline| now - scheduled <= deadline));
                    active.insert(event.pod.job);
                }
                EventKind::Created => assert!(active.contains(&event.pod.job)),
                EventKind::JobComplete | EventKind::JobFailedCondition(_) | EventKind::JobReplaced => {
                    assert!(active.remove(&event.pod.job));
                }
                EventKind::CronJob(status) => assert_eq!(status.active as usize, active.len()),
                _ => {}
            }
            ControlFlow::Continue(())
        });
        prop_assert_eq!(summary.end, End::Horizon);
    }
}
