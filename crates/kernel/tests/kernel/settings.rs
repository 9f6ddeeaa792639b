//! Versions, feature gates, and all that Kubernetes would refuse.

use crashloop_kernel::{
    Container, Deployment, Distribution, Gate, GateError, Gates, KubeletConfig, KubeletError,
    Probe, ProbeKind, RestartPolicy, RestartRule, Role, ScenarioError, Setup, Span, Version,
    VersionError, Workload,
};

use crate::support::*;

fn version(minor: u16) -> Version {
    format!("1.{minor}").parse().unwrap()
}

/// The first delay and the cap in seconds, given the decay gate, the maximum's gate and the field.
fn curve(
    minor: u16,
    (decay, max, period): (Option<bool>, Option<bool>, Option<u64>),
) -> Result<(u64, u64), KubeletError> {
    let mut config = KubeletConfig::default();
    config.max_restart_period = period.map(secs);
    for (gate, on) in [(Gate::ReducedDecay, decay), (Gate::BackOffMax, max)] {
        on.into_iter().for_each(|on| config.gates.set(gate, on));
    }
    config.curve(version(minor)).map(|curve| (curve.first.as_secs(), curve.cap.as_secs()))
}

const ON: Option<bool> = Some(true);
const OFF: Option<bool> = Some(false);

#[test]
fn the_gates_combine_as_each_version_has_it() {
    let rows = [
        (22..=37, (None, None, None), (10, 300)),
        (32..=37, (None, ON, None), (10, 300)),
        (32..=37, (None, OFF, None), (10, 300)),
        (33..=37, (OFF, None, None), (10, 300)),
        (33..=34, (ON, None, None), (1, 60)),
        (35..=37, (ON, None, None), (1, 300)),
        (33..=37, (ON, OFF, None), (1, 60)),
        (33..=37, (ON, ON, None), (1, 300)),
        (32..=37, (None, ON, Some(100)), (10, 100)),
        (32..=37, (None, ON, Some(4)), (4, 4)),
        (35..=37, (None, None, Some(100)), (10, 100)),
        (33..=37, (ON, ON, Some(100)), (1, 100)),
    ];
    for (minors, settings, expected) in rows {
        for minor in minors {
            assert_eq!(curve(minor, settings), Ok(expected), "1.{minor} with {settings:?}");
        }
    }
}

#[test]
fn a_kubelet_refuses_a_gate_that_it_lacks_and_the_field_without_its_gate() {
    let absent = |gate, minor| Err(GateError::Absent(gate, version(minor)).into());
    for minor in 22..=31 {
        assert_eq!(curve(minor, (None, OFF, None)), absent(Gate::BackOffMax, minor));
        assert_eq!(
            curve(minor, (None, ON, Some(30))),
            Err(KubeletError::PeriodUnknown(version(minor)))
        );
    }
    for minor in 22..=32 {
        assert_eq!(curve(minor, (ON, None, None)), absent(Gate::ReducedDecay, minor));
    }
    for (minor, gate) in [(32, None), (34, None), (35, OFF), (37, OFF)] {
        let refusal = KubeletError::PeriodWithoutGate(version(minor));
        assert_eq!(curve(minor, (None, gate, Some(300))), Err(refusal));
    }
}

#[test]
fn the_period_goes_from_one_second_to_five_minutes() {
    let accepted = |period: &str| {
        let config = with(KubeletConfig::default(), |c| c.limit_period(period.parse().unwrap()));
        !matches!(config.curve(Version::NEWEST), Err(KubeletError::PeriodOutOfRange(_)))
    };
    assert_eq!(["1s", "1500ms", "300s", "300.0009s"].map(accepted), [true; 4]);
    assert_eq!(["0s", "999ms", "300.001s", "301s"].map(accepted), [false; 4]);
}

#[test]
fn the_reduced_curve_can_be_had_wherever_its_gate_exists() {
    for version in (33..=37).map(version) {
        let curve = with(KubeletConfig::default(), |c| c.reduce_decay(version)).curve(version);
        assert_eq!(curve.map(|curve| (curve.first, curve.cap)), Ok((secs(1), secs(60))));
    }
}

#[test]
fn the_flag_is_read_as_the_kubelet_reads_it() {
    let mut gates = Gates::default();
    let ignored = gates.set_from_flag(" AllAlpha = 1, NodeSwap=true,,KubeletCrashLoopBackOffMax=F");
    assert_eq!(ignored, Ok(vec!["NodeSwap".to_owned()]));
    let on = [Gate::ReducedDecay, Gate::BackOffMax].map(|gate| gates.is_on(gate, version(33)));
    assert_eq!(on, [true, false]);
    assert!(!gates.is_on(Gate::ReducedDecay, version(32)));

    let error = |flag| Gates::default().set_from_flag(flag).unwrap_err();
    assert_eq!(error("AllBeta"), GateError::MissingValue("AllBeta".into()));
    assert_eq!(error("AllBeta=yes"), GateError::NotBoolean("yes".into()));
}

#[test]
fn a_near_miss_names_the_gate_that_was_meant() {
    for (typed, gate) in [
        ("ReduceDefaultCrashLoopBackoffDecay", Gate::ReducedDecay),
        ("CrashLoopDecay", Gate::ReducedDecay),
        ("kubeletcrashloopbackoffmax", Gate::BackOffMax),
        ("EnableKubeletCrashLoopBackoffMax", Gate::BackOffMax),
        ("SidecarContainer", Gate::Sidecars),
    ] {
        let meant = GateError::Misspelt(typed.into(), gate.name());
        assert_eq!(Gates::default().set_named(typed, true), Err(meant));
    }
    assert_eq!(Gates::default().set_named("LegacySidecarContainers", true), Ok(false));
}

#[test]
fn versions_are_read_as_clusters_print_them() {
    for text in ["1.29", "v1.29.4", " V1.29.4+k3s1\n", "v1.29.8-eks-a737599", "1.29+"] {
        assert_eq!(text.parse::<Version>().map(Version::minor), Ok(29), "{text:?}");
    }
    for text in ["", "1", "1.", "29", "2.1", "1.x", "1.-3", "1.99999", "latest"] {
        assert_eq!(text.parse::<Version>(), Err(VersionError::Malformed(text.into())));
    }
    assert_eq!("1.21".parse::<Version>(), Err(VersionError::TooOld(21)));
    assert_eq!(curve(65_535, (ON, None, None)), Ok((1, 300)));
}

fn refusal(change: impl FnOnce(&mut Setup)) -> Option<ScenarioError> {
    with(Setup::new(vec![Container::new("app")]), change).validate().err()
}

#[track_caller]
fn assert_refused(because: &str, change: impl FnOnce(&mut Setup)) {
    let message = refusal(change).unwrap().to_string();
    assert!(message.contains(because), "{message:?} does not say {because:?}");
}

#[test]
fn a_container_needs_the_gate_of_what_it_uses() {
    let needs = |minor, change: fn(&mut Setup)| match refusal(|s| {
        s.version = version(minor);
        change(s);
    }) {
        Some(ScenarioError::Gated { gate, .. }) => Some(gate),
        other => other.map(|other| panic!("{other}")),
    };
    for minor in 22..=37 {
        let sidecar = needs(minor, |s| s.containers.insert(0, Container::sidecar("proxy")));
        assert_eq!(sidecar, (minor < 29).then_some(Gate::Sidecars));
        let policy = needs(minor, |s| s.containers[0].restart_policy = Some(RestartPolicy::Never));
        assert_eq!(policy, (minor < 35).then_some(Gate::RestartRules));
    }
    assert_refused("locked on", |s| {
        s.version = "1.34".parse().unwrap();
        s.kubelet.gates.set(Gate::Sidecars, false);
    });
    assert_refused("no longer has", |s| s.kubelet.gates.set(Gate::Sidecars, true));
    assert_refused("locked on", |s| s.kubelet.gates.set(Gate::ExecProbeTimeout, false));
    assert_refused("needs ContainerRestartRules", |s| {
        s.kubelet.gates.set(Gate::RestartRules, false)
    });
}

#[test]
fn a_workload_is_refused_for_the_api_servers_reason() {
    let deployment = Workload::Deployment(Deployment::default());
    for workload in [
        deployment,
        Workload::ReplicaSet(Default::default()),
        Workload::StatefulSet(Default::default()),
        Workload::DaemonSet(Default::default()),
    ] {
        assert_refused("only Always", |s| {
            (s.workload, s.restart_policy) = (workload, RestartPolicy::Never)
        });
    }
    assert_refused("OnFailure or Never", |s| as_job(s, RestartPolicy::Always, |_| {}));
    assert_refused("runs no pod", |s| as_job(s, RestartPolicy::Never, |job| job.parallelism = 0));
    assert_refused("at most 1000", |s| {
        as_job(s, RestartPolicy::Never, |job| job.parallelism = 1001)
    });
    assert_refused("greater than minReadySeconds", |s| {
        s.workload = Workload::Deployment(with(Deployment::default(), |d| d.min_ready = secs(600)));
    });
}

#[test]
fn a_pod_is_refused_for_its_reason() {
    assert_refused("at least one regular", |s| s.containers[0].role = Role::Init);
    assert_refused("must come first", |s| s.containers.push(Container::init("init")));
    assert_refused("two containers have this name", |s| s.containers.push(Container::new("app")));
    assert_refused("at most 200", |s| {
        s.containers.extend((0..200).map(|n| Container::new(n.to_string())))
    });
    assert_refused("cannot be forever", |s| s.start_lag = Distribution::FOREVER);
    assert_refused("not a list", |s| s.fixed_at = "1s,2s".parse().ok());
    assert_refused("100 years", |s| s.grace = Span::FOREVER);
    assert_refused("at least one time", |s| {
        s.containers[0].run = Distribution::Measured(Vec::new())
    });
    assert_refused("only with restartPolicy Always", |s| {
        s.containers.insert(0, with(Container::init("init"), |c| c.liveness = probe(0, 10, 3)));
    });
    let rules = |policy, count, codes| {
        move |s: &mut Setup| {
            s.containers[0].restart_policy = policy;
            s.containers[0].restart_rules = vec![RestartRule::In(vec![1; codes]); count];
        }
    };
    assert_refused("need a restartPolicy", rules(None, 1, 1));
    assert_refused("at most 20", rules(Some(RestartPolicy::Never), 21, 1));
    assert_refused("at most 255", rules(Some(RestartPolicy::Never), 1, 256));
    assert_eq!(refusal(rules(Some(RestartPolicy::Never), 20, 255)), None);
}

#[test]
fn a_probe_is_refused_for_its_reason() {
    use ProbeKind::{Liveness, Readiness, Startup};
    let probed = |kind, change: fn(&mut Probe)| {
        move |s: &mut Setup| *s.containers[0].probe_mut(kind) = Some(with(Probe::default(), change))
    };
    assert_refused("periodSeconds", probed(Liveness, |p| p.period = Span::ZERO));
    assert_refused("timeoutSeconds", probed(Liveness, |p| p.timeout = Span::ZERO));
    assert_refused("whole seconds", probed(Liveness, |p| p.period = Span::from_millis(1500)));
    assert_refused("failureThreshold", probed(Startup, |p| p.failure_threshold = 0));
    assert_refused("successThreshold must be 1", probed(Startup, |p| p.success_threshold = 2));
    assert_refused("at least 1", probed(Readiness, |p| p.success_threshold = 0));
    assert_refused("must not be set", probed(Readiness, |p| p.grace = Some(Span::SECOND)));
    assert_refused("greater than 0", probed(Liveness, |p| p.grace = Some(Span::ZERO)));
    assert_eq!(refusal(probed(Readiness, |p| p.success_threshold = 2)), None);
}
