//! What is asked, and the way from there to each answer.

use std::collections::HashMap;

use crashloop_analysis::{
    Case, Chart, Cluster, Comparison, Error, Question, Remarks, Report, Result, Sampling,
};

use crate::answer::AlertAnswer;
use crate::chart;
use crate::diagnose::Purpose;
use crate::expect::Expectation;
use crate::finding::{Finding, findings};
use crate::metrics::Exporter;
use crate::monitoring::Monitoring;
use crate::promtool::{Export, UnitTest};
use crate::rules::{Rule, Rules};
use crate::simulate::{Checked, Readings, by_workload};
use crate::survey::failures::Site;
use crate::survey::{RuleSurvey, Surveyor};
use crate::sweep::{SweepRange, sweeps};
use crate::words::remarks::watching;
use crate::words::survey::SurveyAnswer;
use crate::words::{self, Asked};

/// A glance at what a rule does for another failure than the one at hand takes this many trials.
const GLANCE: u32 = 20;

/// What do these rules do about a failure? The [crate's documentation](crate) has an example.
#[derive(Clone, Debug)]
pub struct Alert {
    rules: Rules,
    monitoring: Monitoring,
    exporter: Exporter,
    expectation: Option<Expectation>,
    sweep: Option<SweepRange>,
    is_rollout: bool,
}

impl Question for Alert {
    type Input = Case;
    type Answer = AlertAnswer;

    fn ask(&self, case: &Case, sampling: &Sampling) -> Result<Report<AlertAnswer>> {
        self.answer(case, sampling, false)
    }

    fn compare(&self, cases: &[Case], sampling: &Sampling) -> Result<Comparison<AlertAnswer>> {
        cases.iter().map(|case| self.answer(case, sampling, cases.len() > 1)).collect()
    }
}

impl Alert {
    /// Checks these rules under the default [`Monitoring`].
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            monitoring: Monitoring::default(),
            exporter: Exporter::default(),
            expectation: None,
            sweep: None,
            is_rollout: false,
        }
    }

    /// Sets how the workload is watched.
    #[must_use]
    pub fn with_monitoring(self, monitoring: Monitoring) -> Self {
        Self { monitoring, ..self }
    }

    /// Sets what is known of kube-state-metrics and its scrape.
    #[must_use]
    pub fn with_exporter(self, exporter: Exporter) -> Self {
        Self { exporter, ..self }
    }

    /// Sets what every rule must do.
    #[must_use]
    pub fn with_expectation(self, expectation: impl Into<Option<Expectation>>) -> Self {
        Self { expectation: expectation.into(), ..self }
    }

    /// Tries many run times in place of one. The case must come of [`SweepRange::settings`].
    #[must_use]
    pub fn with_sweep(self, sweep: impl Into<Option<SweepRange>>) -> Self {
        Self { sweep: sweep.into(), ..self }
    }

    /// Sets whether the failure comes with a rolling update, so that old pods stay up.
    #[must_use]
    pub fn with_rollout(self, is_rollout: bool) -> Self {
        Self { is_rollout, ..self }
    }

    /// Adds remarks to every answer.
    #[must_use]
    pub fn with_remarks(mut self, remarks: &Remarks) -> Self {
        self.rules.remarks.append(remarks);
        self
    }

    /// Tries the rules on a fixed set of common failures, and says which would be caught.
    ///
    /// # Errors
    /// If an interval does not suit the time watched, or the trials would be too large.
    pub fn survey(&self, cluster: &Cluster, sampling: &Sampling) -> Result<Report<SurveyAnswer>> {
        self.monitoring.validate()?;
        let site = Site {
            version: cluster.version(),
            kubelet: cluster.kubelet(),
            exporter: self.exporter.clone(),
        };
        let rules = self.rules.all();
        let surveyor = Surveyor::new(&site, &self.monitoring, sampling);
        let surveys = surveyor.try_rules(&Vec::from_iter(rules))?;
        let coverage = surveyor.coverage(rules, &surveys)?;
        let report =
            words::survey::report(rules, &surveys, &coverage, (&site, &self.monitoring), sampling);
        Ok(report.with_remarks(&cluster.remarks).with_remarks(&self.rules.remarks))
    }

    fn answer(
        &self,
        case: &Case,
        sampling: &Sampling,
        is_compared: bool,
    ) -> Result<Report<AlertAnswer>> {
        let Self { monitoring, expectation, .. } = self;
        monitoring.validate()?;
        expectation.map_or(Ok(()), |expectation| expectation.fits(monitoring))?;
        let asked = Asked {
            case,
            rules: self.rules.all(),
            monitoring,
            expectation: *expectation,
            sampling,
        };
        let report = match &self.sweep {
            Some(range) => {
                let container = range.container(case)?;
                let sweeps = self.by_workload(case, |readings, rules| {
                    sweeps(readings, container, range, rules, monitoring, sampling)
                })?;
                words::sweep::report(&asked, sweeps)
            }
            None => {
                let wants_advice = !expectation.is_some_and(Expectation::wants_silence);
                let findings = self.by_workload(case, |readings, rules| {
                    findings(readings, rules, monitoring, sampling, wants_advice)
                })?;
                let elsewhere = self.on_their_own_failures(case, &findings, sampling)?;
                words::findings::report(&asked, findings, &elsewhere, is_compared)
            }
        };
        let met = report.answer().expectation.as_ref().and_then(|outcome| outcome.sentence.clone());
        let assumed = self.assumed(report.assumed().unwrap_or_default());
        Ok(report.with_sentences(met).with_assumed(assumed).with_remarks(&self.rules.remarks))
    }

    fn by_workload<T>(
        &self,
        case: &Case,
        find: impl FnMut(&Readings, &[&Rule]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        by_workload(case, &self.exporter, self.is_rollout, self.rules.all(), find)
    }

    /// What the rules that are meant for another failure do there, by their numbers.
    fn on_their_own_failures(
        &self,
        case: &Case,
        findings: &[Checked<Finding>],
        sampling: &Sampling,
    ) -> Result<HashMap<usize, RuleSurvey>> {
        let is_for_another = |&index: &usize| {
            findings[index].as_ref().is_ok_and(|one| one.meant_for == Some(Purpose::OtherFailure))
        };
        let indices: Vec<_> = (0..findings.len()).filter(is_for_another).collect();
        if indices.is_empty() {
            return Ok(HashMap::new());
        }
        let site = Site {
            version: case.scenario().version,
            kubelet: case.scenario().kubelet.clone(),
            exporter: self.exporter.clone(),
        };
        let rules: Vec<_> = indices.iter().map(|&index| &self.rules.all()[index]).collect();
        let surveys =
            Surveyor::new(&site, &self.monitoring, &sampling.first(GLANCE)).try_rules(&rules)?;
        Ok(indices.into_iter().zip(surveys).filter_map(|(n, one)| Some((n, one.ok()?))).collect())
    }

    fn assumed(&self, of_workload: &str) -> String {
        let rollout =
            if self.is_rollout { "; the failure comes with a rolling update" } else { "" };
        format!("{of_workload}{rollout}; {}", watching(self.rules.all(), &self.monitoring))
    }

    /// Draws the sweep of the first case, or else one of its pods above the rules' alerts.
    ///
    /// # Errors
    /// If there is no case, or there are too many runs to draw.
    pub fn chart(
        &self,
        cases: &[Case],
        answers: &Comparison<AlertAnswer>,
        sampling: &Sampling,
    ) -> Result<Chart> {
        let no_case = || Error::Usage("there is no scenario to draw".into());
        let (base, report) = cases.first().zip(answers.reports().first()).ok_or_else(no_case)?;
        let mut chart = match &self.sweep {
            Some(range) => {
                chart::of_sweep(range.runs(), self.rules.all(), report.answer().sweeps())
            }
            None => {
                let timing = sampling.timing(0);
                let lanes = self.by_workload(base, |readings, rules| {
                    let lane =
                        |rule| chart::Lane::of(rule, &readings.likeliest, &self.monitoring, timing);
                    Ok(rules.iter().copied().map(lane).collect())
                })?;
                let lanes = lanes.into_iter().flatten().collect();
                chart::of_trial(base.scenario(), lanes, self.monitoring.until, sampling)?
            }
        };
        let lead = if cases.len() > 1 { "Base: " } else { "" };
        chart.subtitle = format!("{lead}{}.", report.assumed().unwrap_or_default());
        Ok(chart)
    }

    /// One trial as a test for `promtool test rules`, and what to say about it.
    ///
    /// # Errors
    /// If no rule can be checked, or the trial is too large.
    pub fn unit_test(&self, case: &Case, export: &Export) -> Result<(UnitTest, Remarks)> {
        self.monitoring.validate()?;
        let rules = self.rules.all();
        let subject = Readings::of(case, &self.exporter, self.is_rollout, None)?.likeliest;
        let test = export.write(&subject, rules, &self.monitoring)?;
        if test.checked == 0 {
            let problem = "no rule can be checked on this one workload; give its manifest with -f, \
                           or leave the flag out to see why";
            return Err(Error::flag("emit-promtool", problem));
        }
        let mut remarks = Remarks::default();
        let interval = test.interval;
        if rules.iter().any(|rule| rule.interval.is_some_and(|own| own != interval)) {
            remarks.note(format!(
                "promtool has one interval for all groups, so its test uses {interval}."
            ));
        }
        Ok((test, remarks))
    }
}
