//! Alerting rules: Prometheus rule files, and PrometheusRule and VMRule objects.
//!
//! ```
//! let file = crashloop_alert::rule_file::read(
//!     "groups:\n- name: pods\n  rules:\n  - {alert: Down, expr: up == 0, for: 5m}",
//! )?;
//! assert_eq!((&*file.alerts[0].name, file.alerts[0].hold.as_secs()), ("Down", 300));
//! # Ok::<(), crashloop_kube::ReadError>(())
//! ```

mod fields;
mod groups;

use crashloop_kube::yaml::{self, Node};
use crashloop_kube::{ErrorKind, Quoted, ReadError, Warning};

use groups::Groups;
pub use groups::WrittenRule;

/// The answer of [`read`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleFile {
    /// The alerting rules, in order. Recording rules are left out.
    pub alerts: Vec<WrittenRule>,
    /// What was read but has no effect.
    pub warnings: Vec<Warning>,
    /// The recording rules. A fault in one keeps the alerts beside it from being loaded.
    pub records: Vec<WrittenRule>,
    /// The objects that Prometheus would not load, beside others that it would.
    pub refused: Vec<Refused>,
}

/// An object or rule file that Prometheus would not load.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refused {
    /// The name and expression of each alert in it, as far as they can be read.
    pub alerts: Vec<(String, String)>,
    /// Its first fault.
    pub error: ReadError,
}

/// Reads every alerting rule in YAML or JSON text.
///
/// A document may be a rule file, a PrometheusRule, a VMRule, a ConfigMap of rule files, a List of
/// those, or groups or rules pasted without what surrounds them. Other Kubernetes objects, and
/// Grafana's own alerts, are passed over.
///
/// # Errors
/// If the text is malformed, or has no alerting rule that Prometheus would load.
pub fn read(text: &str) -> Result<RuleFile, ReadError> {
    let documents = yaml::documents(text)?;
    let mut reader = Reader::default();
    let mut pasted = Vec::new();
    for (kind, object) in yaml::objects(&documents) {
        match kind {
            None if object.get("groups").or(object.get("spec")).is_none() => pasted.push(object),
            _ => reader.add_object(kind, object),
        }
    }
    reader.add_file(&pasted, false, |line| line);

    let mut file = reader.file;
    file.alerts.sort_by_key(|alert| alert.line);
    if !file.alerts.is_empty() {
        return Ok(file);
    }
    if let Some(refused) = file.refused.into_iter().next() {
        return Err(refused.error);
    }
    let fix = "give a Prometheus rule file (groups, rules, alert) or a PrometheusRule";
    let (line, cause) =
        file.warnings.first().map_or((None, fix), |hint| (hint.line, &hint.message));
    Err(ReadError::new(ErrorKind::Missing, line, format!("no alerting rule found; {cause}")))
}

#[derive(Default)]
struct Reader {
    file: RuleFile,
    objects: usize,
}

impl Reader {
    fn add_object(&mut self, kind: Option<&str>, node: &Node) {
        match (kind, node.get("spec")) {
            (Some("PrometheusRule"), Some(spec)) => self.add_file(&[spec], false, |line| line),
            (Some("VMRule"), Some(spec)) => self.add_file(&[spec], true, |line| line),
            (Some("ConfigMap"), _) => self.add_config_map(node),
            (_, Some(spec)) if spec.get("groups").is_some() => {
                let kind = kind.map_or("missing".to_owned(), |kind| Quoted(kind).to_string());
                let problem = format!("kind is {kind}, not PrometheusRule");
                let error = node.get("kind").unwrap_or(node).invalid(problem);
                self.refuse(named_alerts(spec), error, |line| line);
            }
            (Some(_), _) => {}
            (None, _) => self.add_file(&[node], false, |line| line),
        }
    }

    /// A file inside a ConfigMap has lines of its own, so each is moved to where that file starts.
    fn add_config_map(&mut self, map: &Node) {
        for entry in map.get("data").map_or(&[][..], Node::entries) {
            let text = entry.value.as_str().unwrap_or_default();
            if !text.lines().any(|line| line.starts_with("groups:") || line == "\"groups\":") {
                continue;
            }
            let shift = |line| entry.value.line_within(line);
            match yaml::documents(text) {
                Ok(documents) => self.add_file(&Vec::from_iter(&documents), false, shift),
                Err(error) => {
                    self.refuse(vec![(entry.key.to_string(), String::new())], error, shift)
                }
            }
        }
    }

    /// Adds what Prometheus loads as one file, or refuses as one.
    fn add_file(&mut self, parts: &[&Node], is_metricsql: bool, shift: impl Fn(usize) -> usize) {
        let mut groups = Groups { object: self.objects, is_metricsql, ..Groups::default() };
        let file = &mut self.file;
        self.objects += 1;
        if let Some(part) = parts.iter().find(|part| is_grafanas(part)) {
            let message = "these are Grafana's alerts, and are passed over";
            return file.warnings.push(Warning::new(Some(shift(part.line())), message));
        }
        if let Err(error) = parts.iter().try_for_each(|part| groups.add(part)) {
            return self.refuse(
                parts.iter().flat_map(|part| named_alerts(part)).collect(),
                error,
                shift,
            );
        }
        let shifted = |rule: WrittenRule| WrittenRule { line: shift(rule.line), ..rule };
        file.alerts.extend(groups.alerts.into_iter().map(shifted));
        file.records.extend(groups.records.into_iter().map(shifted));
        let warnings = groups.warnings.into_iter();
        file.warnings.extend(warnings.map(|one| Warning { line: one.line.map(&shift), ..one }));
    }

    fn refuse(
        &mut self,
        alerts: Vec<(String, String)>,
        error: ReadError,
        shift: impl Fn(usize) -> usize,
    ) {
        let error = ReadError { line: error.line.map(shift), ..error };
        let message = format!("the rules here would not be loaded: {}", error.message);
        self.file.warnings.push(Warning::new(error.line, message));
        self.file.refused.push(Refused { alerts, error });
    }
}

/// Grafana's provisioning files have `groups` too, each in a folder.
fn is_grafanas(file: &Node) -> bool {
    let groups = file.get("groups").map_or(&[][..], Node::items);
    groups.iter().any(|group| group.get("folder").or(group.get("orgId")).is_some())
}

/// Each alert at any depth, whatever is wrong around it.
fn named_alerts(node: &Node) -> Vec<(String, String)> {
    match node.text("alert") {
        Some(name) => vec![(name.to_owned(), node.text("expr").unwrap_or_default().to_owned())],
        None => {
            let values = node.entries().iter().map(|entry| &entry.value);
            values.chain(node.items()).flat_map(named_alerts).collect()
        }
    }
}
