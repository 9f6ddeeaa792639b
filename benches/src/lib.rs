//! Fixed workloads. criterion times them, and callgrind counts their instructions.

use std::hint::black_box;
use std::ops::ControlFlow;

use crashloop_analysis::{Fleet, Goal, Sampling, fleet, when};
use crashloop_kernel::{
    Container, DaemonSet, Detail, Distribution, Instant, Probe, ProbeKind, Scenario, Setup, Span,
    Timing, Workload,
};
use crashloop_kube::{manifest, runs};
use crashloop_report::alert::rule_file as rules;
use crashloop_report::alert::{Alert, Rules};
use crashloop_report::check::{Check, Release};
use crashloop_report::explain::infer::{
    Evidence, Explainer, Interval, Observation, ObservedState, Options,
};
use crashloop_report::explain::paste;
use crashloop_report::{Case, Cron, Format, Question, Rollout, Settings, Source};

/// What a step of a benchmark gives.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;
/// The part of a workload that is measured.
pub type Work = Box<dyn Fn() -> Outcome<()>>;
/// The part that is not.
pub type Prepare = fn() -> Outcome<Work>;

const DAY: Span = Span::from_secs(86_400);

/// Every workload, by name.
pub const WORKLOADS: [(&str, Prepare); 26] = [
    ("kernel/nominal", || days(crashing()?, |_| Timing::Nominal, Detail::Runs)),
    ("kernel/sampled", || days(crashing()?, sampled, Detail::Runs)),
    ("kernel/statuses", || days(crashing()?, sampled, Detail::Statuses)),
    ("kernel/probe-loop", || days(probed(Distribution::FOREVER)?, sampled, Detail::Runs)),
    ("kernel/healthy-probes", || days(probed(Distribution::ZERO)?, sampled, Detail::Runs)),
    ("kernel/whole-pod", || days(whole_pod()?, sampled, Detail::Runs)),
    ("when/10", || restarts(10)),
    ("when/1000000000", || restarts(1_000_000_000)),
    ("fleet/2000-pods", || one_day_of(2000, crashing()?)),
    ("fleet/liveness", || one_day_of(200, killed_by_liveness()?)),
    ("fleet/two-containers", || one_day_of(200, two_crashing()?)),
    ("rollout/500-replicas", || one_rollout(500)),
    ("rollout/5000-replicas", || one_rollout(5000)),
    ("rollout/daemon-set", daemon_set),
    ("cron/1-day", || every_five_minutes(DAY, Some(1))),
    ("cron/10-days", || every_five_minutes(DAY * 10, Some(1))),
    ("cron/answer", || every_five_minutes(DAY, None)),
    ("check/1000", || check(1000)),
    ("check/10000", || check(10_000)),
    ("explain/1-row", || explain(1)),
    ("explain/100-rows", || explain(100)),
    ("alert/4-rules", four_rules),
    ("read/manifests", || {
        let text = (sample("slow-start.yaml")? + "---\n").repeat(200);
        work(move || Ok::<_, std::convert::Infallible>(manifest::read_all(&text)))
    }),
    ("read/rules", || {
        let text = (sample("rules.yaml")? + "---\n").repeat(200);
        work(move || rules::read(&text))
    }),
    ("read/runs", || {
        let rows = (0..10_000).map(|row| format!("pod-{row},{}.5\n", row % 300));
        let text = "pod,run_seconds\n".to_owned() + &rows.collect::<String>();
        work(move || runs::read(&text, None))
    }),
    ("read/paste", || {
        let row =
            |row| format!("pod-{row}   0/1   CrashLoopBackOff   {} (86s ago)   24m\n", row % 9);
        let text: String = (0..10_000).map(row).collect();
        work(move || Ok::<_, std::convert::Infallible>(paste::read(&text)))
    }),
];

fn work<T, E: std::error::Error + 'static>(
    run: impl Fn() -> Result<T, E> + 'static,
) -> Outcome<Work> {
    Ok(Box::new(move || Ok(black_box(run()).map(drop)?)))
}

/// Read when a workload is prepared, since a packaged crate cannot include files from outside it.
fn sample(name: &str) -> Outcome<String> {
    Ok(std::fs::read_to_string(format!("{}/../data/samples/{name}", env!("CARGO_MANIFEST_DIR")))?)
}

fn sampled(trial: u64) -> Timing {
    Timing::Sampled { seed: 0, trial }
}

fn crashing() -> Outcome<Scenario> {
    Ok(Setup::new(vec![Container::new("app").with_run("5s".parse()?)]).validate()?)
}

fn two_crashing() -> Outcome<Scenario> {
    let first = Container::new("web").with_run("5s".parse()?);
    Ok(Setup::new(vec![first, Container::new("worker").with_run("45s".parse()?)]).validate()?)
}

fn killed_by_liveness() -> Outcome<Scenario> {
    let app = Container::new("app").with_liveness(Probe::default());
    Ok(Setup::new(vec![app.with_healthy_after(Distribution::FOREVER)]).validate()?)
}

/// A container with all three probes, which never exits by itself.
fn probed(healthy_after: Distribution) -> Outcome<Scenario> {
    let mut app = Container::new("app");
    ProbeKind::ALL.iter().for_each(|&kind| *app.probe_mut(kind) = Some(Probe::default()));
    app.healthy_after = healthy_after;
    Ok(Setup::new(vec![app]).validate()?)
}

/// A sidecar, an init container, and two regular containers that both loop.
fn whole_pod() -> Outcome<Scenario> {
    let mut setup = manifest::read_all(&sample("init-and-sidecar.yaml")?)
        .workloads
        .pop()
        .ok_or("no pod")?
        .setup;
    for container in &mut setup.containers[2..] {
        container.run = "1s..1m".parse()?;
    }
    Ok(setup.validate()?)
}

/// One day each of 100 pods.
fn days(scenario: Scenario, timing: fn(u64) -> Timing, detail: Detail) -> Outcome<Work> {
    Ok(Box::new(move || {
        for trial in 0..100 {
            scenario.simulate(timing(trial), Instant::at(DAY), detail, |event| {
                black_box(event.at);
                ControlFlow::Continue(())
            });
        }
        Ok(())
    }))
}

fn one_day_of(pods: u64, scenario: Scenario) -> Outcome<Work> {
    work(move || fleet(&scenario, &Fleet::new(pods, DAY), &Sampling::default()))
}

/// One trial of a Deployment's update.
fn one_rollout(replicas: u32) -> Outcome<Work> {
    let settings = Settings::new().for_rollout().with("replicas", &replicas.to_string())?;
    let case = Case::from_settings(&settings.with("start-time", "45s")?)?;
    work(move || Rollout::default().forecast(case.scenario(), &Sampling::default().with_trials(1)))
}

/// The whole answer for 5,000 nodes, with the search for a strategy that fits.
fn daemon_set() -> Outcome<Work> {
    let app = Container::new("app").with_readiness(Probe::default());
    let mut workload = Workload::DaemonSet(DaemonSet::default());
    workload.set_replicas(5000);
    let setup = Setup::new(vec![app.with_healthy_after("45s".parse()?)]);
    let case = Case::new(setup.with_workload(workload))?;
    let rollout = Rollout::default().with_timeout(Span::from_secs(3600));
    work(move || rollout.ask(&case, &Sampling::default()))
}

fn every_five_minutes(until: Span, trials: Option<u32>) -> Outcome<Work> {
    let settings = Settings::new().with("schedule", "*/5 * * * *")?.with("run-time", "7m")?;
    let case = Case::from_settings(&settings)?;
    let sampling = Sampling::default().with_trials(trials);
    work(move || Cron::default().with_until(until).ask(&case, &sampling))
}

/// A release of Deployments and Jobs, whose names differ. Probe delays repeat after 1,000, so that a
/// larger release has the same mix.
fn check(workloads: usize) -> Outcome<Work> {
    let (deployment, job) = (sample("release/orders.yaml")?, sample("release/migrate.yaml")?);
    let workload = |index: usize| match index % 4 {
        0 => (job.replace("migrate", &format!("migrate-{index}")))
            .replace("backoffLimit: 3", &format!("backoffLimit: {}", index % 11)),
        _ => (deployment.replace("orders", &format!("orders-{index}")))
            .replace("initialDelaySeconds: 10", &format!("initialDelaySeconds: {}", index % 1000)),
    };
    let text = (0..workloads).map(workload).collect::<Vec<_>>().join("---\n");
    let source = Source::new("release.yaml", text)?;
    let check = Check::new().with("start-time", "45s")?.with("outage", "5m")?;
    work(move || check.ask(&Release::from(&source), &Sampling::default())?.render(Format::Text))
}

fn restarts(count: u32) -> Outcome<Work> {
    let scenario = crashing()?;
    work(move || when(&scenario, Goal::Restarts(count), None, &Sampling::default()))
}

/// Rows of pods in their first three hours, from a cold start.
fn explain(rows: u32) -> Outcome<Work> {
    let printed = |seconds: u32, width: u64| {
        let low = Span::from_secs(seconds.into());
        Some(Interval::new(low, low + Span::from_secs(width)))
    };
    let row = |index: u32| {
        let mut row = Observation::new(ObservedState::BackingOff, Some(9 + index % 30));
        (row.ago, row.age) =
            (printed(86 + index, 1), printed(60 * (24 + 21 * (index % 30) / 4), 60));
        Evidence::new(row)
    };
    let rows: Vec<_> = (0..rows).map(row).collect();
    work(move || {
        let explainer = Explainer::new(&Options::default());
        explainer.map(|explainer| {
            rows.iter().map(|row| explainer.explain(row, None)).collect::<Vec<_>>()
        })
    })
}

fn four_rules() -> Outcome<Work> {
    let case = crashloop_report::Case::new(crashing()?.to_setup())?;
    let rules = Rules::read(&[Source::new("rules.yaml", sample("rules.yaml")?)?], &[])?;
    let question = Alert::new(rules);
    work(move || question.ask(&case, &Sampling::default()))
}
