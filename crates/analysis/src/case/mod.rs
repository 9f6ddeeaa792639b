//! One validated scenario, with what the user calls it and should know about it.

mod assumed;
mod legend;
mod never;
mod readings;
mod surprises;

use crashloop_kernel::{Scenario, Setup};
use crashloop_kube::manifest::Manifest;

use crate::error::{Error, Result};
use crate::remarks::Remarks;
use crate::settings::Settings;
pub use assumed::waits;
pub use legend::Legend;

/// A scenario, with what the user calls it and should know about it. Most questions take one.
///
/// ```
/// use crashloop_kernel::{Container, Setup};
/// use crashloop_analysis::{Case, Settings};
///
/// let typed = Case::new(Setup::new(vec![Container::new("app").with_run("5s".parse()?)]))?;
/// let from_text = Case::from_settings(&Settings::new().with("run", "5s")?)?;
/// assert_eq!(typed.assumed(), from_text.assumed());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Case {
    /// What a comparison calls it.
    pub label: String,
    /// What is simulated.
    pub scenario: Scenario,
    /// The workload's name.
    pub name: String,
    /// The workload's namespace.
    pub namespace: String,
    /// The manifest that it came from, as it was read.
    pub manifest: Option<Manifest>,
    /// What an answer takes for granted, as a sentence without its full stop.
    pub assumed: String,
    /// What came up while reading it.
    pub remarks: Remarks,
    alternatives: Vec<Alternative>,
}

/// A less likely way to read the same input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Alternative {
    /// What holds in it, as a clause: `web ignores SIGTERM`.
    pub condition: String,
    /// What the likelier reading takes for granted instead.
    pub instead_of: String,
    /// The flags that choose it.
    pub flags: String,
    /// The case, read in that way.
    pub case: Case,
}

impl Case {
    const BASE: &str = "base";

    /// The case of a typed setup, which is taken just as it is.
    ///
    /// # Errors
    /// If Kubernetes would refuse the setup.
    pub fn new(setup: Setup) -> Result<Self> {
        let scenario = setup.validate().map_err(|error| Error::Usage(error.to_string()))?;
        Ok(Self::of(scenario, None, Remarks::default()))
    }

    /// The case that the command would make of these flags and files.
    ///
    /// # Errors
    /// If a file cannot be read, the settings contradict each other or say too little, or
    /// Kubernetes would refuse the result. [`Error::setting`] names the setting at fault.
    pub fn from_settings(settings: &Settings) -> Result<Self> {
        let mut remarks = Remarks::default();
        let chosen = settings.choose(&mut remarks)?;
        let (scenario, doubts) = settings.scenario(chosen.as_ref(), &mut remarks)?;
        let manifest = chosen.map(|chosen| chosen.manifest);
        let name = settings.name().filter(|name| manifest.is_none() && !name.is_empty());
        let case = Self::of(scenario, manifest, remarks);
        Self { name: name.map_or(case.name, str::to_owned), ..case }.with_doubts(doubts)
    }

    fn of(scenario: Scenario, manifest: Option<Manifest>, remarks: Remarks) -> Self {
        let name =
            manifest.as_ref().map(|manifest| &*manifest.name).filter(|name| !name.is_empty());
        let namespace = manifest.as_ref().and_then(|manifest| manifest.namespace.as_deref());
        Self {
            label: Self::BASE.to_owned(),
            name: name.unwrap_or("app").to_owned(),
            namespace: namespace.unwrap_or("default").to_owned(),
            assumed: assumed::sentence(&assumed::clauses(&scenario)),
            scenario,
            manifest,
            remarks,
            alternatives: Vec::new(),
        }
    }

    /// The same case with another scenario, and with no other reading.
    #[must_use]
    pub fn with_scenario(self, scenario: Scenario) -> Self {
        let assumed = assumed::sentence(&assumed::clauses(&scenario));
        Self { scenario, assumed, alternatives: Vec::new(), ..self }
    }

    /// Sets what a comparison calls it, which is `base` at first.
    #[must_use]
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// What a comparison calls it.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// What is simulated.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// What an answer takes for granted, as a sentence without its full stop.
    pub fn assumed(&self) -> &str {
        &self.assumed
    }

    /// What a chart of the first of these cases says under its title.
    pub fn subtitle(cases: &[Self]) -> String {
        let lead = if cases.len() > 1 { "Base: " } else { "" };
        cases.first().map(|base| format!("{lead}{}.", base.assumed)).unwrap_or_default()
    }
}
