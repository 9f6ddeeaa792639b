//! Generated scenarios. Times cluster round the kubelet's own constants, where the ties are.

use crashloop_kernel::{
    BackOffModel, Container, CreateFailure, Deployment, Distribution, Exit, Gate, Job, PodFailure,
    PodFailureAction, PodFailureRule, PodReplacementPolicy, Probe, RestartPolicy, RestartRule,
    Role, Setup, Span, Timing, Version, Workload,
};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{secs, with};

fn seconds(choices: &'static [u64]) -> impl Strategy<Value = Span> {
    select(choices).prop_map(secs)
}

fn span() -> impl Strategy<Value = Span> {
    prop_oneof![
        12 => seconds(&[0, 0, 1, 2, 5, 10, 20, 30, 60]),
        4 => seconds(&[200, 299, 300, 400, 440, 443, 590, 600, 601, 1800]),
        4 => (0..40_000_u64).prop_map(Span::from_millis),
        1 => Just(Span::LONGEST),
    ]
}

fn span_or_forever() -> impl Strategy<Value = Span> {
    prop_oneof![3 => span(), 1 => Just(Span::FOREVER)]
}

fn range() -> impl Strategy<Value = Distribution> {
    (span(), span()).prop_map(|(a, b)| Distribution::Uniform(a.min(b), a.max(b)))
}

/// Any spec that can be typed.
pub(super) fn typed_spec() -> BoxedStrategy<Distribution> {
    let positive = || span().prop_map(|span| span.max(Span::from_millis(1)));
    prop_oneof![
        10 => span_or_forever().prop_map(Distribution::Fixed),
        4 => vec(span_or_forever(), 2..8).prop_map(Distribution::List),
        2 => range(),
        1 => positive().prop_map(Distribution::Exponential),
        1 => (positive(), positive()).prop_map(|(a, b)| Distribution::LogNormal(a.min(b), a.max(b))),
        1 => (positive(), 0.01..20.0).prop_map(|(scale, shape)| Distribution::Weibull(scale, shape)),
    ]
    .boxed()
}

fn spec() -> BoxedStrategy<Distribution> {
    prop_oneof![15 => typed_spec(), 1 => vec(span(), 1..5).prop_map(Distribution::Measured)].boxed()
}

fn lag() -> impl Strategy<Value = Option<Distribution>> {
    let lags = ["0s", "0s", "1s", "250ms", "0s..5s", "0s,3s,0s", "45s", "11m"];
    weighted(0.5, select(lags.map(|lag| lag.parse().unwrap()).to_vec()))
}

fn exit() -> impl Strategy<Value = Exit> {
    use Exit::{Code, OutOfMemory, StartError};
    select(&[Code(1), Code(1), Code(1), Code(0), Code(0), Code(42), OutOfMemory, StartError][..])
}

fn policy() -> impl Strategy<Value = RestartPolicy> {
    select(RestartPolicy::ALL)
}

fn probe() -> impl Strategy<Value = Probe> {
    let times = (seconds(&[0, 0, 1, 10, 45]), seconds(&[1, 3, 10, 10, 700]), seconds(&[1, 3, 15]));
    let grace = weighted(0.2, seconds(&[1, 90]));
    let threshold = select(&[1, 2, 3, 3, 30, u32::MAX][..]);
    (times, threshold, grace, prop::bool::weighted(0.1)).prop_map(
        |(times, threshold, grace, lacks_port)| {
            with(Probe::default(), |probe| {
                probe.lacks_port = lacks_port;
                (probe.initial_delay, probe.period, probe.timeout) = times;
                (probe.failure_threshold, probe.grace) = (threshold, grace);
            })
        },
    )
}

fn readiness_probe() -> impl Strategy<Value = Probe> {
    (probe(), 1..4_u32).prop_map(|(probe, successes)| {
        with(probe, |probe| (probe.grace, probe.success_threshold) = (None, successes))
    })
}

fn plain_container() -> impl Strategy<Value = Container> {
    let rate = select(&[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.9, 0.5, 0.0][..]);
    (spec(), exit(), spec(), weighted(0.2, spec()), rate).prop_map(
        |(run, exit, after, until, rate)| {
            Container::new("app")
                .with_run(run)
                .with_exit(exit)
                .with_healthy_after(after)
                .with_healthy_until(until.unwrap_or(Distribution::FOREVER))
                .with_failure_rate(rate)
        },
    )
}

fn container() -> impl Strategy<Value = Container> {
    let role = select(&[Role::Init, Role::Sidecar, Role::App, Role::App][..]);
    let probes = (weighted(0.2, probe()), weighted(0.3, probe()), weighted(0.3, readiness_probe()));
    let stopping = (any::<bool>(), spec(), select(&[Exit::Code(143), Exit::SUCCESS][..]));
    let codes = || vec(select(&[0, 1, 42, 137, 143][..]), 0..3);
    let rule = prop_oneof![3 => codes().prop_map(RestartRule::In), 3 => codes().prop_map(RestartRule::NotIn), 1 => codes().prop_map(RestartRule::RestartAllIn), 1 => codes().prop_map(RestartRule::RestartAllNotIn)];
    let own_policy = weighted(0.15, (policy(), vec(rule, 0..2)));
    let obstruction = weighted(0.08, select(&[CreateFailure::Pull, CreateFailure::Config][..]));
    let sound = prop::bool::weighted(0.35);
    let more = (lag(), prop::bool::weighted(0.1), lag(), weighted(0.2, spec()));
    (plain_container(), role, probes, stopping, own_policy, obstruction, sound, more).prop_map(
        |(
            mut c,
            role,
            probes,
            stopping,
            own_policy,
            obstruction,
            sound,
            (post_start, post_start_fails, pre_stop, run_when_fixed),
        )| {
            c.run_when_fixed = run_when_fixed;
            (c.role, c.obstruction) = (role, obstruction);
            (c.probe_hangs, c.shutdown, c.shutdown_exit) = stopping;
            if role != Role::Init {
                (c.startup, c.liveness, c.readiness) = probes;
                c.post_start = post_start.unwrap_or(Distribution::ZERO);
                c.post_start_fails = post_start_fails;
                c.pre_stop = pre_stop.unwrap_or(Distribution::ZERO);
            }
            if let Some((policy, rules)) = own_policy.filter(|_| role != Role::Sidecar) {
                (c.restart_policy, c.restart_rules) = (Some(policy), rules);
            }
            match role {
                Role::Init if sound => c.exit = Exit::SUCCESS,
                _ if sound => (c.run, c.exit) = (Distribution::FOREVER, Exit::Code(1)),
                _ => {}
            }
            c
        },
    )
}

fn pod_failure_rule() -> impl Strategy<Value = PodFailureRule> {
    use PodFailureAction::{Count, FailIndex, FailJob, Ignore};
    let failures = vec![
        PodFailure::ExitCodeIn { container: None, codes: vec![1, 137] },
        PodFailure::ExitCodeNotIn { container: None, codes: vec![1] },
        PodFailure::Conditions(vec![("Initialized".to_owned(), false)]),
    ];
    (select(&[Count, FailIndex, FailJob, Ignore][..]), select(failures))
        .prop_map(|(action, on)| PodFailureRule::new(action, on))
}

fn workload() -> impl Strategy<Value = (Workload, RestartPolicy)> {
    let limits = (select(&[0, 1, 2, 6, 9, u32::MAX][..]), weighted(0.2, span()));
    let size = (select(&[1, 1, 2, 3][..]), weighted(0.3, 1..5_u32));
    let per_index = weighted(0.2, (0..3_u32, weighted(0.5, 0..2_u32)));
    let replaces_failed = weighted(0.2, Just(PodReplacementPolicy::Failed));
    let rules = prop_oneof![3 => Just(Vec::new()), 1 => vec(pod_failure_rule(), 1..3)];
    let policy_of_job = select(&[RestartPolicy::OnFailure, RestartPolicy::Never][..]);
    let job = (limits, size, per_index, replaces_failed, rules, policy_of_job).prop_map(
        |(limits, size, per_index, replacement, mut rules, policy)| {
            let mut job = Job::default();
            ((job.backoff_limit, job.active_deadline), (job.parallelism, job.completions)) =
                (limits, size);
            job.pod_replacement_policy = replacement;
            if let Some((limit, most)) = per_index.filter(|_| job.completions.is_some()) {
                (job.indexed, job.backoff_limit_per_index, job.max_failed_indexes) =
                    (true, Some(limit), most);
            }
            rules.retain(|rule| {
                policy == RestartPolicy::Never
                    && (job.indexed || rule.action != PodFailureAction::FailIndex)
            });
            job.pod_failure_policy = rules;
            (Workload::Job(job), policy)
        },
    );
    let deployment = Workload::Deployment(Deployment::default());
    let others = vec![
        deployment,
        Workload::ReplicaSet(Default::default()),
        Workload::StatefulSet(Default::default()),
        Workload::DaemonSet(Default::default()),
    ];
    prop_oneof![
        2 => (Just(Workload::Pod), policy()),
        1 => (select(others), Just(RestartPolicy::Always)),
        2 => job,
    ]
}

/// A cluster, and when the cause comes and goes: a setup that lacks only its containers.
fn cluster() -> impl Strategy<Value = Setup> {
    let minor = prop_oneof![22..=37_u16, 34..=37_u16];
    let kubelet = (weighted(0.3, seconds(&[1, 2, 10, 15, 30, 100])), prop::bool::weighted(0.2));
    let moment = || prop_oneof![span_or_forever().prop_map(Distribution::Fixed), range()];
    let outage = (weighted(0.2, moment()), weighted(0.3, moment()));
    let docs = prop::bool::weighted(0.15);
    (minor, kubelet, docs, (lag(), lag()), outage, seconds(&[0, 30, 30, 700])).prop_map(
        |(minor, (period, decay), docs, lags, (broken_at, fixed_at), grace)| {
            let mut setup = Setup::new(Vec::new());
            setup.version = format!("1.{minor}").parse().unwrap();
            if let Some(period) = period.filter(|_| setup.version >= Gate::BackOffMax.since()) {
                setup.kubelet.limit_period(period);
            }
            if decay && setup.version >= Gate::ReducedDecay.since() {
                setup.kubelet.gates.set(Gate::ReducedDecay, true);
            }
            setup.rules = if docs { BackOffModel::Docs } else { BackOffModel::Kubelet };
            setup.first_start = lags.0.unwrap_or(setup.first_start);
            setup.start_lag = lags.1.unwrap_or(setup.start_lag);
            let is_in_time = |begins: &Distribution| {
                fixed_at.as_ref().is_none_or(|ends| begins.shortest() < ends.longest())
            };
            setup.broken_at = broken_at.filter(is_in_time);
            (setup.fixed_at, setup.grace) = (fixed_at, grace);
            setup
        },
    )
}

/// A bare pod with one container that has no probes.
pub(super) fn lone_setup() -> impl Strategy<Value = Setup> {
    (cluster(), plain_container()).prop_map(|(setup, c)| with(setup, |s| s.containers = vec![c]))
}

/// Drops what the workload does not allow, and moves to a version that has the rest.
fn make_valid(setup: &mut Setup) {
    match &setup.workload {
        Workload::Pod => {}
        Workload::Job(job)
            if job.indexed
                || job.pod_replacement_policy.is_some()
                || !job.pod_failure_policy.is_empty() =>
        {
            setup.version = setup.version.max("1.29".parse().unwrap())
        }
        Workload::Job(_) => {}
        _ => setup.active_deadline = None,
    }
    for c in &mut setup.containers {
        if c.role != Role::Init && c.policy(setup.restart_policy) == RestartPolicy::Always {
            c.run_when_fixed = None;
        }
        let restarts_all = |rule: &RestartRule| {
            matches!(rule, RestartRule::RestartAllIn(_) | RestartRule::RestartAllNotIn(_))
        };
        if c.restart_rules.iter().any(restarts_all) {
            setup.version = setup.version.max("1.36".parse().unwrap());
        }
    }
}

/// Any valid setup.
pub(super) fn setup() -> impl Strategy<Value = Setup> {
    let containers = prop_oneof![vec(container(), 1), vec(container(), 2..5)];
    let incidents = (
        weighted(0.15, span()),
        weighted(0.15, span()),
        weighted(0.15, span()),
        weighted(0.1, seconds(&[1, 30, 600])),
    );
    (cluster(), containers, workload(), incidents).prop_map(
        |(mut setup, mut containers, workload, incidents)| {
            containers.sort_by_key(|c| c.role == Role::App);
            containers.last_mut().unwrap().role = Role::App;
            for (index, c) in containers.iter_mut().enumerate() {
                (c.name, c.image) = (format!("c{}", 9 - index), format!("image{}", index / 2));
                if c.role == Role::Sidecar || c.restart_policy.is_some() {
                    let since = Gate::RestartRules.since();
                    setup.version = setup.version.clamp(since, Version::NEWEST);
                    setup.kubelet.gates.set(Gate::RestartRules, true);
                }
            }
            (setup.workload, setup.restart_policy) = workload;
            (
                setup.deleted_at,
                setup.node_lost_at,
                setup.kubelet_restarted_at,
                setup.active_deadline,
            ) = incidents;
            setup.containers = containers;
            make_valid(&mut setup);
            setup
        },
    )
}

/// Containers that all loop, of which the first few are sidecars.
pub(super) fn looping_setup() -> impl Strategy<Value = Setup> {
    (vec(seconds(&[1, 5, 20, 60, 400, 700]), 2..5), 0..4_usize).prop_map(|(runs, sidecars)| {
        let sidecars = sidecars.min(runs.len() - 1);
        let container = |(index, run): (usize, Span)| {
            let role = if index < sidecars { Role::Sidecar } else { Role::App };
            with(Container::new(index.to_string()), |c| (c.role, c.run) = (role, run.into()))
        };
        Setup::new(runs.into_iter().enumerate().map(container).collect())
    })
}

pub(super) fn sampled() -> impl Strategy<Value = Timing> {
    (any::<u64>(), any::<u64>()).prop_map(|(seed, trial)| Timing::Sampled { seed, trial })
}

pub(super) fn timing() -> impl Strategy<Value = Timing> {
    prop_oneof![1 => Just(Timing::Nominal), 2 => sampled()]
}
