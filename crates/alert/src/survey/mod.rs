//! What would page me, and what would I miss? Each rule is tried on a fixed set of failures.

pub(crate) mod failures;

use crashloop_analysis::{Error, Progress, Result, Sampling};
use crashloop_kernel::Span;
use failures::{FAILURES, Failure, Site};

use crate::diagnose::{Candidate, Purpose, Replay, Suggestion, first_reliable};
use crate::finding::{Finding, findings};
use crate::metrics::{Controller, Subject};
use crate::monitoring::{Monitoring, span};
use crate::promql::Kind;
use crate::rules::Rule;
use crate::simulate::{
    Checked, Conduct, Plan, Readings, SEVERAL, Verdict, conduct, controllers, firings, plans,
};

const DEFAULT_TRIALS: u64 = 200;
/// A watch of days, or another reading, gets this many trials.
const FEW_TRIALS: u32 = 10;
/// The longer watch ends after this many if the rule is still silent.
const GLANCE: u32 = 3;
/// A rule that fires for nothing is watched again, for this long beyond the times that it names.
const PATIENCE: Span = Span::from_secs(24 * 3600);
const LONGEST_WAIT: Span = Span::from_secs(32 * 24 * 3600);
/// No more rules than this are tried for a change that catches one failure.
const MOST_CHANGED: usize = 5;

/// One rule on one failure.
#[derive(Clone, Debug)]
pub(crate) struct Attempt {
    pub failure: &'static Failure,
    pub controller: Controller,
    pub conduct: Conduct,
    /// Whether it took a longer watch or more pods than the others got.
    pub is_stretched: bool,
    /// What must hold for it to fire, which is not known to.
    pub only_if: Option<String>,
}

impl Attempt {
    /// Whether the rule fires in some trial, and does so because of the failure.
    pub(crate) fn notices(&self) -> bool {
        self.conduct.firing.probability > 0.0 && !self.conduct.caveats.fires_when_healthy()
    }

    /// Whether it does so in nearly all.
    pub(crate) fn catches(&self) -> bool {
        self.notices() && self.conduct.firing.verdict != Verdict::Sometimes
    }

    pub(crate) fn is_on_usual_kind(&self) -> bool {
        self.failure.controllers.first() == Some(&self.controller)
    }
}

/// One rule on all the failures.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleSurvey {
    pub attempts: Vec<Attempt>,
    /// If it fires for none, the first that it is meant for, and what it does there.
    pub miss: Option<(&'static Failure, Finding)>,
}

impl RuleSurvey {
    pub(crate) fn is_silent(&self) -> bool {
        self.attempts.iter().all(|attempt| attempt.conduct.firing.probability == 0.0)
    }

    /// The failure on which it does best, or else the one that it is meant for.
    pub(crate) fn own_attempt(&self) -> Option<&Attempt> {
        use Verdict::{Fires, Flaps, Lapses, Silent, Sometimes};
        self.attempts.iter().min_by_key(|attempt| {
            let mut ranks = [Fires, Lapses, Flaps, Sometimes, Silent].into_iter();
            let is_meant = self.miss.as_ref().is_some_and(|(own, _)| *own == attempt.failure);
            let rank = ranks.position(|verdict| verdict == attempt.conduct.firing.verdict);
            (!attempt.notices(), rank, !is_meant)
        })
    }
}

/// All the rules on one failure.
#[derive(Clone, Debug)]
pub(crate) struct Coverage {
    pub failure: &'static Failure,
    /// The rules that notice it, by their numbers, the one to count on first.
    pub rules: Vec<(usize, Attempt)>,
    pub is_caught: bool,
    pub suggestion: Option<Suggestion>,
}

pub(crate) struct Surveyor<'a> {
    site: &'a Site,
    monitoring: &'a Monitoring,
    sampling: Sampling,
    /// It advances once for each failure, and not for each trial.
    progress: Progress<'a>,
}

impl<'a> Surveyor<'a> {
    pub(crate) fn new(site: &'a Site, monitoring: &'a Monitoring, sampling: &'a Sampling) -> Self {
        let progress = sampling.progress(FAILURES.len() as u64);
        let mut sampling = sampling.by_default_at_most(DEFAULT_TRIALS);
        sampling.on_progress(|_, _| {});
        Self { site, monitoring, sampling, progress }
    }

    /// Tries each rule on the common failures. One that fires for none is tried on the rarer ones,
    /// and then for longer.
    pub(crate) fn try_rules(&self, rules: &[&Rule]) -> Result<Vec<Checked<RuleSurvey>>> {
        let possible: Vec<_> = rules.iter().map(|rule| controllers(rule).possible).collect();
        let mut surveys: Vec<Checked<RuleSurvey>> = vec![Ok(RuleSurvey::default()); rules.len()];
        for failure in &FAILURES {
            for &controller in failure.controllers {
                let is_due = |&index: &usize| {
                    controller_for(failure, &possible[index]) == Some(controller)
                        && surveys[index]
                            .as_ref()
                            .is_ok_and(|one| failure.is_common() || one.is_silent())
                };
                let due: Vec<_> = (0..rules.len()).filter(is_due).collect();
                let own: Vec<_> = due.iter().map(|&index| rules[index]).collect();
                let subject = failure.subject(controller, self.site)?;
                let attempts =
                    attempts(failure, controller, subject, &own, self.monitoring, &self.sampling)?;
                for (index, attempt) in due.into_iter().zip(attempts) {
                    match attempt {
                        Ok(attempt) => surveys[index]
                            .iter_mut()
                            .for_each(|one| one.attempts.push(attempt.clone())),
                        Err(reason) => surveys[index] = Err(reason),
                    }
                }
            }
            self.progress.advance(1);
        }
        for (rule, survey) in rules.iter().zip(&mut surveys) {
            if let Some(survey) = survey.as_mut().ok().filter(|survey| survey.is_silent()) {
                self.look_closer(rule, survey)?;
            }
        }
        Ok(surveys)
    }

    /// Gives a silent rule more time, and then more pods, on each failure that it is meant for. If it
    /// is still silent, finds out why.
    fn look_closer(&self, rule: &Rule, survey: &mut RuleSurvey) -> Result<()> {
        let mut first_meant = None;
        for attempt in &mut survey.attempts {
            let subject = attempt.failure.subject(attempt.controller, self.site)?;
            let Ok(plan) = Plan::new(rule, &subject, self.monitoring) else { continue };
            if Purpose::of(&Replay::new(&plan, self.sampling.timing(0))).is_some() {
                continue;
            }
            let until = (PATIENCE + times_named(&plan)).min(LONGEST_WAIT);
            let longer = Monitoring { until, ..*self.monitoring };
            let mut again = None;
            if until > self.monitoring.until && longer.validate().is_ok() {
                again = self.stretched(attempt, subject.clone(), rule, &longer)?;
            }
            if again.is_none() && plan.sight.has_all_pods && subject.scenario.workload.has_rollout()
            {
                let only_if = Some(format!("the workload has more pods, such as {SEVERAL}"));
                let more = self.stretched(
                    attempt,
                    subject.with_replicas(SEVERAL)?,
                    rule,
                    self.monitoring,
                )?;
                again = more.map(|more| Attempt { only_if, ..more });
            }
            first_meant.get_or_insert((attempt.failure, subject));
            again.into_iter().for_each(|again| *attempt = again);
        }
        if let Some((failure, subject)) = first_meant.filter(|_| survey.is_silent()) {
            survey.miss = self.finding(subject, rule, false)?.map(|finding| (failure, finding));
        }
        Ok(())
    }

    /// The attempt once more, if the rule fires this time. It may also be too much work to check.
    fn stretched(
        &self,
        &Attempt { failure, controller, .. }: &Attempt,
        subject: Subject,
        rule: &Rule,
        monitoring: &Monitoring,
    ) -> Result<Option<Attempt>> {
        let glance =
            firings(&[Plan::new(rule, &subject, monitoring)], &self.sampling.first(GLANCE))?;
        if !glance.iter().flatten().any(|firing| firing.probability > 0.0) {
            return Ok(None);
        }
        let again = attempts(
            failure,
            controller,
            subject,
            &[rule],
            monitoring,
            &self.sampling.first(FEW_TRIALS),
        )?;
        Ok(again.into_iter().flatten().next().map(|again| Attempt { is_stretched: true, ..again }))
    }

    fn finding(
        &self,
        subject: Subject,
        rule: &Rule,
        wants_advice: bool,
    ) -> Result<Option<Finding>> {
        let readings = Readings::certain(subject);
        let found = findings(&readings, &[rule], self.monitoring, &self.sampling, wants_advice)?;
        Ok(found.into_iter().flatten().next())
    }

    /// What the rules make of each common failure, with advice for each that they miss.
    pub(crate) fn coverage(
        &self,
        rules: &[Rule],
        surveys: &[Checked<RuleSurvey>],
    ) -> Result<Vec<Coverage>> {
        let common = FAILURES.iter().filter(|failure| failure.is_common());
        common.map(|failure| self.coverage_of(failure, rules, surveys)).collect()
    }

    fn coverage_of(
        &self,
        failure: &'static Failure,
        rules: &[Rule],
        surveys: &[Checked<RuleSurvey>],
    ) -> Result<Coverage> {
        let checked =
            || surveys.iter().enumerate().filter_map(|(n, one)| Some((n, one.as_ref().ok()?)));
        let noticing = checked().filter_map(|(index, survey)| {
            let attempt = survey.attempts.iter().find(|attempt| attempt.failure == failure)?;
            attempt.notices().then(|| (index, attempt.clone()))
        });
        let mut noticing: Vec<_> = noticing.collect();
        noticing.sort_by_key(|(_, attempt)| {
            let first =
                attempt.conduct.firing.first_seconds.map(|first| Span::from_secs_f64(first.p50));
            let doubts =
                (attempt.is_stretched, !attempt.is_on_usual_kind(), attempt.only_if.is_some());
            (!attempt.catches(), doubts, first)
        });
        let is_caught = noticing.first().is_some_and(|(_, first)| {
            first.catches() && first.is_on_usual_kind() && !first.is_stretched
        });
        let meant =
            checked().filter(|(_, one)| one.miss.as_ref().is_some_and(|miss| miss.0 == failure));
        let suggestion = match is_caught {
            true => None,
            false => self.advise(failure, meant.map(|(index, _)| &rules[index]))?,
        };
        Ok(Coverage { failure, rules: noticing, is_caught, suggestion })
    }

    /// A change to one of the rules that are `meant` for the failure, or else a new rule.
    fn advise<'r>(
        &self,
        failure: &Failure,
        meant: impl Iterator<Item = &'r Rule>,
    ) -> Result<Option<Suggestion>> {
        let subject = failure.subject(failure.controllers[0], self.site)?;
        for rule in meant.take(MOST_CHANGED) {
            let suggestion =
                self.finding(subject.clone(), rule, true)?.and_then(|one| one.suggestion);
            if let Some(change) = suggestion.filter(|change| change.rule.name == rule.name) {
                return Ok(Some(change));
            }
        }
        let Some((name, expr, minutes)) = failure.remedy else { return Ok(None) };
        let mut rule = Rule::new(name, expr).map_err(|error| Error::Usage(error.to_string()))?;
        rule.hold = Span::from_secs(60 * minutes);
        let remedy = vec![Candidate { rule, change: "add a rule".to_owned() }];
        Ok(first_reliable(vec![remedy], &subject, self.monitoring, &self.sampling)?.pop().flatten())
    }
}

fn attempts(
    failure: &'static Failure,
    controller: Controller,
    subject: Subject,
    rules: &[&Rule],
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Vec<Checked<Attempt>>> {
    let readings = Readings::around(subject)?;
    let conducts = conduct(&readings.likeliest, rules, monitoring, sampling)?;
    let plans = plans(rules, &readings.likeliest, monitoring);
    let firing = plans.iter().zip(&conducts).map(|(plan, own)| {
        plan.as_ref().ok().zip(own.as_ref().ok().filter(|own| own.firing.probability > 0.5))
    });
    let few = sampling.first(FEW_TRIALS);
    let others =
        readings.alternatives(&firing.collect::<Vec<_>>(), &few, |subject, rules, few| {
            conduct(subject, rules, monitoring, few)
        })?;
    let attempts = conducts.into_iter().zip(others).map(|(conduct, others)| {
        let only_if = others.into_iter().find_map(|other| other.only_if);
        Ok(Attempt { failure, controller, conduct: conduct?, is_stretched: false, only_if })
    });
    Ok(attempts.collect())
}

/// The kind of workload on which a rule meets this failure, if any.
fn controller_for(failure: &Failure, possible: &[Controller]) -> Option<Controller> {
    failure.controllers.iter().copied().find(|controller| possible.contains(controller))
}

/// How long a rule may wait on purpose: its `for`, its windows, and any age that it compares.
fn times_named(plan: &Plan) -> Span {
    let ages = plan.node.walk().filter_map(|node| match node.kind {
        Kind::WithNumber { number, ref vector, .. } if vector.reads_clock() => Some(number.abs()),
        _ => None,
    });
    let age = Span::from_secs_f64(ages.fold(0.0, f64::max).min(LONGEST_WAIT.as_secs_f64()));
    plan.rule.hold + span(plan.node.reach()) + age
}
