//! The rules about a Job's retries.

use crate::limits::{JobNeeds, Jobs, Retries};
use crashloop_kernel::ConcurrencyPolicy;
use crashloop_kernel::{Job, JobFailure, Role, Setup, Span, Workload};

use crate::rules::Rule;
use crate::subject::{Fault, Place, Subject};

const DEADLINE: &str = "activeDeadlineSeconds";

/// One Job under review.
pub(crate) struct Reviewed<'s> {
    subject: &'s Subject<'s>,
    needs: JobNeeds,
    pub retries: Retries,
}

impl<'s> Reviewed<'s> {
    /// There is none if the workload is not a Job.
    pub(crate) fn new(subject: &'s Subject<'s>, jobs: &mut Jobs) -> Option<Self> {
        job_of(&subject.setup)?;
        let mut needs = JobNeeds::default();
        needs.outage = subject.declared.outage.unwrap_or_default();
        needs.run = subject.declared.run_time.unwrap_or_default();
        let waiting = subject.entry.manifest.containers.iter().position(|source| source.waits);
        // A pod's own deadline would end the wait.
        needs.waiting_init = waiting.filter(|_| subject.setup.active_deadline.is_none());
        Some(Self { subject, needs, retries: jobs.retries(&subject.setup, &needs)? })
    }

    /// The init container that is taken to wait out an outage.
    pub(crate) fn waiting_init(&self) -> Option<&str> {
        Some(&self.subject.setup.containers[self.needs.waiting_init?].name)
    }

    pub(crate) fn faults(&self, jobs: &mut Jobs) -> impl Iterator<Item = Fault> + use<> {
        [self.gives_up(jobs), self.outlasts_schedule(jobs)].into_iter().flatten()
    }

    fn gives_up(&self, jobs: &mut Jobs) -> Option<Fault> {
        let Subject { setup, declared, entry, .. } = self.subject;
        let JobNeeds { outage, run, .. } = self.needs;
        declared.outage.or(declared.run_time).filter(|_| self.retries.may_fail_in(outage))?;
        let deadline =
            job_of(setup)?.active_deadline.into_iter().chain(setup.active_deadline).min();
        let raised = jobs.raise_limits(setup, &self.needs);
        let changes = raised.map(|raised| changes(setup, &raised)).unwrap_or_default();

        let mut message = match (self.retries.survives, deadline) {
            (None, Some(deadline)) if run > Span::ZERO => format!(
                "A run takes {run}, and {DEADLINE} ends it {deadline} after its creation. The \
                 Job can fail even with no outage."
            ),
            (survives, _) => {
                let with_run = declared.run_time.map(|run| format!(" and then run for {run}"));
                format!(
                    "It must outlast an outage of {outage}{}, but it is sure to survive only {}. {}",
                    with_run.unwrap_or_default(),
                    survives.unwrap_or_default(),
                    self.ending(deadline),
                )
            }
        };
        let by_policy = matches!(self.retries.gives_up, Some((_, JobFailure::PodFailurePolicy)));
        if changes.is_empty() {
            message += match by_policy {
                true => " Change the rule that matches exit code 1, or wait in an init container.",
                false => " No limit was found that cures it; wait in an init container.",
            };
        }
        let at_fault = changes
            .iter()
            .map(|change| change.field)
            .chain(by_policy.then_some("podFailurePolicy"));
        Some(Fault {
            rule: Rule::JobGivesUp,
            line: at_fault.into_iter().find_map(|field| entry.manifest.line_of(field)),
            message,
            fix: fix(&changes),
            question: "when failed",
            flags: self.outage_flags(),
        })
    }

    fn ending(&self, deadline: Option<Span>) -> String {
        match (self.waiting_init().and(deadline), self.retries.gives_up) {
            (Some(deadline), _) => {
                format!("It waits, and fails with DeadlineExceeded after {deadline}.")
            }
            (None, Some((at, reason))) => {
                format!(
                    "While its runs fail, it gives up with {} after about {}.",
                    reason.name(),
                    at.max(Span::SECOND)
                )
            }
            (None, None) => String::new(),
        }
    }

    fn outlasts_schedule(&self, jobs: &mut Jobs) -> Option<Fault> {
        let Subject { setup, entry, .. } = self.subject;
        let Workload::CronJob(schedule) = &setup.workload else { return None };
        let interval =
            Some(schedule).filter(|it| !it.is_suspended)?.schedule.shortest_interval()?;
        let retries_for = match self.retries.gives_up {
            Some((at, _)) if at > interval => format!("at least {at}"),
            None if self.retries.survives? > interval => "1,000 attempts or more".to_owned(),
            _ => return None,
        };
        let outcome = match schedule.concurrency {
            ConcurrencyPolicy::Forbid => "Until it ends, no new Job starts.",
            ConcurrencyPolicy::Replace => "The next one deletes it, so it never shows as Failed.",
            _ => "Failing Jobs then run side by side.",
        };
        let lowered = jobs.lower_limit(setup, &self.needs, interval);
        let fix = match lowered.and_then(|lowered| fix(&changes(setup, &lowered))) {
            // No limit is both low enough and high enough, and the CronJob is ready for that.
            None if schedule.concurrency == ConcurrencyPolicy::Forbid => return None,
            None => (Place::Workload, "concurrencyPolicy: Forbid\n".to_owned()),
            Some(fix) => fix,
        };
        Some(Fault {
            rule: Rule::RetriesOutlastSchedule,
            line: entry.manifest.line_of("schedule"),
            message: format!(
                "A failing Job retries for {retries_for}, and the next is due after {interval}. {outcome}"
            ),
            fix: Some(fix),
            question: "when failed",
            flags: self.run_flags(Span::ZERO, 1),
        })
    }

    fn outage_flags(&self) -> Vec<(&'static str, String)> {
        let JobNeeds { outage, run, .. } = self.needs;
        let mut flags = match self.waiting_init() {
            _ if outage == Span::ZERO => return self.run_flags(run, 0),
            Some(init) => {
                [vec![("--run", format!("{init}=forever"))], self.run_flags(run, 0)].concat()
            }
            None if run == Span::ZERO => self.run_flags(run, 1),
            None => {
                [self.run_flags(Span::ZERO, 1), self.for_each_container("--run-when-fixed", run)]
                    .concat()
            }
        };
        flags.push(("--fixed-at", outage.to_string()));
        flags
    }

    fn run_flags(&self, run: Span, code: u8) -> Vec<(&'static str, String)> {
        let is_default = code == 1 && self.subject.entry.manifest.scripted.is_empty();
        let exits = if is_default { Vec::new() } else { self.for_each_container("--exit", code) };
        [self.for_each_container("--run", run), exits].concat()
    }

    fn for_each_container(
        &self,
        flag: &'static str,
        value: impl ToString,
    ) -> Vec<(&'static str, String)> {
        let (all, value) = (&self.subject.setup.containers, value.to_string());
        let regular = all.iter().filter(|container| container.role == Role::App);
        regular
            .map(|one| {
                (flag, if all.len() == 1 { value.clone() } else { format!("{}={value}", one.name) })
            })
            .collect()
    }
}

/// A limit with its new value.
struct Change {
    field: &'static str,
    value: u64,
    is_on_pod: bool,
}

fn changes(old: &Setup, new: &Setup) -> Vec<Change> {
    let limits = |setup: &Setup| {
        let job = job_of(setup).cloned().unwrap_or_default();
        [
            ("backoffLimit", Some(job.backoff_limit.into()), false),
            ("backoffLimitPerIndex", job.backoff_limit_per_index.map(u64::from), false),
            (DEADLINE, job.active_deadline.map(Span::as_secs), false),
            (DEADLINE, setup.active_deadline.map(Span::as_secs), true),
        ]
    };
    let changed = limits(new).into_iter().zip(limits(old)).filter(|(new, old)| new != old);
    changed
        .filter_map(|((field, value, is_on_pod), _)| {
            Some(Change { field, value: value?, is_on_pod })
        })
        .collect()
}

fn fix(changes: &[Change]) -> Option<(Place, String)> {
    let line = |Change { field, value, is_on_pod }: &Change| {
        let path = if *is_on_pod { "template:\n  spec:\n    " } else { "" };
        format!("{path}{field}: {value}\n")
    };
    (!changes.is_empty()).then(|| (Place::Job, changes.iter().map(line).collect()))
}

fn job_of(setup: &Setup) -> Option<&Job> {
    setup.workload.job()
}
