//! A scenario as people describe it: in short texts and files, with defaults for the rest.

mod cluster;
mod command_line;
mod containers;
mod doubts;
mod fields;
mod flags;
mod given;
mod implied;
mod manifests;
mod scenario;
mod timing;
pub mod values;
mod workload;

use std::fmt;

use crashloop_kernel::Distribution;
use crashloop_kube::manifest::Manifest;

use crate::error::{Error, Result};
use crate::remarks::Remarks;
use crate::source::Source;
pub use cluster::Cluster;
pub use command_line::CommandLine;
use fields::Fields;
pub use flags::{FLAGS, Flag, Group, Value};
use given::Given;
use manifests::ManifestFiles;
use values::{Named, Parsed};
use workload::Topic;

/// A scenario as people describe it. Each setting has the name of the command's flag, and takes the
/// same text. What is not set comes from the manifest, or else has its default.
///
/// It displays as the command's flags.
///
/// ```
/// use crashloop_analysis::{Case, Settings};
///
/// let slow = Settings::new().with("liveness", "default")?.with("healthy-after", "45s")?;
/// assert_eq!(slow.to_string(), "--liveness default --healthy-after 45s");
///
/// let capped = slow.changed_by(&Settings::new().with("max-restart-period", "20m")?);
/// let error = Case::from_settings(&capped).unwrap_err();
/// assert_eq!(error.setting(), Some("max-restart-period"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Everything as it was given, in order. The other fields follow from it.
    given: Vec<Given>,
    manifests: Vec<ManifestFiles>,
    topic: Topic,
    fields: Fields,
}

impl Settings {
    /// Nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets `name` as the flag `--name text` does. A flag that takes no value takes empty text.
    ///
    /// # Errors
    /// If there is no such setting, or the text is not one of its values.
    pub fn with(mut self, name: &str, text: &str) -> Result<Self> {
        let flag =
            Flag::named(name).ok_or_else(|| Error::flag(name, "there is no such setting"))?;
        let given = Given::Text { flag, text: text.to_owned() };
        self.add(given).map_err(|problem| Error::flag(flag.name, problem))?;
        Ok(self)
    }

    /// Adds a file of manifests, as `-f` does.
    #[must_use]
    pub fn with_manifests(self, source: Source) -> Self {
        let name = source.name().to_owned();
        let files = vec![source];
        self.with_valid(Given::Manifests(ManifestFiles {
            name,
            files,
            is_folder: false,
            unreadable: Vec::new(),
        }))
    }

    /// Adds the files of a folder, as `-f` does. Those that hold no Kubernetes object are passed
    /// over, and those that could not be read get a warning.
    #[must_use]
    pub fn with_folder(self, name: &str, files: impl IntoIterator<Item = Result<Source>>) -> Self {
        let mut folder = ManifestFiles {
            name: name.to_owned(),
            files: Vec::new(),
            is_folder: true,
            unreadable: Vec::new(),
        };
        for file in files {
            match file {
                Ok(source) => folder.files.push(source),
                Err(error) => folder.unreadable.push(error.to_string()),
            }
        }
        self.with_valid(Given::Manifests(folder))
    }

    /// Sets the KubeletConfiguration, as `--kubelet-config` does.
    #[must_use]
    pub fn with_kubelet_config(self, source: Source) -> Self {
        self.with_valid(Given::KubeletConfig(source))
    }

    /// Adds a CSV file of measured run times, for the named container if the pod has several, as
    /// `--runs-from` does.
    #[must_use]
    pub fn with_measured_runs(self, container: Option<&str>, source: Source) -> Self {
        let name = container.map(str::to_owned);
        self.with_valid(Given::MeasuredRuns(Named { name, value: source }))
    }

    /// These settings with `changes` on top, as `--compare` makes them.
    #[must_use]
    pub fn changed_by(&self, changes: &Self) -> Self {
        let kept =
            self.given.iter().filter(|old| !changes.given.iter().any(|new| new.replaces(old)));
        kept.chain(&changes.given).cloned().fold(self.emptied(), Self::with_valid)
    }

    /// For a question about a rollout: the pods are healthy unless something says otherwise, and
    /// without a manifest they are a Deployment's.
    #[must_use]
    pub fn for_rollout(self) -> Self {
        Self { topic: Topic::Rollout, ..self }
    }

    /// For a question about a schedule: without a manifest, the pod is a CronJob's.
    #[must_use]
    pub fn for_cron(self) -> Self {
        Self { topic: Topic::Schedule, ..self }
    }

    fn emptied(&self) -> Self {
        Self { topic: self.topic, ..Self::new() }
    }

    /// The version and the kubelet's settings, for a question that needs no more.
    ///
    /// # Errors
    /// If the kubelet's configuration cannot be read, or a kubelet would not start with it.
    pub fn cluster(&self) -> Result<Cluster> {
        self.fields.cluster.resolve()
    }

    /// Whether the setting of this name was given.
    pub fn has(&self, name: &str) -> bool {
        self.given.iter().any(|given| given.name() == name)
    }

    /// Whether anything is said of a workload, and not only of the cluster.
    pub fn describes_a_workload(&self) -> bool {
        let mut flags = self.given.iter().filter_map(|given| Flag::named(given.name()));
        flags.any(|flag| flag.group != Group::Cluster)
    }

    /// The workload that the files and the name pick, as it was read. There is none without files.
    ///
    /// # Errors
    /// If it cannot be read, or it is not clear which one is meant.
    pub fn manifest(&self) -> Result<Option<Manifest>> {
        Ok(self.choose(&mut Remarks::default())?.map(|chosen| chosen.manifest))
    }

    /// All that was given, as the command's flags.
    pub fn flags(&self) -> CommandLine {
        self.given.iter().fold(CommandLine::default(), |line, given| given.written(line))
    }

    /// The `name` that was given.
    pub(crate) fn name(&self) -> Option<&str> {
        self.fields.name.as_deref()
    }

    /// Each `run` that was given.
    pub fn runs(&self) -> &[Named<Distribution>] {
        &self.fields.containers.run
    }

    /// For a file, which is read only later, and for text that has been parsed before.
    fn with_valid(mut self, given: Given) -> Self {
        let added = self.add(given);
        debug_assert_eq!(added, Ok(()));
        self
    }

    fn add(&mut self, given: Given) -> Parsed<()> {
        match &given {
            Given::Manifests(files) => self.manifests.push(files.clone()),
            Given::KubeletConfig(source) => {
                self.fields.cluster.kubelet_config = Some(source.clone())
            }
            Given::MeasuredRuns(runs) => self.fields.containers.runs_from.push(runs.clone()),
            Given::Text { flag, text } => (flag.set)(&mut self.fields, text)?,
        }
        self.given.push(given);
        Ok(())
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.flags().fmt(f)
    }
}
