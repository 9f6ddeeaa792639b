//! Every public type, field, variant, method, function and constant of the release, by its name in
//! the release. The check is that this compiles.
#![allow(deprecated, reason = "the earlier names are the point")]

use std::ops::ControlFlow;

macro_rules! fields {
    ($type:ty: $($field:ident)*) => { let _ = |value: $type| { $(let _ = &value.$field;)* }; };
}

macro_rules! variants {
    ($type:ty: $($variant:ident $(($($field:ident)*))?)*) => {{
        type Enum = $type;
        let _ = |value: Enum| { $(let _ = matches!(&value, Enum::$variant { $($($field: _,)*)? .. });)* };
    }};
}

macro_rules! items {
    ($type:ty: $($item:ident)*) => { $(let _ = <$type>::$item;)* };
}

/// The methods that take a closure or another generic argument, in a program of that time.
#[test]
fn a_program_written_for_the_release_runs() {
    use crashloop_analysis::{Sampling, alert, rescues};
    use crashloop_kernel::Rules::Docs;
    use crashloop_kernel::{Container, Detail, End, Instant, Report, Setup, Spec, Standing};
    use crashloop_kernel::{Summary, Timing, Version};

    let mut app = Container::new("app");
    app.run = "5s".parse::<Spec>().unwrap();
    let mut setup = Setup::new(vec![Container::sidecar("log"), Container::init("setup"), app]);
    setup.rules = Docs;
    let scenario = setup.validate().unwrap();
    let until = Instant::at("1m".parse().unwrap());
    let report: Report =
        scenario.simulate(Timing::Nominal, until, Detail::Runs, |_| ControlFlow::Continue(()));
    assert_eq!(report.end, End::Horizon);

    let waiting = [Standing::Waiting("CrashLoopBackOff")].into_iter();
    let status = Summary::of([].into_iter(), true).status(waiting, Version::NEWEST);
    assert_eq!(status.as_deref(), Some("CrashLoopBackOff"));

    let mut sampling = Sampling::default();
    sampling.on_progress(|_, _| ());
    assert!(rescues(&scenario, &sampling).is_empty());
    assert_eq!(alert::Rule::new("Up", "up == 0").unwrap().name, "Up");
    assert_eq!(alert::Export::new("rules.yaml", Timing::Nominal).rule_file, "rules.yaml");
}

#[rustfmt::skip]
fn _kernel() {
    use crashloop_kernel::*;
    variants!(Obstacle: NeverCreated(container obstruction) NotRestarted(container)
        StaysUp(restarts) JobLimit(restarts) ResetFirst(container longest) NeverSound(container)
        NothingGivesUp NothingFails);
    variants!(Timing: Nominal Sampled(seed trial));
    fields!(Cycle: after restarts period);
    variants!(Detail: Runs Statuses Everything);
    fields!(Event<'static>: at pod kind);
    variants!(EventKind<'static>: Created Started(container restart waited) Exited(container exit
        killed_by delay) Restarts Ready PullFailed(container delay) ConfigFailed(container) Finished
        Deleted(gone_at) JobFailed JobComplete Status Refused(container) PullRefused(container)
        ProbeFailed(container probe) Killing(container probe));
    items!(EventKind<'static>: detail);
    variants!(JobFailure: BackoffLimitExceeded DeadlineExceeded);
    fields!(PodId: slot serial);
    variants!(Gate: BackOffMax ReducedDecay Sidecars RestartRules);
    items!(Gate: name since);
    variants!(GateError: Misspelt MissingValue NotBoolean Absent Locked);
    items!(Gates: set get set_named set_from_flag is_on);
    fields!(Curve: first cap);
    items!(Curve: DEFAULT REDUCED RESET_AFTER delays);
    fields!(KubeletConfig: gates max_restart_period);
    items!(KubeletConfig: limit_period reduce_decay curve);
    variants!(KubeletError: Gate PeriodOutOfRange PeriodWithoutGate PeriodUnknown);
    variants!(Rollout: Complete DeadlineExceeded);
    fields!(Container: name image role restart_policy restart_rules startup liveness readiness run
        exit healthy_after probe_hangs shutdown shutdown_exit obstruction);
    items!(Container: may_be_probe_killed probe probe_mut probes policy restarts_after);
    fields!(Deployment: replicas progress_deadline min_ready);
    items!(Deployment: MOST_REPLICAS);
    variants!(Exit: Code OutOfMemory StartError);
    items!(Exit: SUCCESS code reason);
    fields!(Job: backoff_limit active_deadline parallelism completions);
    items!(Job: MOST_PODS width);
    variants!(Obstruction: Pull Config);
    fields!(Probe: initial_delay period timeout failure_threshold success_threshold grace);
    variants!(ProbeKind: Startup Liveness Readiness);
    items!(ProbeKind: ALL);
    variants!(RestartPolicy: Always OnFailure Never);
    items!(RestartPolicy: ALL);
    variants!(RestartRule: In NotIn);
    variants!(Role: Init Sidecar App);
    variants!(Rules: Kubelet Docs);
    items!(Scenario: nominal_cycle roll_out why_never_restarts why_never_capped why_never_fails
        why_never_ready to_setup curve has_nominal lead_in is_open_ended);
    variants!(ScenarioError: Kubelet Spec Policy(kind policy allowed) Workload Container(container
        problem) Probe(container kind problem) Gated(container gate version));
    fields!(Setup: containers restart_policy grace unreachable_toleration workload version kubelet
        rules first_start start_lag fixed_at deleted_at node_lost_at);
    items!(Setup: new validate);
    variants!(Workload: Pod Deployment ReplicaSet StatefulSet DaemonSet Job);
    items!(Workload: kind);
    variants!(End: Settled Horizon Stopped TooLong);
    fields!(Report: end steps fixed_at);
    items!(Report: MOST_STEPS);
    variants!(Spec: Fixed List Uniform Exponential LogNormal Weibull Measured);
    items!(Spec: ZERO FOREVER is_random shortest longest);
    variants!(SpecError: Time Distribution Parameter);
    fields!(Condition: kind holds reason);
    variants!(ContainerState: Waiting Running Terminated);
    fields!(ContainerStatus: state last restarts started ready);
    items!(ContainerStatus: newest_exit);
    variants!(Phase: Pending Running Succeeded Failed);
    items!(Phase: name is_terminal);
    fields!(PodStatus: created phase containers initialized ready terminating);
    items!(PodStatus: conditions since row);
    fields!(Row: ready total status restarts ago age);
    variants!(Standing<'static>: Waiting Running(started ready) Exited(reason succeeded));
    items!(Summary<'static>: includes);
    fields!(Termination: started finished exit);
    variants!(WaitReason: ContainerCreating PodInitializing CrashLoopBackOff ErrImagePull
        ImagePullBackOff CreateContainerConfigError RunContainerError);
    items!(WaitReason: name);
    items!(Instant: ZERO NEVER at elapsed as_secs_f64);
    items!(Span: ZERO SECOND LONGEST FOREVER from_millis from_secs from_secs_f64 as_millis as_secs
        as_secs_f64 count);
    variants!(SpanError: Malformed UnknownUnit Negative TooLong);
    items!(Version: OLDEST NEWEST LAST_WITH_RETRY_TIMER minor filters_events_by_type);
    variants!(VersionError: Malformed TooOld);
}

#[rustfmt::skip]
fn _analysis() {
    use crashloop_analysis::*;
    fields!(At: nominal restarts probabilities statuses typical trials);
    fields!(Sight: row phase);
    fields!(Chart: title subtitle);
    items!(Chart: svg png);
    let _: ChartError;
    variants!(Error: TooLong BeyondTheClock TooManyRows TooManyTrials Zero);
    fields!(Fleet: pods until every spread);
    items!(Fleet: new);
    fields!(FleetLoad: total_restarts rows peak_per_second peak_at peak_window steady_per_second
        recovery);
    fields!(FleetRecovery: half most all);
    fields!(FleetRow: at restarts restarts_per_second ready_fraction);
    fields!(Rescue: container killer share startup certain);
    fields!(Sampling: trials seed percentile);
    items!(Sampling: timing);
    fields!(Spread: p5 p50 p95 mean extra);
    variants!(Extent: Until Restarts);
    fields!(RestartRow: restart nominal_wait nominal seconds probability);
    fields!(Rows<RestartRow>: rows trials ends);
    fields!(TimeRow: at nominal_restarts restarts);
    fields!(WatchLine: at pod row phase);
    variants!(Cause: Pod Job Rollout);
    fields!(Completion: probability seconds);
    fields!(Failure: cause share runs pods);
    variants!(Goal: Restarts Capped Failed Ready);
    fields!(Recovery: after_fix after_deletion);
    fields!(When: nominal seconds probability undecided never trials horizon extended failure
        completion recovery);
    fields!(alert::Finding: firing why suggestion assumed_scope mixes_pods fires_when_healthy);
    fields!(alert::Clearing: probability seconds after_fix_seconds);
    fields!(alert::Firing: verdict trials probability first_seconds firings flap_probability
        lapse_probability late_probability clearing);
    items!(alert::Firing: probability_within);
    variants!(alert::Verdict: Silent Sometimes Flaps Lapses Fires);
    fields!(alert::Monitoring: prometheus scrape evaluate until);
    items!(alert::Monitoring: MOST_TICKS);
    let _: alert::Prometheus;
    let _: alert::PrometheusError;
    let _: alert::NotChecked;
    fields!(alert::SyntaxError: line column message);
    fields!(alert::Export: rule_file timing lag);
    items!(alert::Export: write);
    fields!(alert::UnitTest: test rules interval checked);
    fields!(alert::Rule: name hold keep_firing_for labels interval query_offset);
    items!(alert::Rule: standard expr);
    fields!(alert::Suggestion: rule change firing);
    fields!(alert::RuleSweep: points assumed_scope mixes_pods);
    items!(alert::RuleSweep: bands);
    fields!(alert::Sweep: rules range);
    variants!(alert::AlertError: Scrape(every until) Evaluate(every until) TooManySamples SweepRange
        NoContainer Scenario Sampling);
    fields!(explain::Explanation: verdict readings runs_measured);
    items!(explain::Explanation: of_several);
    fields!(explain::Forecast: from_now from_exit);
    variants!(explain::Kind: Crash ProbeKill StartedLate SeveralContainers ShorterBackOff);
    items!(explain::Kind: name);
    variants!(explain::Misfit: ExitBeforeCreation TooManyRestarts(need) Overdue(longest)
        FirstRestartWaits Unmatched);
    fields!(explain::Reading: kind weight run began earlier_restarts containers resets delay
        delay_share cap next_restart target period setup);
    variants!(explain::Verdict: Looping Unclear NothingFits Stopped NotRunning Quiet);
    fields!(explain::Evidence: latest earlier exit_age runs waited delay exit container
        probe_killed);
    items!(explain::Evidence: new);
    fields!(explain::Interval: low high);
    items!(explain::Interval: new width contains);
    variants!(explain::Shown: Running Exited BackingOff Down Finished Other);
    fields!(explain::Sighting: shown restarts ago age containers unready init watched);
    items!(explain::Sighting: new);
    fields!(explain::Options: version kubelet seed trials);
    items!(explain::Explainer: new versions explain explain_containers);
    let _ = (at, status_shares, fleet, fleet_chart, restarts_chart, timeline_chart, rescues,
        by_restart, by_time, watch, when, alert::run_chart, alert::sweep_chart, alert::check,
        alert::sweep);
}

#[rustfmt::skip]
fn _kube() {
    use crashloop_kube::*;
    variants!(ErrorKind: Encoding Syntax Invalid Missing Ambiguous TooLarge);
    fields!(ReadError: kind line message);
    fields!(Warning: line message);
    items!(describe::Description: observe);
    fields!(kubelet_config::KubeletFile: config period_line gates_line warnings);
    fields!(manifest::Manifest: kind name namespace line setup scripted checks warnings);
    fields!(paste::ContainerDetail: spec probes_known state last restarts ready probe_killed);
    items!(paste::ContainerDetail: newest_exit started status);
    fields!(paste::Pod: name namespace line rows containers created phase restart_policy described
        backed_off delay probe_killed);
    items!(paste::Pod: counted restarts status newest_timestamp);
    fields!(paste::Run: started finished reason code);
    items!(paste::Run: exit length);
    variants!(paste::State: Waiting Running Terminated);
    fields!(paste::Printed: value step);
    fields!(paste::Row: ready status restarts ago age watched);
    items!(paste::Row: new);
    variants!(paste::Activity: Running Exited BackingOff FailedToStart Finished Other);
    items!(paste::Status: new is_init is_known activity exit);
    items!(paste::Timestamp: from_unix since after in_zone_of date time zone);
    let _: paste::TimestampError;
    fields!(paste::Paste: pods unreadable warnings);
    fields!(paste::Unreadable: line text reason);
    fields!(rules::Alert: name expr line hold keep_firing_for labels interval query_offset);
    fields!(rules::RuleFile: alerts warnings);
    fields!(runs::Runs: column times warnings);
    let _ = (duration::human, duration::resolution, duration::go, kubelet_config::read,
        manifest::KINDS, manifest::read, paste::read, rules::read, runs::read, text::MOST_BYTES,
        text::decode);
}
