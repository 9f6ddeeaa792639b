//! One simulated pod, kept as the rows that kubectl would have printed for it.
//!
//! A trajectory is simulated until its loop has long been steady. Later restarts replay the steady
//! stretch, whole cycles at a time, so a pod that is weeks old costs no more than a young one.

use std::ops::ControlFlow;

use crashloop_kernel::{
    ContainerState, Detail, Event, EventKind, Instant, PodStatus, Scenario, Span, Timing,
    WaitReason,
};

use super::ObservedState;
use super::range::Range;

/// Restarts simulated for each container, beyond those that take its delay to the cap.
const STEADY_RESTARTS: usize = 20;

/// A [`Stage`] as it is stored: in narrow fields, because a library holds millions.
#[derive(Clone, Copy, Debug)]
struct Record {
    shown: ObservedState,
    down: u8,
    lasts: (f32, f32),
    counted_exit: f32,
    newest_exit: f32,
}

/// A stretch of a pod's life in which STATUS and RESTARTS do not change. Ages are in seconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub shown: ObservedState,
    /// How many containers are not running.
    pub down: u32,
    /// The ages at which it begins and ends.
    pub lasts: Range,
    /// The age at the exit that "ago" counts from.
    pub counted_exit: f64,
    pub newest_exit: f64,
}

/// From one restart to the next.
#[derive(Clone, Copy, Debug, Default)]
struct Lap {
    began: f32,
    waited: f32,
    /// The delay in the back-off record at the exit, and the one shown if a start was refused.
    delays: (f32, f32),
    /// Its records end here, and begin where those of the lap before end.
    records_end: u32,
}

#[derive(Debug, Default)]
pub(super) struct Trajectory {
    laps: Vec<Lap>,
    records: Vec<Record>,
    /// The laps from the first of these up to the second repeat for ever.
    steady: (usize, usize),
    /// The restart count at the first exit that found its back-off reset.
    first_reset: Option<u32>,
    /// The mean length of a run.
    pub run: f64,
    /// The mean time between restarts in the steady loop.
    pub period: f64,
}

impl Trajectory {
    /// Simulates a scenario in which every container loops for ever.
    pub(super) fn simulate(scenario: &Scenario, timing: Timing) -> Self {
        let containers = scenario.containers.len();
        let settled = (scenario.curve().delays().count() + 2) * containers;
        let last = settled + STEADY_RESTARTS * containers;

        let mut recorder = Recorder::new(scenario);
        scenario.simulate(timing, Instant::NEVER, Detail::Statuses, |event| {
            recorder.observe(event);
            // Two more laps begin, so that the last and the one after it are complete.
            if recorder.trajectory.laps.len() > last + 2 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let mut trajectory = recorder.finish();
        let state = |lap: usize| [lap, lap + 1].map(|n| trajectory.laps.get(n).map(|l| l.delays));
        let first = (settled..last).step_by(containers).find(|&lap| state(lap) == state(last));
        let first = first.unwrap_or(settled);
        let length = trajectory.lap(last).began - trajectory.lap(first).began;
        trajectory.steady = (first, last);
        trajectory.period = f64::from(length) / (last - first) as f64;
        trajectory
    }

    /// The recorded lap that stands for this restart count, and how much later the real one is.
    fn locate(&self, restarts: u32) -> (usize, f64) {
        let (lap, (first, last)) = (restarts as usize, self.steady);
        if lap < last {
            return (lap, 0.0);
        }
        let cycles = (lap - first) / (last - first);
        let within = (lap - first) % (last - first);
        (first + within, (cycles * (last - first)) as f64 * self.period)
    }

    fn lap(&self, index: usize) -> Lap {
        self.laps.get(index).copied().unwrap_or_default()
    }

    /// The age at which the count reaches `restarts`.
    pub(super) fn reaches(&self, restarts: u32) -> f64 {
        let (lap, shift) = self.locate(restarts);
        f64::from(self.lap(lap).began) + shift
    }

    /// The wait before this restart.
    pub(super) fn waited(&self, restarts: u32) -> f64 {
        self.lap(self.locate(restarts).0).waited.into()
    }

    /// The wait that follows the run at this count.
    pub(super) fn will_wait(&self, restarts: u32) -> f64 {
        self.waited(restarts.saturating_add(1))
    }

    /// The delay that is waited out at this count, if the next restart waits at all.
    pub(super) fn delay(&self, restarts: u32) -> Option<Span> {
        let (_, shown) = self.lap(self.locate(restarts).0).delays;
        (shown > 0.0).then(|| Span::from_secs_f64(shown.into()))
    }

    pub(super) fn has_reset(&self, restarts: u32) -> bool {
        self.first_reset.is_some_and(|first| first <= restarts)
    }

    /// What the row goes through while it shows this count.
    pub(super) fn stages(&self, restarts: u32) -> impl Iterator<Item = Stage> {
        let (lap, shift) = self.locate(restarts);
        let start = lap.checked_sub(1).map_or(0, |before| self.lap(before).records_end);
        let records = self.records.get(start as usize..self.lap(lap).records_end as usize);
        records.unwrap_or_default().iter().map(move |record| Stage {
            shown: record.shown,
            down: record.down.into(),
            lasts: Range::new(record.lasts.0.into(), record.lasts.1.into()) + shift,
            counted_exit: f64::from(record.counted_exit) + shift,
            newest_exit: f64::from(record.newest_exit) + shift,
        })
    }
}

/// Turns events into a trajectory.
struct Recorder<'s> {
    scenario: &'s Scenario,
    trajectory: Trajectory,
    /// How far kubectl's AGE is ahead of the clock, because the API stores whole seconds.
    skew: Span,
    /// Each container's latest start, and the delay at its latest exit.
    containers: Vec<(Instant, Option<Span>)>,
    waited: f32,
    newest_exit: f32,
    exits: u32,
    ran: Span,
}

impl<'s> Recorder<'s> {
    fn new(scenario: &'s Scenario) -> Self {
        Self {
            scenario,
            trajectory: Trajectory { laps: vec![Lap::default()], ..Trajectory::default() },
            skew: Span::ZERO,
            containers: vec![(Instant::ZERO, None); scenario.containers.len()],
            waited: 0.0,
            newest_exit: 0.0,
            exits: 0,
            ran: Span::ZERO,
        }
    }

    fn observe(&mut self, event: Event<'_>) {
        let age = seconds(event.at.elapsed() + self.skew);
        match event.kind {
            EventKind::Started { container, waited, .. } => {
                self.containers[container].0 = event.at;
                self.waited = waited.map_or(0.0, seconds);
            }
            EventKind::Restarts(_) => {
                self.trajectory.laps.push(Lap {
                    began: age,
                    waited: self.waited,
                    ..Lap::default()
                });
            }
            EventKind::Exited { container, delay, .. } => {
                self.newest_exit = age;
                self.exit(event.at, container, delay);
            }
            EventKind::Status(status) => self.publish(event.at, status),
            _ => {}
        }
    }

    fn exit(&mut self, now: Instant, container: usize, delay: Option<Span>) {
        let (started, before) = &mut self.containers[container];
        self.ran = self.ran + (now - *started);
        self.exits += 1;
        let restarts = self.trajectory.laps.len() - 1;
        // The first two exits find no record even without a reset, if a probe brought them about.
        if delay < *before || (delay.is_none() && restarts >= 2 * self.scenario.containers.len()) {
            self.trajectory.first_reset.get_or_insert(restarts as u32);
        }
        *before = delay;
        self.trajectory.laps[restarts].delays.0 = delay.map_or(0.0, seconds);
    }

    fn publish(&mut self, now: Instant, status: &PodStatus) {
        let row = status.row(self.scenario, now);
        self.skew = row.age - now.elapsed();
        let Trajectory { laps, records, .. } = &mut self.trajectory;
        let Some(lap) = laps.get_mut(row.restarts as usize) else { return };

        let states = status.containers.iter().map(|container| container.state);
        let mut stopped = states.filter(|state| !matches!(state, ContainerState::Running(_)));
        let down = stopped.clone().count() as u8;
        let shown = match stopped.next() {
            None if !status.containers.is_empty() => ObservedState::Running,
            Some(ContainerState::Terminated(_)) => ObservedState::Exited,
            Some(ContainerState::Waiting(WaitReason::CrashLoopBackOff(delay))) => {
                lap.delays.1 = seconds(delay);
                ObservedState::BackingOff
            }
            _ => ObservedState::Other,
        };
        if let Some(previous) = records.last_mut() {
            previous.lasts.1 = seconds(row.age);
        }
        records.push(Record {
            shown,
            down,
            lasts: (seconds(row.age), seconds(row.age)),
            counted_exit: row.ago.map_or(0.0, |ago| seconds(row.age - ago)),
            newest_exit: self.newest_exit,
        });
        lap.records_end = records.len() as u32;
    }

    fn finish(mut self) -> Trajectory {
        // A count that no status showed has no records.
        let mut end = 0;
        for lap in &mut self.trajectory.laps {
            end = lap.records_end.max(end);
            lap.records_end = end;
        }
        self.trajectory.laps.shrink_to_fit();
        self.trajectory.records.shrink_to_fit();
        self.trajectory.run = self.ran.as_secs_f64() / f64::from(self.exits.max(1));
        self.trajectory
    }
}

fn seconds(span: Span) -> f32 {
    span.as_secs_f64() as f32
}
