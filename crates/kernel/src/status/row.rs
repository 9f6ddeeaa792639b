//! The row of `kubectl get pods`.

use std::borrow::Cow;

use crate::{
    ContainerState, ContainerStatus, Instant, PodStatus, PrintedState, Role, Scenario, Span,
    Summary,
};

/// The cells of a `kubectl get pods` row.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The first number in READY.
    pub ready: u32,
    /// The second number in READY.
    pub total: u32,
    /// STATUS
    pub status: Cow<'static, str>,
    /// RESTARTS
    pub restarts: u32,
    /// The "(X ago)" in RESTARTS, before kubectl rounds it down.
    pub ago: Option<Span>,
    /// AGE, before kubectl rounds it down.
    pub age: Span,
}

impl ContainerStatus {
    fn standing(&self) -> PrintedState<'static> {
        match self.state {
            ContainerState::Waiting(reason) => PrintedState::Waiting(reason.name()),
            ContainerState::Running(_) => {
                PrintedState::Running { started: self.started, ready: self.ready }
            }
            ContainerState::Terminated(run) => {
                PrintedState::Exited { reason: run.exit.reason(), succeeded: self.has_succeeded() }
            }
        }
    }
}

impl PodStatus {
    /// What `kubectl get pods` prints at `now`.
    pub fn row(&self, scenario: &Scenario, now: Instant) -> Row {
        let summary = self.summary(scenario);
        let mut ready = 0;
        let mut restarts = 0_u32;
        let mut last_exit = None;
        for (index, status) in self.containers.iter().enumerate() {
            let role = scenario.containers[index].role;
            if summary.includes(index, role) {
                ready += u32::from(role != Role::Init && status.ready);
                restarts = restarts.saturating_add(status.restarts);
                let last = status.last.filter(|run| !run.exit.is_made_up());
                last_exit = last_exit.max(last.map(|run| run.finished));
            }
        }
        Row {
            ready,
            total: scenario.containers.iter().filter(|c| c.role != Role::Init).count() as u32,
            status: self.status_cell(scenario, &summary),
            restarts,
            ago: last_exit.filter(|_| restarts > 0).map(|then| self.since(then, now)),
            age: self.since(self.created, now),
        }
    }

    pub(crate) fn summary(&self, scenario: &Scenario) -> Summary<'static> {
        let inits = scenario.containers[..scenario.init_count()].iter().zip(&self.containers);
        Summary::of(inits.map(|(init, status)| (init.role, status.standing())), self.initialized)
    }

    fn status_cell(&self, scenario: &Scenario, summary: &Summary<'static>) -> Cow<'static, str> {
        if self.terminating && !self.phase.is_terminal() {
            return "Terminating".into();
        }
        let regular = scenario.name_order.iter().filter_map(|&index| self.containers.get(index));
        let status = summary.status(regular.map(ContainerStatus::standing), scenario.version);
        status.unwrap_or(self.phase.name().into())
    }
}
