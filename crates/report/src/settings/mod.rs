//! A scenario as people describe it: in short texts and files, with defaults for the rest.

mod cluster;
mod containers;
mod implied;
mod manifests;
mod pod;
mod timing;
pub(crate) mod values;

use std::fmt;

use crashloop_kernel::{RestartPolicy, Scenario, ScenarioError, Setup};

use crate::error::{Error, Result};
use crate::remarks::Remarks;
use crate::source::Source;
pub use cluster::Cluster;
use cluster::ClusterSettings;
use containers::ContainerSettings;
pub(crate) use manifests::Chosen;
use manifests::ManifestFiles;
use pod::PodSettings;
use timing::TimingSettings;
pub use values::positive_time;
use values::{Named, Parsed};

/// A scenario as people describe it. Each setting has the name of the command's flag, and takes the
/// same text. What is not set comes from the manifest, or else has its default.
///
/// It displays as the command's flags.
///
/// ```
/// use crashloop_report::{Case, Settings};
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
    pub(crate) pod: PodSettings,
    pub(crate) containers: ContainerSettings,
    cluster: ClusterSettings,
    timing: TimingSettings,
}

#[derive(Clone, Debug)]
enum Given {
    Text { name: String, text: String },
    Manifests(ManifestFiles),
    KubeletConfig(Source),
    MeasuredRuns(Named<Source>),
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
        let given = Given::Text { name: name.to_owned(), text: text.to_owned() };
        self.add(given).map_err(|problem| Error::input(format!("--{name}"), problem))?;
        Ok(self)
    }

    /// Adds a file of manifests, as `-f` does.
    #[must_use]
    pub fn with_manifests(self, source: Source) -> Self {
        let (name, files) = (source.name().to_owned(), vec![source]);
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
        kept.chain(&changes.given).cloned().fold(Self::new(), Self::with_valid)
    }

    /// The version and the kubelet's settings, for a question that needs no more.
    ///
    /// # Errors
    /// If the kubelet's configuration cannot be read, or a kubelet would not start with it.
    pub fn cluster(&self) -> Result<Cluster> {
        self.cluster.resolve()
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
            Given::KubeletConfig(source) => self.cluster.kubelet_config = Some(source.clone()),
            Given::MeasuredRuns(runs) => self.containers.runs_from.push(runs.clone()),
            Given::Text { name, text } => {
                let is_known = self.pod.set(name, text)?
                    || self.containers.set(name, text)?
                    || self.cluster.set(name, text)?
                    || self.timing.set(name, text)?;
                if !is_known {
                    return Err("there is no such setting".to_owned());
                }
            }
        }
        self.given.push(given);
        Ok(())
    }

    /// The workload that the files and the name pick.
    pub(crate) fn choose(&self, remarks: &mut Remarks) -> Result<Option<Chosen>> {
        manifests::choose(&self.manifests, self.pod.name.as_deref(), remarks)
    }

    /// Applies everything to the chosen workload, or to a pod made up from the settings alone.
    pub(crate) fn scenario(
        &self,
        chosen: Option<&Chosen>,
        remarks: &mut Remarks,
    ) -> Result<Scenario> {
        let (mut setup, scripted) = match chosen {
            Some(Chosen { manifest, .. }) => (manifest.setup.clone(), &manifest.scripted[..]),
            None => (Setup::new(self.containers.invent()), &[][..]),
        };
        let cluster = self.cluster()?;
        let mut own = cluster.remarks.clone();
        (setup.version, setup.kubelet) = (cluster.version(), cluster.kubelet());
        self.pod.apply(&mut setup, chosen.is_some())?;
        self.timing.apply(&mut setup)?;
        let told = self.containers.apply(&mut setup.containers, &mut own)?;
        implied::complete(&mut setup, &told, scripted, &mut own)?;
        // What Kubernetes would refuse matters more than a missing run time, so it is said first.
        let has_run = implied::require_a_run(&mut setup, &told, scripted, &mut own);
        let place = chosen.map(Chosen::place);
        let scenario = setup.validate().map_err(|error| self.blame(error, place))?;
        has_run?;

        if let Some(Chosen { file, mut manifest }) = chosen.cloned() {
            self.pod.drop_warnings(&mut manifest);
            self.timing.drop_warnings(&mut manifest);
            implied::drop_warnings(&scenario, &told, &mut manifest);
            remarks.warn_about(&file, &manifest.warnings);
        }
        remarks.append(&own);
        Ok(scenario)
    }

    /// Names the setting that made a setup invalid, or else its file.
    fn blame(&self, error: ScenarioError, file: Option<String>) -> Error {
        let flag = match &error {
            ScenarioError::Policy { .. } => {
                self.pod.restart_policy.map(|_| "--restart-policy".to_owned())
            }
            ScenarioError::Probe { kind, .. } => {
                let probes = self.containers.probes();
                let edited = probes.iter().any(|(of, edits)| of == kind && !edits.is_empty());
                edited.then(|| format!("--{kind}"))
            }
            _ => None,
        };
        let defaulted = flag.is_none()
            && matches!(error, ScenarioError::Policy { policy: RestartPolicy::Always, .. });
        match flag.or(file) {
            Some(origin) if defaulted => Error::input(
                origin,
                format!("{error}, and a pod template that sets none has Always"),
            ),
            Some(origin) => Error::input(origin, error),
            None => Error::Usage(error.to_string()),
        }
    }
}

impl Given {
    fn name(&self) -> &str {
        match self {
            Self::Text { name, .. } => name,
            Self::Manifests(_) => "filename",
            Self::KubeletConfig(_) => "kubelet-config",
            Self::MeasuredRuns(_) => "runs-from",
        }
    }

    /// Whether this, as a change, stands in for `old`, which must then give way.
    fn replaces(&self, old: &Self) -> bool {
        let is_bare_run = |given: &Self| matches!(given, Self::Text { name, text } if name == "run" && !text.contains('='));
        match self.name() {
            "filename" => ["filename", "name"].contains(&old.name()),
            "runs-from" => is_bare_run(old),
            "reduced-decay" => old.name() == "max-restart-period",
            _ => is_bare_run(self) && ["runs-from", "column"].contains(&old.name()),
        }
    }
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = match self {
            Self::Text { text, .. } => text.clone(),
            Self::Manifests(files) => files.name.clone(),
            Self::MeasuredRuns(Named { name: Some(name), value }) => {
                format!("{name}={}", value.name())
            }
            Self::MeasuredRuns(Named { name: None, value: source })
            | Self::KubeletConfig(source) => source.name().to_owned(),
        };
        let needs_no_quotes = |c: char| c.is_ascii_alphanumeric() || "=,.:/%+-_".contains(c);
        let gap = if self.name() == "probe-hangs" { '=' } else { ' ' };
        write!(f, "--{}", self.name())?;
        match value {
            _ if value.is_empty() => Ok(()),
            _ if value.chars().all(needs_no_quotes) => write!(f, "{gap}{value}"),
            _ => write!(f, "{gap}{}", shlex::try_quote(&value).unwrap_or("''".into())),
        }
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.given.iter().map(Given::to_string).collect::<Vec<_>>().join(" "))
    }
}
