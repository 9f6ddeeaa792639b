//! One setting as it was given, which is enough to repeat it or to show it as a flag.

use std::fmt;

use super::manifests::ManifestFiles;
use super::values::Named;
use crate::source::Source;

#[derive(Clone, Debug)]
pub(super) enum Given {
    Text { name: String, text: String },
    Manifests(ManifestFiles),
    KubeletConfig(Source),
    MeasuredRuns(Named<Source>),
}

impl Given {
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Text { name, .. } => name,
            Self::Manifests(_) => "filename",
            Self::KubeletConfig(_) => "kubelet-config",
            Self::MeasuredRuns(_) => "runs-from",
        }
    }

    /// Whether this, as a change, stands in for `old`, which must then give way.
    pub(super) fn replaces(&self, old: &Self) -> bool {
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
