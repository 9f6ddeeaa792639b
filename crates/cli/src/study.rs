//! A scenario, those compared with it, and the sample that answers for them all.

use clap::Args;
use crashloop_analysis::Sampling;
use crashloop_kernel::Scenario;

use crate::case::Case;
use crate::error::{Error, Result};
use crate::flags::{SampleFlags, ScenarioFlags};
use crate::output::{self, Answer, Format};

#[derive(Args, Clone, Debug)]
#[command(after_help = crate::flags::FORMS)]
pub(crate) struct StudyFlags {
    /// The same scenario with these flags changed, side by side; repeatable
    #[arg(long, value_name = "'FLAGS'", allow_hyphen_values = true)]
    pub compare: Vec<String>,
    #[command(flatten)]
    pub scenario: ScenarioFlags,
    #[command(flatten)]
    pub sample: SampleFlags,
}

pub(crate) struct Study {
    /// The base first.
    pub cases: Vec<Case>,
    pub sampling: Sampling,
}

impl StudyFlags {
    pub(crate) fn load(&self) -> Result<Study> {
        let mut cases = vec![Case::load("base", &self.scenario)?];
        for text in &self.compare {
            let case =
                self.scenario.changed_by(text).and_then(|flags| Case::load(text.trim(), &flags));
            cases.push(case.map_err(|error| Error::input(format!("--compare '{text}'"), error))?);
        }
        Ok(Study { cases, sampling: self.sample.start()? })
    }
}

impl Study {
    /// Answers for every case, and only then prints, so that an error leaves no partial output.
    pub(crate) fn print(
        &self,
        format: Format,
        answer: impl FnMut(&Case) -> Result<Answer>,
    ) -> Result<()> {
        let answers = self.cases.iter().map(answer).collect::<Result<_>>()?;
        output::print_answers(&self.cases, answers, format)
    }

    pub(crate) fn labelled(&self) -> Vec<(&str, &Scenario)> {
        self.cases.iter().map(|case| (case.label.as_str(), &case.scenario)).collect()
    }

    /// What a chart's subtitle says.
    pub(crate) fn subtitle(&self) -> String {
        let lead = if self.cases.len() > 1 { "Base: " } else { "" };
        self.cases.first().map(|base| format!("{lead}{}.", base.assumed)).unwrap_or_default()
    }
}

impl SampleFlags {
    /// Starts the threads, and returns a sampling that shows its progress on a terminal.
    pub(crate) fn start(&self) -> Result<Sampling> {
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
            pool.build_global().map_err(|error| Error::input("--threads", error))?;
        }
        let mut sampling = Sampling::default();
        (sampling.trials, sampling.seed, sampling.percentile) =
            (self.trials, self.seed, self.percentile);
        output::show_progress(&mut sampling);
        Ok(sampling)
    }
}
