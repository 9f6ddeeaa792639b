//! Jobs that make a new pod after each failure: those described, and those known by their pods.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crashloop_kernel::{Exit, JobFailure, PodFailure, ScenarioError, Span, Version};

use crate::evidence::clock::Clock;
use crate::infer::{Interval, JobEvidence, JobOutlook};
use crate::paste::{
    Activity, Contents, EventKind, JobDetail, Owner, Pod, PodCounts, Timestamp, name,
};

/// A pod that is this much overdue is not coming.
const OVERDUE: Span = Span::from_secs(120);
/// No more exit codes of a `podFailurePolicy` are tried than this.
const MOST_CODES: usize = 6;

/// One Job: what was seen of it, and what comes next.
pub(crate) struct JobFinding {
    pub job: JobDetail,
    pub counts: PodCounts,
    pub fate: Fate,
}

pub(crate) enum Fate {
    /// A condition or an event says that it has failed, for this reason.
    Failed(String),
    Complete,
    Suspended,
    /// Only its events are known, and they do not show that a pod has failed.
    NotShown {
        created: usize,
    },
    NoFailure,
    /// Its counts are past its limit.
    UsedUp,
    Overdue,
    /// The outlook for each exit code that its policy treats otherwise, and last for any other.
    Trying(Vec<(Option<u8>, JobOutlook)>),
    /// The model does not take its spec.
    Refused(ScenarioError),
}

/// A pod that has never been restarted in place.
struct Attempt<'p> {
    age: Option<Interval>,
    has_failed: bool,
    has_succeeded: bool,
    /// The container that failed, and how.
    exit: Option<(&'p str, Exit)>,
}

pub(crate) fn find(paste: &Contents, now: Option<Timestamp>, version: Version) -> Vec<JobFinding> {
    let mut attempts: BTreeMap<(Option<&str>, &str), Vec<Attempt<'_>>> = BTreeMap::new();
    for pod in &paste.pods {
        let name = match &pod.owner {
            Some(Owner::Job(name)) => Some(name.as_str()),
            Some(_) => None,
            None => pod.name.as_deref().and_then(name::generator),
        };
        if let Some((name, attempt)) = name.zip(Attempt::of(pod, now)) {
            attempts.entry((pod.namespace.as_deref(), name)).or_default().push(attempt);
        }
    }
    attempts
        .values_mut()
        .for_each(|all| all.sort_by_key(|one| Reverse(one.age.map(|age| age.low))));

    let mut findings = Vec::new();
    for job in &paste.jobs {
        let own = job.name.as_deref().and_then(|name| {
            attempts
                .remove(&(job.namespace.as_deref(), name))
                .or_else(|| attempts.remove(&(None, name)))
        });
        let finding = JobFinding::new(job.clone(), &own.unwrap_or_default(), now, version);
        // Beside pods, a Job is listed for its limit. It is worth a word only if it is failing.
        let is_fine =
            matches!(finding.fate, Fate::Complete | Fate::NoFailure | Fate::NotShown { .. });
        findings.extend(Some(finding).filter(|_| paste.pods.is_empty() || !is_fine));
    }
    for ((namespace, name), attempts) in attempts {
        if attempts.iter().filter(|attempt| attempt.has_failed).count() > 1 {
            let namespace = namespace.map(str::to_owned);
            let name = Some(name.to_owned());
            let finding = JobFinding::new(
                JobDetail { namespace, name, ..JobDetail::default() },
                &attempts,
                now,
                version,
            );
            findings.extend(Some(finding).filter(|one| !matches!(one.fate, Fate::NotShown { .. })));
        }
    }
    findings
}

impl<'p> Attempt<'p> {
    fn of(pod: &'p Pod, now: Option<Timestamp>) -> Option<Self> {
        let (status, restarts, age) = match pod.rows.last() {
            Some(row) => (row.status.clone(), row.restarts, row.age.map(Interval::from)),
            None => {
                let clock = Some(Clock::of(pod, now)).filter(|clock| clock.known().is_some());
                let age = clock.zip(pod.created).and_then(|(clock, created)| clock.since(created));
                (pod.status()?, pod.restarts()?, age)
            }
        };
        let has_succeeded = status.exit() == Some(Exit::SUCCESS);
        let has_failed = status.activity() == Activity::Exited && !has_succeeded;
        let mut exits = pod
            .containers
            .iter()
            .filter_map(|one| Some((one.spec.name.as_str(), one.newest_exit()?.exit()?)));
        let exit = exits.find(|&(_, exit)| exit != Exit::SUCCESS);
        (restarts == 0).then_some(Self { age, has_failed, has_succeeded, exit })
    }
}

impl JobFinding {
    fn new(
        job: JobDetail,
        attempts: &[Attempt<'_>],
        now: Option<Timestamp>,
        version: Version,
    ) -> Self {
        let clock = now.map_or(Clock::Unknown, Clock::Given);
        let created = job.events.iter().filter(|event| event.kind == EventKind::PodCreated);
        let mut evidence = JobEvidence::new(job.spec.clone(), version);
        evidence.pod_ages = match attempts {
            [] => created.filter_map(|event| clock.age_of(event.last)).collect(),
            _ => attempts.iter().filter_map(|attempt| attempt.age).collect(),
        };
        evidence.pod_ages.sort_by_key(|age| Reverse(age.low));
        let counts = job.counts.map(Ok).or_else(|| counted(&evidence, attempts).transpose());
        let mut known = counts.clone().and_then(Result::ok).unwrap_or_default();
        if known.failed == 0 {
            // The status leaves out the failures that a policy ignores.
            known.failed = attempts.iter().filter(|attempt| attempt.has_failed).count() as u32;
        }
        evidence.failed = known.failed;
        evidence.succeeded = known.succeeded;
        evidence.is_active = known.active > 0;
        let all =
            [known.failed, known.succeeded, known.active].into_iter().fold(0, u32::saturating_add);
        let first = evidence.pod_ages.first().filter(|_| evidence.pod_ages.len() as u32 >= all);
        evidence.age = job.started.and_then(|started| clock.since(started)).or(first.copied());
        let exit = attempts.iter().rev().find_map(|attempt| attempt.exit);

        let event = job.events.iter().find(|event| event.kind == EventKind::JobFailed);
        let failure = job
            .failure
            .clone()
            .or(event.and_then(|event| Some(event.message.as_ref()?.text.clone())));
        let fate = match (failure, counts) {
            (Some(reason), _) => Fate::Failed(reason),
            (_, None) => Fate::NotShown { created: evidence.pod_ages.len() },
            (_, Some(Err(error))) => Fate::Refused(error),
            _ if known.active == 0
                && known.succeeded >= job.spec.completions.unwrap_or(1).max(1) =>
            {
                Fate::Complete
            }
            _ if job.is_suspended || job.spec.parallelism == 0 => Fate::Suspended,
            _ if known.failed == 0 => Fate::NoFailure,
            _ => fate(evidence, exit).unwrap_or_else(Fate::Refused),
        };
        // The events of a Job that has ended may have expired, so they give no count.
        let is_uncounted =
            job.counts.is_none() && attempts.is_empty() && matches!(fate, Fate::Failed(_));
        Self { job, counts: if is_uncounted { PodCounts::default() } else { known }, fate }
    }
}

/// The counts of a Job that shows none, if its pods came as a Job's do after each failure.
fn counted(
    evidence: &JobEvidence,
    attempts: &[Attempt<'_>],
) -> Result<Option<PodCounts>, ScenarioError> {
    let all = evidence.pod_ages.len();
    let failed = match attempts {
        [] => all.saturating_sub(1),
        _ => attempts.iter().take_while(|attempt| attempt.has_failed).count(),
    };
    let is_failing =
        (failed..=failed + 1).contains(&all) && !attempts.iter().any(|one| one.has_succeeded);
    let counts =
        || PodCounts { active: (all - failed) as u32, succeeded: 0, failed: failed as u32 };
    Ok((is_failing && evidence.run()?.is_some()).then(counts))
}

/// Asks the controller, for the exit code that the pods show or else for each that could matter.
fn fate(mut evidence: JobEvidence, exit: Option<(&str, Exit)>) -> Result<Fate, ScenarioError> {
    let listed = evidence.job.pod_failure_policy.iter().flat_map(|rule| match &rule.on {
        PodFailure::ExitCodeIn { codes, .. } | PodFailure::ExitCodeNotIn { codes, .. } => {
            &codes[..]
        }
        _ => &[],
    });
    let listed: Vec<u8> = listed.filter_map(|&code| code.try_into().ok()).collect();
    evidence.container = exit.map(|(name, _)| name.to_owned()).filter(|name| !name.is_empty());
    let unlisted = (1..=u8::MAX).find(|code| !listed.contains(code)).unwrap_or(1);
    evidence.exit = exit.map_or(Exit::Code(unlisted), |(_, exit)| exit);
    let usual = evidence.outlook()?;

    let mut outlooks = Vec::new();
    for &code in listed.iter().filter(|&&code| code > 0 && exit.is_none()).take(MOST_CODES) {
        let outlook = JobEvidence { exit: Exit::Code(code), ..evidence.clone() }.outlook()?;
        outlooks.extend((outlook.end != usual.end).then_some((Some(code), outlook)));
    }
    let due = usual.run.zip(usual.wait).map(|(run, wait)| run.high + wait.high + OVERDUE);
    let is_overdue = evidence.pod_ages.last().zip(due).is_some_and(|(age, due)| age.low > due);
    Ok(match usual.end {
        Some(end)
            if end.failures == 0
                && !matches!(
                    end.reason,
                    JobFailure::DeadlineExceeded | JobFailure::PodFailurePolicy
                ) =>
        {
            Fate::UsedUp
        }
        _ if is_overdue && !evidence.is_active => Fate::Overdue,
        _ => Fate::Trying(outlooks.into_iter().chain([(None, usual)]).collect()),
    })
}
