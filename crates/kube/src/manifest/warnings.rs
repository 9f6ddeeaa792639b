//! A manifest's warnings, each with the setting that it is about.

use crate::Warning;
use crate::error::Quoted;
use crate::yaml::Node;

/// What a caller may set in place of the manifest's own value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// The pod's `restartPolicy`.
    RestartPolicy,
    /// The pod's `terminationGracePeriodSeconds`.
    Grace,
    /// A Job's `backoffLimit`.
    BackoffLimit,
    /// A Job's `activeDeadlineSeconds`.
    ActiveDeadline,
    /// A Job's `parallelism`.
    Parallelism,
    /// How long a container's `postStart` hook takes.
    PostStart,
    /// How long a container's `preStop` hook takes.
    PreStop,
}

/// A warning, with the setting and the container that it is about.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tagged {
    pub warning: Warning,
    pub setting: Option<Setting>,
    pub container: Option<String>,
    /// Whether the API server refuses it, though the model can run it.
    pub is_refusal: bool,
    /// Whether a field is written twice.
    pub is_repeat: bool,
}

impl Tagged {
    fn new(warning: Warning, setting: Option<Setting>) -> Self {
        Self { warning, setting, container: None, is_refusal: false, is_repeat: false }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Warnings(Vec<Tagged>);

impl Warnings {
    pub(super) fn push(&mut self, warning: Warning) {
        self.extend(None, [warning]);
    }

    pub(super) fn about(&mut self, setting: Setting, warning: Warning) {
        self.extend(Some(setting), [warning]);
    }

    pub(super) fn refuse(&mut self, setting: Setting, warning: Warning) {
        self.0.push(Tagged { is_refusal: true, ..Tagged::new(warning, Some(setting)) });
    }

    /// Adds the warnings about a field that is written twice.
    pub(super) fn repeated(
        &mut self,
        setting: Option<Setting>,
        all: impl Iterator<Item = Warning>,
    ) {
        self.0.extend(all.map(|one| Tagged { is_repeat: true, ..Tagged::new(one, setting) }));
    }

    pub(super) fn extend(
        &mut self,
        setting: Option<Setting>,
        all: impl IntoIterator<Item = Warning>,
    ) {
        self.0.extend(all.into_iter().map(|warning| Tagged::new(warning, setting)));
    }

    /// Warns of each of `fields` that is in use. Each comes with what the model does without it.
    pub(super) fn unmodelled(&mut self, parent: &Node, fields: &[(&str, &str)]) {
        for (key, instead) in fields {
            let Some(entry) = parent.entry(key) else { continue };
            let idle = entry.value.as_bool() == Some(false)
                || entry.value.as_list().is_some_and(<[_]>::is_empty)
                || entry.value.as_map().is_some_and(<[_]>::is_empty);
            if !idle {
                self.push(entry.warning(format!("{key} is not modelled: {instead}")));
            }
        }
    }

    /// Takes over the warnings of one container.
    pub(super) fn adopt(&mut self, name: &str, of_container: Self) {
        for mut tagged in of_container.0 {
            tagged.warning.message.insert_str(0, &format!("container {}: ", Quoted(name)));
            self.0.push(Tagged { container: Some(name.to_owned()), ..tagged });
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Tagged> {
        self.0.iter()
    }

    pub(super) fn first(&self) -> Option<&Warning> {
        self.0.first().map(|tagged| &tagged.warning)
    }

    pub(super) fn by_line(&self) -> Vec<Warning> {
        let mut all: Vec<_> = self.0.iter().map(|tagged| tagged.warning.clone()).collect();
        all.sort_by_key(|warning| warning.line);
        all
    }
}
