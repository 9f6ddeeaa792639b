//! The answer, and the chart and the unit test that can go with it.

use crashloop_analysis::{
    Case, Chart, Comparison, Error, Question, Remarks, Report, Result, Sampling,
};

use crate::note::AlertNote;
use crate::question::Alert;
use crate::simulate::{self as alert, Export, UnitTest};
use crate::watched::Watched;
use crate::words::json::AlertAnswer;
use crate::words::{findings, sweep};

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
    fn answer(
        &self,
        case: &Case,
        sampling: &Sampling,
        is_compared: bool,
    ) -> Result<Report<AlertAnswer>> {
        self.expectation.map_or(Ok(()), |expectation| expectation.fits(&self.monitoring))?;
        let report = match &self.sweep {
            Some(range) => sweep::report(self, case, range, sampling)?,
            None => findings::report(self, case, sampling, is_compared)?,
        };
        let met = report.answer().expectation.as_ref().and_then(|outcome| outcome.sentence.clone());
        Ok(report
            .with_sentences(met)
            .with_assumed(self.assumed(case))
            .with_remarks(&self.rules.remarks))
    }

    fn assumed(&self, case: &Case) -> String {
        format!("{}; {}", case.assumed(), self.watching())
    }

    /// Draws the sweep of the first case, or else one of its pods above each rule's alerts.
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
        let (rules, timing) = (self.rules.all(), sampling.timing(0));
        let mut chart = match report.answer().sweep() {
            Some(sweep) => alert::sweep_chart(sweep, rules),
            None => {
                let (watched, monitoring) = (Watched::of(base, self.replicas)?, &self.monitoring);
                let mut chart = watched.subject().run_chart(rules, monitoring, timing)?;
                chart.mark_moments(&[&watched.scenario], monitoring.until, sampling);
                chart
            }
        };
        let lead = if cases.len() > 1 { "Base: " } else { "" };
        chart.subtitle = format!("{lead}{}.", self.assumed(base));
        Ok(chart)
    }

    /// One trial as a test for `promtool test rules`, and what to say about it. The test is to be
    /// saved at `path`, and its rules beside it as `rule_file`.
    ///
    /// # Errors
    /// If no rule can be checked, or the trial is too large.
    pub fn unit_test(
        &self,
        case: &Case,
        sampling: &Sampling,
        path: &str,
        rule_file: &str,
    ) -> Result<(UnitTest, Remarks)> {
        let (rules, export) = (self.rules.all(), Export::new(rule_file, sampling.timing(0)));
        let test = export.write_for(
            Watched::of(case, self.replicas)?.subject(),
            rules,
            &self.monitoring,
        )?;
        if test.checked == 0 {
            let problem = "no rule can be checked; leave the flag out to see why";
            return Err(Error::input("--emit-promtool", problem));
        }
        let (mut remarks, interval) = (Remarks::default(), test.interval);
        if rules.iter().any(|rule| rule.interval.is_some_and(|own| own != interval)) {
            remarks.note(AlertNote::OneInterval { interval });
        }
        let prometheus = self.monitoring.prometheus;
        remarks.note(AlertNote::RunPromtool { path: path.to_owned(), prometheus });
        Ok((test, remarks))
    }
}
