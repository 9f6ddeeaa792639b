//! A scenario, those compared with it, and the sample that answers for them all.

use clap::Args;
use crashloop_report::{Case, Question, Sampling, Settings};

use crate::error::{Error, Result};
use crate::flags::{SampleFlags, ScenarioFlags};
use crate::output::{self, Format};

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
        self.load_from(&self.scenario.settings()?)
    }

    /// Like [`Self::load`], with `base` in place of the scenario's flags.
    pub(crate) fn load_from(&self, base: &Settings) -> Result<Study> {
        let mut cases = vec![Case::from_settings(base)?];
        for text in &self.compare {
            let compared = || -> Result<Case> {
                let changes = ScenarioFlags::of_comparison(text)?.settings()?;
                Ok(Case::from_settings(&base.changed_by(&changes))?.with_label(text.trim()))
            };
            cases.push(
                compared().map_err(|error| Error::input(format!("--compare '{text}'"), error))?,
            );
        }
        Ok(Study { cases, sampling: self.sample.start()? })
    }
}

impl Study {
    /// Answers for every case, and only then prints, so that an error leaves no partial output.
    pub(crate) fn print(
        &self,
        question: &impl Question<Input = Case>,
        format: Format,
    ) -> Result<()> {
        output::print_report(question.compare(&self.cases, &self.sampling)?, format)
    }
}

impl SampleFlags {
    /// Starts the threads, and returns a sampling that shows its progress on a terminal.
    pub(crate) fn start(&self) -> Result<Sampling> {
        // Zero threads means one for each core.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        // This thread works too, which saves starting one and reuses the memory that reading freed.
        pool.use_current_thread().build_global().map_err(|error| Error::flag("threads", error))?;
        let mut sampling = Sampling::default()
            .with_trials(self.trials)
            .with_seed(self.seed)
            .with_percentile(self.percentile);
        output::show_progress(&mut sampling);
        Ok(sampling)
    }
}
