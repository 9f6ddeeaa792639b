//! What is known of the user's own kube-state-metrics, and of its scrape.

use std::collections::BTreeMap;

use crashloop_analysis::{Error, Result};

/// What is known of your kube-state-metrics. Where a rule depends on something that is not, the
/// answer says what it does either way.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exporter {
    /// Whether the scrape adds only the usual labels, such as `job`, and those of
    /// [`Self::add_label`].
    pub strict_labels: bool,
    /// Whether it has an allowlist for each `_labels` and `_annotations` metric that the rules read.
    pub has_allowlist: bool,
    pub(crate) labels: BTreeMap<String, String>,
}

impl Exporter {
    /// Adds a label, written `NAME=VALUE`, that the scrape puts on every series. A metric that has
    /// a label of that name keeps its own. An empty value says that the scrape adds no such label.
    ///
    /// # Errors
    /// If the text is not a label, or gives one a second value.
    pub fn add_label(&mut self, text: &str) -> Result<()> {
        let refused = |problem: &str| Err(Error::flag("label", format!("{text:?} {problem}")));
        let Some((name, value)) = text.split_once('=') else {
            return refused("has no value; write it like cluster=prod");
        };
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !name.starts_with("__");
        if !is_name || value.starts_with('~') {
            return refused("is not a label's name and its value; write it like cluster=prod");
        }
        // People copy the quotes from a matcher.
        let value = value.strip_prefix('"').and_then(|v| v.strip_suffix('"')).unwrap_or(value);
        if self.labels.entry(name.to_owned()).or_insert_with(|| value.to_owned()) != value {
            return refused("gives the label a second value; give one");
        }
        Ok(())
    }
}

/// How to read the labels and the metrics that an [`Exporter`] leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Guess {
    /// They are as the rule's author expects, unless the rule has a well-known slip.
    #[default]
    Likeliest,
    /// They are as the author expects, slip or not.
    Present,
    /// They are as in a plain installation.
    Absent,
}
