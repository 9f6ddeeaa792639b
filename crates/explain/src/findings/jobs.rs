//! Jobs that make a new pod after each failure: those described, and those known by their pods.

use std::collections::BTreeMap;

use crate::infer::{Explainer, Interval, JobEvidence, JobOutlook};
use crate::paste::{Activity, Contents, EventKind, JobDetail, Owner, Pod, Timestamp};
use crashloop_kernel::{Exit, Job, Span};

use crate::answer::{JobAnswer, Range};
use crate::evidence::clock::Clock;
use crate::paste::name;
use crate::words::times::{from_now, interval, label, times};
use crashloop_analysis::output::words;

/// A pod that is this much overdue is not coming.
const OVERDUE: Span = Span::from_secs(120);

type Key<'p> = (Option<&'p str>, &'p str);

pub(crate) fn answers(
    paste: &Contents,
    now: Option<Timestamp>,
    explainer: &Explainer,
) -> Vec<JobAnswer> {
    let mut attempts: BTreeMap<Key<'_>, Vec<Attempt>> = BTreeMap::new();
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
    attempts.values_mut().for_each(|all| all.sort_by_key(|one| std::cmp::Reverse(one.age.low)));

    let mut answers = Vec::new();
    for job in &paste.jobs {
        let own =
            job.name.as_deref().and_then(|name| attempts.remove(&(job.namespace.as_deref(), name)));
        let created = job.events.iter().filter(|event| event.kind == EventKind::PodCreated);
        let mut ages: Vec<_> = match own {
            Some(attempts) => attempts.iter().map(|attempt| attempt.age).collect(),
            None => created.filter_map(|event| event.last?.ago()).map(interval).collect(),
        };
        ages.sort_by_key(|age| std::cmp::Reverse(age.low));
        // Beside pods, a Job is listed for its limit. It is worth a word only if it is failing.
        if paste.pods.is_empty() || (job.failed > 0 && !is_complete(job)) {
            answers.push(answer(job, ages, explainer));
        }
    }
    for ((namespace, name), attempts) in attempts {
        let ages: Vec<_> = attempts.iter().map(|attempt| attempt.age).collect();
        let failed = attempts.iter().take_while(|attempt| attempt.has_failed).count();
        let is_failing =
            attempts.len() - failed <= 1 && !attempts.iter().any(|one| one.has_succeeded);
        if failed > 1 && is_failing && explainer.are_retries(&ages) {
            let mut job = JobDetail::default();
            (job.namespace, job.name) = (namespace.map(str::to_owned), Some(name.to_owned()));
            (job.failed, job.active) = (failed as u32, (attempts.len() - failed) as u32);
            answers.push(answer(&job, ages, explainer));
        }
    }
    answers
}

/// A pod that has never been restarted in place.
struct Attempt {
    age: Interval,
    has_failed: bool,
    has_succeeded: bool,
}

impl Attempt {
    fn of(pod: &Pod, now: Option<Timestamp>) -> Option<Self> {
        let (status, restarts, age) = match pod.rows.last() {
            Some(row) => (row.status.clone(), row.restarts, interval(row.age?)),
            None => {
                let clock = Some(Clock::of(pod, now)).filter(|clock| clock.known().is_some())?;
                (pod.status()?, pod.restarts()?, clock.since(pod.created?)?)
            }
        };
        let has_succeeded = status.exit() == Some(Exit::SUCCESS);
        let has_failed = status.activity() == Activity::Exited && !has_succeeded;
        (restarts == 0).then_some(Self { age, has_failed, has_succeeded })
    }
}

fn is_complete(job: &JobDetail) -> bool {
    job.active == 0 && job.succeeded >= job.completions.unwrap_or(1).max(1)
}

fn answer(job: &JobDetail, pod_ages: Vec<Interval>, explainer: &Explainer) -> JobAnswer {
    let mut spec = Job::default().with_parallelism(job.parallelism.unwrap_or(1));
    spec.backoff_limit = job.backoff_limit.unwrap_or(spec.backoff_limit);
    spec.completions = job.completions.map(|all| all.saturating_sub(job.succeeded));
    let (limit, limit_assumed) = (spec.backoff_limit, job.backoff_limit.is_none());
    let (oldest, newest) = (pod_ages.first().copied(), pod_ages.last().copied());
    let mut evidence = JobEvidence::new(spec, job.failed);
    (evidence.any_succeeded, evidence.is_active) = (job.succeeded > 0, job.active > 0);
    evidence.pod_ages = pod_ages;

    let has_failed = job.has_failed || job.events.iter().any(|e| e.kind == EventKind::JobFailed);
    let outlook = explainer.explain_job(&evidence);
    let is_overdue = |outlook: JobOutlook| {
        let due = outlook.run.zip(outlook.wait).map(|(run, wait)| run.high + wait.high + OVERDUE);
        job.active == 0 && newest.zip(due).is_some_and(|(age, due)| age.low > due)
    };
    let name = label(job.namespace.as_deref(), job.name.as_deref());
    let who = name.map_or("This Job".to_owned(), |name| format!("Job {name}"));
    let failures = words::counted(job.failed.into(), "failed pod");
    let ending = match outlook {
        _ if has_failed => Some(format!("{who} has given up, with {failures}.")),
        _ if is_complete(job) => Some(format!("{who} has completed, with {failures} on the way.")),
        _ if job.failed == 0 => Some(format!(
            "{who} has no failed pod. If its pod restarts in place (OnFailure), paste that pod's description."
        )),
        None if limit_assumed => Some(format!(
            "{who} has {failures}. With the default backoffLimit of {limit} it has given up; the paste does not show its own."
        )),
        None => Some(format!(
            "{who} has given up: {failures} are more than its backoffLimit of {limit}."
        )),
        Some(outlook) if is_overdue(outlook) => Some(format!(
            "{who} has {failures}, and the next is long overdue, so it has probably given up."
        )),
        Some(_) => None,
    };
    let mut outlook = outlook.filter(|_| ending.is_none());
    let mut sentences = Vec::from_iter(ending);
    if let Some(outlook) = &mut outlook {
        sentences.push(format!("{who} has {failures}, and will try again."));
        sentences.extend(forecast(outlook, job));
        sentences.push(match limit_assumed {
            true => format!("The paste does not show its backoffLimit, so the default limit of {limit} is assumed."),
            false => format!("Its backoffLimit is {limit}."),
        });
        if let Some(deadline) = job.active_deadline {
            sentences.push(format!(
                "Its deadline ends it {deadline} after its start, if that comes first."
            ));
            if let Some(age) = oldest {
                outlook.gives_up.low = outlook.gives_up.low.min(deadline - age.high);
                outlook.gives_up.high = outlook.gives_up.high.min(deadline - age.low);
            }
        }
    }
    let range = |pick: fn(JobOutlook) -> Option<Interval>| outlook.and_then(pick).map(Range::from);
    JobAnswer {
        name: job.name.clone(),
        namespace: job.namespace.clone(),
        failed: job.failed,
        backoff_limit: limit,
        limit_assumed,
        wait_seconds: range(|outlook| outlook.wait),
        next_pod_seconds: range(|outlook| outlook.next_pod),
        gives_up_seconds: range(|outlook| Some(outlook.gives_up)),
        run_seconds: range(|outlook| outlook.run),
        sentences,
    }
}

fn forecast(outlook: &JobOutlook, job: &JobDetail) -> Vec<String> {
    let wait = outlook.wait.map(|wait| {
        let after =
            if job.active > 0 { "if the running one fails" } else { "after the last failure" };
        let why =
            if wait.width() > Span::ZERO { " (a success makes the waits start again)" } else { "" };
        let next = outlook.next_pod.map(|next| format!(" That pod comes {}.", from_now(next)));
        format!(
            "The wait for its next pod is {} {after}{why}.{}",
            times(wait),
            next.unwrap_or_default()
        )
    });
    let runs = if outlook.run.is_some() { "" } else { ", plus the time that those pods run" };
    let pods = match outlook.failures_left {
        1 => "1 more pod fails".to_owned(),
        left => format!("{} more pods fail", words::number(left.into())),
    };
    let gives_up = format!("If {pods}, it gives up {}{runs}.", from_now(outlook.gives_up));
    wait.into_iter().chain([gives_up]).collect()
}
