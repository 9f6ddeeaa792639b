//! The row of `kubectl get pods` (printPod in pkg/printers/internalversion/printers.go).

use std::borrow::Cow;

use crate::{ContainerState, Exit, Instant, PodStatus, Role, Scenario, Span, WaitReason};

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

/// Which containers count towards READY and RESTARTS.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summed {
    /// The first init container that has neither succeeded nor, as a sidecar, started.
    blocker: Option<usize>,
    regular: bool,
}

impl Summed {
    pub(crate) fn of(status: &PodStatus, scenario: &Scenario) -> Self {
        let mut inits = status.containers.iter().zip(&scenario.containers[..scenario.init_count()]);
        let blocker = inits.position(|(status, container)| {
            !(status.has_succeeded() || (container.role == Role::Sidecar && status.started))
        });
        Self { blocker, regular: blocker.is_none() || status.initialized }
    }

    pub(crate) fn includes(self, index: usize, role: Role) -> bool {
        let visited = self.blocker.is_none_or(|blocker| index <= blocker);
        match role {
            Role::Init => visited && !self.regular,
            Role::Sidecar => visited,
            Role::App => self.regular,
        }
    }
}

impl PodStatus {
    /// What `kubectl get pods` prints at `now`.
    pub fn row(&self, scenario: &Scenario, now: Instant) -> Row {
        let summed = Summed::of(self, scenario);
        let (mut ready, mut restarts, mut last_exit) = (0, 0_u32, None);
        for (index, status) in self.containers.iter().enumerate() {
            let role = scenario.containers[index].role;
            if summed.includes(index, role) {
                ready += u32::from(role != Role::Init && status.ready);
                restarts = restarts.saturating_add(status.restarts);
                last_exit = last_exit.max(status.last.map(|run| run.finished));
            }
        }
        Row {
            ready,
            total: scenario.containers.iter().filter(|c| c.role != Role::Init).count() as u32,
            status: self.status_cell(scenario, summed),
            restarts,
            ago: last_exit.filter(|_| restarts > 0).map(|then| self.since(then, now)),
            age: self.since(self.created, now),
        }
    }

    fn status_cell(&self, scenario: &Scenario, summed: Summed) -> Cow<'static, str> {
        if self.terminating && !self.phase.is_terminal() {
            return "Terminating".into();
        }
        if let Some(reason) = summed.regular.then(|| self.regular_reason(scenario)).flatten() {
            return reason.into();
        }
        let Some(blocker) = summed.blocker else { return self.phase.name().into() };
        match self.containers[blocker].state {
            ContainerState::Terminated(run) => format!("Init:{}", run.exit.reason()),
            ContainerState::Waiting(reason) if reason != WaitReason::PodInitializing => {
                format!("Init:{}", reason.name())
            }
            _ => format!("Init:{blocker}/{}", scenario.init_count()),
        }
        .into()
    }

    /// The reason of the first regular container, by name, that is not running.
    fn regular_reason(&self, scenario: &Scenario) -> Option<&'static str> {
        let regular = || scenario.name_order.iter().filter_map(|&index| self.containers.get(index));
        let first = regular().find(|status| !status.is_running())?;
        let exit = match first.state {
            ContainerState::Waiting(reason) => return Some(reason.name()),
            _ => first.newest_exit()?.exit,
        };
        let serving = regular().any(|status| status.ready);
        let failure = regular().find_map(|status| match status.state {
            ContainerState::Terminated(run) if run.exit != Exit::SUCCESS => Some(run.exit),
            _ => None,
        });
        Some(match failure.filter(|_| scenario.behaviour.error_outranks_completed) {
            _ if exit != Exit::SUCCESS => exit.reason(),
            _ if serving && self.ready => "Running",
            Some(failure) => failure.reason(),
            None if serving => "NotReady",
            None => exit.reason(),
        })
    }
}
