//! One setting as it was given, which is enough to repeat it or to show it as a flag.

use super::command_line::CommandLine;
use super::flags::{Flag, Value};
use super::manifests::ManifestFiles;
use super::values::{self, Named};
use crate::source::Source;

#[derive(Clone, Debug)]
pub(super) enum Given {
    Text { flag: &'static Flag, text: String },
    Manifests(ManifestFiles),
    KubeletConfig(Source),
    MeasuredRuns(Named<Source>),
}

impl Given {
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Text { flag, .. } => flag.name,
            Self::Manifests(_) => "filename",
            Self::KubeletConfig(_) => "kubelet-config",
            Self::MeasuredRuns(_) => "runs-from",
        }
    }

    /// Whether this, as a change, stands in for `old`, which must then give way.
    pub(super) fn replaces(&self, old: &Self) -> bool {
        let is_bare_run = |given: &Self| matches!(given, Self::Text { flag, text } if flag.name == "run" && !text.contains('='));
        match self.name() {
            "filename" => ["filename", "name"].contains(&old.name()),
            "runs-from" => is_bare_run(old),
            "reduced-decay" => {
                let is_on =
                    matches!(self, Self::Text { text, .. } if values::switch(text) == Ok(true));
                is_on && old.name() == "max-restart-period"
            }
            _ => is_bare_run(self) && ["runs-from", "column"].contains(&old.name()),
        }
    }

    /// Adds it to a command line.
    pub(super) fn written(&self, line: CommandLine) -> CommandLine {
        let name = self.name();
        match self {
            Self::Text { flag, text } => match flag.value {
                Value::Text(_) | Value::File => line.flag(name, text),
                _ if text.is_empty() => line.word(&format!("--{name}")),
                Value::OptionalText(_) | Value::Switch => line.word(&format!("--{name}={text}")),
            },
            Self::Manifests(ManifestFiles { files, is_folder: false, .. }) => {
                files.iter().fold(line, |line, file| line.flag(name, file.argument()))
            }
            Self::Manifests(folder) => line.flag(name, &folder.name),
            Self::MeasuredRuns(Named { name: Some(container), value }) => {
                line.flag(name, format!("{container}={}", value.argument()))
            }
            Self::MeasuredRuns(Named { name: None, value: source })
            | Self::KubeletConfig(source) => line.flag(name, source.argument()),
        }
    }
}
