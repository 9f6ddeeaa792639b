//! How much later than nominal each step of a Job can come.

use crashloop_kernel::{
    Container, Distribution, Job, RestartPolicy, Role, Setup, Span, Timing, Workload,
};

use super::attempts::{Attempt, Attempts, Ending, attempts, ending, failing};
use super::trials::{Simulated, trials};

/// By this restart every curve is at its cap, and later ones are no different.
const RESTARTS: usize = 12;
/// The trials of a pod, shared among its containers.
const TRIALS: u32 = 400;

/// The worst of each step, taken alone. A real Job is hardly ever that late at all of them.
#[derive(Clone, Debug, Default)]
pub(super) struct Lateness {
    /// Of the first attempt in a pod.
    pub new_pod: Span,
    /// Of each restart, from the first.
    restarts: Vec<Span>,
    /// From the end of a run until the controller has acted on it.
    pub notice: Span,
}

impl Lateness {
    /// Measures it for a pod with containers in these roles, on the cluster of `setup`.
    pub(super) fn measure(roles: &[Role], setup: &Setup) -> Simulated<Self> {
        let container = |(index, &role): (usize, &Role)| {
            let mut container = Container::new(index.to_string());
            container.role = role;
            container
        };
        let plain = Setup::new(roles.iter().enumerate().map(container).collect())
            .with_version(setup.version)
            .with_kubelet(setup.kubelet.clone())
            .with_workload(Workload::Job(Job::default().with_backoff_limit(Job::NO_LIMIT)));
        let under = |policy| failing(&plain, Span::ZERO).with_restart_policy(policy);
        let count = (TRIALS / roles.len() as u32).max(4);
        let new_pods = overruns(under(RestartPolicy::Never), 2, count)?;
        Ok(Self {
            new_pod: new_pods.into_iter().max().unwrap_or_default(),
            restarts: overruns(under(RestartPolicy::OnFailure), 1 + RESTARTS, count)?.split_off(1),
            notice: notice(under(RestartPolicy::Never), count)?,
        })
    }

    /// How much longer than nominal the wait for this attempt can be.
    pub(super) fn of(&self, attempt: &Attempt) -> Span {
        match (attempt.restart as usize).checked_sub(1) {
            Some(index) => self.restarts.get(index).or(self.restarts.last()).copied(),
            None => Some(self.new_pod),
        }
        .unwrap_or_default()
    }
}

/// The most by which the wait for each of the first attempts exceeds the nominal one.
fn overruns(setup: Setup, first: usize, count: u32) -> Simulated<Vec<Span>> {
    let scenario = setup.validate()?;
    let last_container = scenario.containers.len() - 1;
    let waits = |timing| {
        let Attempts { all, .. } =
            attempts(&scenario, last_container, timing, |count, _| count == first);
        let mut last = Span::ZERO;
        all.into_iter().map(move |attempt| attempt.at - std::mem::replace(&mut last, attempt.at))
    };
    let nominal: Vec<_> = waits(Timing::Nominal).collect();
    let mut worst = vec![Span::ZERO; first];
    for timing in trials(count) {
        for ((wait, &nominal), worst) in waits(timing).zip(&nominal).zip(&mut worst) {
            *worst = (wait - nominal).max(*worst);
        }
    }
    Ok(worst)
}

fn notice(setup: Setup, count: u32) -> Simulated<Span> {
    let scenario = setup.with_fixed_at(Distribution::ZERO).validate()?;
    let after_last_start = |timing| {
        let Ending { last_start, completed } = ending(&scenario, timing);
        Some(completed? - last_start)
    };
    Ok(trials(count).filter_map(after_last_start).max().unwrap_or_default())
}
