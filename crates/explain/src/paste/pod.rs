//! What a paste says about one pod.

use crashloop_kernel::{
    Container, Exit, PrintedState, RestartPolicy, Role, Span, Summary, Version,
};

use super::{Between, Event, Printed, Row, Status, Timestamp};

/// What a paste says about one pod. Any part may be missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pod {
    /// Its name, as pasted. It may hold anything, control characters too.
    pub name: Option<String>,
    /// Its namespace.
    pub namespace: Option<String>,
    /// The line on which it first appears.
    pub(crate) line: usize,
    /// Its rows in tables, in order.
    pub rows: Vec<Row>,
    /// Its containers, from `describe`, JSON or YAML: init containers first.
    pub(crate) containers: Vec<ContainerDetail>,
    /// When it was created.
    pub(crate) created: Option<Timestamp>,
    /// Its phase, or what kubectl prints in place of that: `Terminating`, `Evicted`.
    pub(crate) phase: Option<Status>,
    /// Its `restartPolicy`.
    pub(crate) restart_policy: Option<RestartPolicy>,
    /// The earliest and latest moment at which it was described, by the ages of its events.
    pub(crate) described: Option<Between>,
    /// Whether an event or a log line says that a restart was refused.
    pub(crate) backed_off: bool,
    /// The delay that the last such line states.
    pub(crate) delay: Option<Span>,
    /// Whether an event that names no known container says that a probe had one killed.
    pub(crate) probe_killed: bool,
    /// Its events, and the kubelet's log lines about it, in the order of the paste.
    pub(crate) events: Vec<Event>,
    /// The newest moment that anything in the same JSON or YAML list mentions.
    pub(crate) listed_after: Option<Timestamp>,
    /// Its node.
    pub(crate) node: Option<String>,
    /// The kubeconfig's context in the command that printed it.
    pub(crate) context: Option<Box<str>>,
    /// How far its node's clock is behind the API server's at least, in seconds.
    pub(crate) node_lag: u32,
    /// What controls it, if the paste would have shown that.
    pub(crate) owner: Option<Owner>,
}

/// What makes a new pod when one is deleted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    /// Nothing: it is a bare pod.
    Nobody,
    /// Its node's kubelet: it is a static pod.
    Node,
    /// The Job of this name.
    Job(String),
    /// Any other controller.
    Controller,
}

impl Owner {
    pub(super) fn new(kind: &str, name: &str) -> Self {
        match kind {
            "Node" => Self::Node,
            "Job" => Self::Job(name.to_owned()),
            _ => Self::Controller,
        }
    }
}

/// One container's status, and its probes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ContainerDetail {
    /// Its name (empty if that was cut off), its role and its probes.
    pub spec: Container,
    /// Whether the paste would have shown any probe that it has.
    pub probes_known: bool,
    /// Its state.
    pub state: Option<State>,
    /// The run before that state.
    pub last: Option<Run>,
    /// Its restart count.
    pub restarts: Option<u32>,
    /// Whether it is ready.
    pub ready: Option<bool>,
    /// Whether an event says that a probe had it killed.
    pub probe_killed: bool,
    /// Its memory limit, as written.
    pub memory_limit: Option<String>,
    /// How long ago the run in its state began, where there is an age and no timestamp.
    pub started_ago: Option<Printed>,
}

/// A container's state. Kubernetes has these three and no more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// It is waiting, for this reason, and with this delay if the message states one.
    Waiting(Option<Status>, Option<Span>),
    /// It has been running since then.
    Running(Option<Timestamp>),
    /// It has exited.
    Terminated(Run),
}

/// A run that has ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Run {
    /// When it started.
    pub started: Option<Timestamp>,
    /// When it ended.
    pub finished: Option<Timestamp>,
    /// The reason given.
    pub reason: Option<Status>,
    /// Its exit code.
    pub code: Option<i64>,
}

impl Run {
    /// How it ended.
    pub(crate) fn exit(&self) -> Option<Exit> {
        let by_reason = self.reason.as_ref().and_then(Status::exit);
        by_reason.or(self.code.map(|code| Exit::Code(code.try_into().unwrap_or(u8::MAX))))
    }

    /// Whether the runtime found it gone and does not know why, as after a restart of the node.
    pub(crate) fn was_lost(&self) -> bool {
        let reason = self.reason.as_ref().map(Status::as_str);
        matches!(reason, Some("Unknown" | "ContainerStatusUnknown"))
    }

    /// How long it lasted.
    pub(crate) fn length(&self) -> Option<Span> {
        match self.exit() {
            Some(Exit::StartError) => Some(Span::ZERO),
            _ => self.finished?.since(self.started?),
        }
    }
}

impl ContainerDetail {
    pub(super) fn new(name: &str, role: Role) -> Self {
        let mut spec = Container::new(name);
        spec.role = role;
        Self {
            spec,
            probes_known: false,
            state: None,
            last: None,
            restarts: None,
            ready: None,
            probe_killed: false,
            memory_limit: None,
            started_ago: None,
        }
    }

    /// The newest run that has ended.
    pub(crate) fn newest_exit(&self) -> Option<&Run> {
        match &self.state {
            Some(State::Terminated(run)) => Some(run),
            _ => self.last.as_ref(),
        }
    }

    /// When the run in its state began.
    pub(crate) fn started(&self) -> Option<Timestamp> {
        match self.state.as_ref()? {
            State::Running(started) | State::Terminated(Run { started, .. }) => *started,
            State::Waiting(..) => None,
        }
    }

    /// What STATUS would read if this were the pod's only container.
    pub(crate) fn status(&self) -> Option<Status> {
        match self.state.as_ref()? {
            State::Waiting(reason, _) => reason.clone(),
            State::Running(_) => Some(Status::new("Running")),
            State::Terminated(run) => {
                run.reason.clone().or(run.exit().map(|exit| Status::new(exit.reason())))
            }
        }
    }

    pub(super) fn has_status(&self) -> bool {
        self.state.is_some() || self.last.is_some() || self.restarts.is_some()
    }

    pub(super) fn is_finished_init(&self) -> bool {
        let exit = self.newest_exit().and_then(Run::exit);
        self.spec.role == Role::Init && exit == Some(Exit::SUCCESS)
    }

    pub(crate) fn is_running(&self) -> bool {
        matches!(self.state, Some(State::Running(_)))
    }

    fn printed_state(&self) -> PrintedState<'_> {
        match &self.state {
            None | Some(State::Waiting(None, _)) => PrintedState::Waiting(""),
            Some(State::Waiting(Some(reason), _)) => PrintedState::Waiting(reason.as_str()),
            Some(State::Running(_)) => {
                PrintedState::Running { started: true, ready: self.ready == Some(true) }
            }
            Some(State::Terminated(run)) => {
                let by_code = run.exit().map_or("", Exit::reason);
                let reason = run.reason.as_ref().map_or(by_code, Status::as_str);
                PrintedState::Exited { reason, succeeded: run.exit() == Some(Exit::SUCCESS) }
            }
        }
    }
}

impl Pod {
    /// No more containers than this are kept for one pod.
    pub(crate) const MOST_CONTAINERS: usize = 200;

    /// Whether the paste has more of it than rows and events.
    pub fn is_described(&self) -> bool {
        !self.containers.is_empty()
    }

    /// The containers whose restarts kubectl adds up: not the init containers of a pod that is past
    /// them.
    pub(crate) fn counted(&self) -> impl Iterator<Item = &ContainerDetail> {
        let summary = self.summary();
        let all = self.inits().chain(self.apps()).zip(0..);
        all.filter(move |(one, index)| summary.includes(*index, one.spec.role)).map(|(one, _)| one)
    }

    /// The RESTARTS that kubectl would print for its containers.
    pub(crate) fn restarts(&self) -> Option<u32> {
        self.counted().filter_map(|container| container.restarts).reduce(u32::saturating_add)
    }

    /// The STATUS that kubectl would print for its containers.
    pub(crate) fn status(&self) -> Option<Status> {
        let overrides = |phase: &&Status| matches!(phase.as_str(), "Terminating" | "Evicted");
        if let Some(phase) = self.phase.as_ref().filter(overrides) {
            return Some(phase.clone());
        }
        let mut apps: Vec<_> = self.apps().collect();
        apps.sort_by_key(|app| &app.spec.name);
        let status =
            self.summary().status(apps.iter().map(|app| app.printed_state()), Version::NEWEST);
        let status = status.map(|status| Status::new(&status)).or(self.phase.clone());
        status.or(apps.first().and_then(|app| app.status()))
    }

    /// The newest moment that it mentions. The paste was not taken before this.
    pub(crate) fn newest_timestamp(&self) -> Option<Timestamp> {
        let moments = self.containers.iter().flat_map(|container| {
            [container.started(), container.newest_exit().and_then(|run| run.finished)]
        });
        let events = self.events.iter().map(|event| event.last?.at());
        moments.chain(events).chain([self.created]).flatten().max()
    }

    fn inits(&self) -> impl Iterator<Item = &ContainerDetail> {
        self.containers.iter().filter(|container| container.spec.role != Role::App)
    }

    fn apps(&self) -> impl Iterator<Item = &ContainerDetail> {
        self.containers.iter().filter(|container| container.spec.role == Role::App)
    }

    /// Whether it is past its init containers. A new sandbox sends it back to them.
    fn is_initialized(&self) -> bool {
        let waits = |app: &ContainerDetail| app.status() == Some(Status::new("PodInitializing"));
        self.apps().any(|app| app.is_running() || (app.newest_exit().is_some() && !waits(app)))
    }

    /// `describe` and a bare status do not mark sidecars. Once a regular container has run, an init
    /// container that has not finished for good must be one.
    pub(super) fn mark_sidecars(&mut self) {
        let initialized = self.is_initialized();
        for init in self.containers.iter_mut().filter(|one| one.spec.role == Role::Init) {
            let has_finished = match &init.state {
                Some(State::Terminated(run)) => run.exit().is_none_or(|exit| exit == Exit::SUCCESS),
                state => state.is_none(),
            };
            if init.spec.probes().next().is_some() || (initialized && !has_finished) {
                init.spec.role = Role::Sidecar;
            }
        }
    }

    fn summary(&self) -> Summary<'_> {
        let initialized = self.is_initialized();
        // A paste may be cut. Once a regular container has run, an init container with no state
        // must have finished.
        let inits = self.inits().map(|init| match init.printed_state() {
            PrintedState::Waiting("") if initialized => {
                (Role::Init, PrintedState::Exited { reason: "", succeeded: true })
            }
            state => (init.spec.role, state),
        });
        Summary::of(inits.collect::<Vec<_>>().into_iter(), initialized)
    }
}
