//! Alerting rules: Prometheus rule files, and the Prometheus Operator's PrometheusRule objects.
//!
//! ```
//! let file = crashloop_kube::rules::read(
//!     "groups:\n- name: pods\n  rules:\n  - {alert: Down, expr: up == 0, for: 5m}",
//! )?;
//! assert_eq!((&*file.alerts[0].name, file.alerts[0].hold.as_secs()), ("Down", 300));
//! # Ok::<(), crashloop_kube::ReadError>(())
//! ```

use crashloop_kernel::Span;

use crate::error::Quoted;
use crate::yaml::{self, Node};
use crate::{ErrorKind, ReadError, Warning};

/// The last two are Thanos's and Mimir's.
const GROUP_FIELDS: &[&str] = &[
    "name",
    "interval",
    "query_offset",
    "limit",
    "labels",
    "rules",
    "partial_response_strategy",
    "source_tenants",
];
const RULE_FIELDS: &[&str] =
    &["alert", "record", "expr", "for", "keep_firing_for", "labels", "annotations"];
/// The units of a duration, in the order in which they must come.
const UNITS: [&str; 7] = ["y", "w", "d", "h", "m", "s", "ms"];

/// What a file says about one alerting rule. Its expression has not been parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alert {
    /// `alert`
    pub name: String,
    /// `expr`
    pub expr: String,
    /// The line on which the expression starts, counted from 1.
    pub line: usize,
    /// `for`
    pub hold: Span,
    /// `keep_firing_for`
    pub keep_firing_for: Span,
    /// Its `labels`, then those of its group that it does not override.
    pub labels: Vec<(String, String)>,
    /// Its group's `interval`.
    pub interval: Option<Span>,
    /// Its group's `query_offset`.
    pub query_offset: Span,
}

/// The answer of [`read`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleFile {
    /// The alerting rules, in order. Recording rules are left out.
    pub alerts: Vec<Alert>,
    /// What was read but has no effect.
    pub warnings: Vec<Warning>,
}

/// Reads every alerting rule in YAML or JSON text.
///
/// A document may be a rule file, a PrometheusRule, a ConfigMap of rule files, a List of those, or
/// groups or rules pasted without what surrounds them. Other Kubernetes objects are passed over.
///
/// # Errors
/// If the text is malformed, has no alerting rule, or has a field that Prometheus would refuse.
pub fn read(text: &str) -> Result<RuleFile, ReadError> {
    let mut file = RuleFile::default();
    for (kind, object) in yaml::objects(&yaml::documents(text)?) {
        file.add(kind, object)?;
    }
    if !file.alerts.is_empty() {
        return Ok(file);
    }
    let fix = "give a Prometheus rule file (groups, rules, alert) or a PrometheusRule";
    let (line, cause) =
        file.warnings.first().map_or((None, fix), |hint| (hint.line, &hint.message));
    Err(ReadError::new(ErrorKind::Missing, line, format!("no alerting rule found; {cause}")))
}

/// What a group passes on to its rules.
#[derive(Default)]
struct Group {
    interval: Option<Span>,
    query_offset: Span,
    labels: Vec<(String, String)>,
}

impl RuleFile {
    fn add(&mut self, kind: Option<&str>, node: &Node) -> Result<(), ReadError> {
        let has = |key| node.get(key).is_some();
        match kind {
            Some("PrometheusRule") => node.get("spec").map_or(Ok(()), |spec| self.add_groups(spec)),
            Some("ConfigMap") => self.add_config_map(node),

            kind if node.at(&["spec", "groups"]).is_some() => {
                let kind = kind.map_or("missing".to_owned(), |kind| Quoted(kind).to_string());
                let message =
                    format!("these rules are passed over, as kind is {kind}, not PrometheusRule");
                self.warnings.push(node.get("kind").unwrap_or(node).warning(message));
                Ok(())
            }
            Some(_) => Ok(()),
            None if has("groups") => self.add_groups(node),
            None if has("rules") => self.add_group(node),
            None if has("alert") || has("expr") => self.add_rule(node, &Group::default()),
            None => Ok(()),
        }
    }

    /// A file inside a ConfigMap has lines of its own, so each is moved to where that file starts.
    fn add_config_map(&mut self, map: &Node) -> Result<(), ReadError> {
        for entry in map.get("data").map_or(&[][..], Node::entries) {
            let text = entry.value.as_str().unwrap_or_default();
            if !text.lines().any(|line| line.starts_with("groups:") || line == "\"groups\":") {
                continue;
            }
            let shift = |line| entry.value.line_within(line);
            let mut inner = Self::default();
            yaml::documents(text)
                .and_then(|all| all.iter().try_for_each(|document| inner.add_groups(document)))
                .map_err(|error| ReadError { line: error.line.map(shift), ..error })?;
            let alerts = inner.alerts.into_iter();
            self.alerts.extend(alerts.map(|alert| Alert { line: shift(alert.line), ..alert }));
            let warnings = inner.warnings.into_iter();
            self.warnings.extend(warnings.map(|one| Warning { line: one.line.map(shift), ..one }));
        }
        Ok(())
    }

    fn add_groups(&mut self, parent: &Node) -> Result<(), ReadError> {
        check_repeats(parent)?;
        list(parent, "groups")?.iter().try_for_each(|group| self.add_group(group))
    }

    fn add_group(&mut self, node: &Node) -> Result<(), ReadError> {
        check_fields(node, "group", GROUP_FIELDS)?;
        if let Some(limit) = node.get("limit").filter(|limit| limit.as_i64() != Some(0)) {
            let message = "the group's limit is not applied, as it depends on all the other pods";
            self.warnings.push(limit.warning(message));
        }
        let group = Group {
            interval: duration(node, "interval")?.filter(|&interval| interval > Span::ZERO),
            query_offset: duration(node, "query_offset")?.unwrap_or_default(),
            labels: labels(node)?,
        };
        list(node, "rules")?.iter().try_for_each(|rule| self.add_rule(rule, &group))
    }

    fn add_rule(&mut self, node: &Node, group: &Group) -> Result<(), ReadError> {
        check_fields(node, "rule", RULE_FIELDS)?;
        let name = match (text(node, "alert")?, text(node, "record")?) {
            (Some((name, _)), None) => name,
            (None, Some(_)) => return Ok(()),
            _ => return Err(node.invalid("a rule needs one of alert and record, with its name")),
        };
        let no_expr = || node.invalid(format!("the alert {} has no expr; add one", Quoted(name)));
        let (expr, line) = text(node, "expr")?.ok_or_else(no_expr)?;
        let mut labels = labels(node)?;
        let own = |name: &str| node.at(&["labels", name]).is_some();
        labels.extend(group.labels.iter().filter(|(name, _)| !own(name)).cloned());
        self.alerts.push(Alert {
            name: name.to_owned(),
            expr: expr.to_owned(),
            line,
            hold: duration(node, "for")?.unwrap_or_default(),
            keep_firing_for: duration(node, "keep_firing_for")?.unwrap_or_default(),
            labels,
            interval: group.interval,
            query_offset: group.query_offset,
        });
        Ok(())
    }
}

/// A misspelt `for` would change the answer in silence, and Prometheus refuses it too.
fn check_fields(node: &Node, what: &str, known: &[&str]) -> Result<(), ReadError> {
    let not_mapping = || {
        let fields = known[..3].join(", ");
        node.invalid(format!(
            "a {what} has fields such as {fields}, but this is {}",
            node.describe()
        ))
    };
    let entries = node.as_map().ok_or_else(not_mapping)?;
    let Some(unknown) = entries.iter().find(|entry| !known.contains(&&*entry.key)) else {
        return check_repeats(node);
    };
    let key = unknown.key.to_lowercase();
    let fix = match known.iter().find(|field| strsim::osa_distance(field, &key) <= field.len() / 3)
    {
        Some(field) => format!("write {field}"),
        None => format!("check its indentation, or use one of {}", known.join(", ")),
    };
    let message = format!("a {what} has no field {}; {fix}", Quoted(&unknown.key));
    Err(ReadError::new(ErrorKind::Invalid, Some(unknown.line()), message))
}

/// A lost `-` or `---` joins two mappings, and the first would vanish.
fn check_repeats(node: &Node) -> Result<(), ReadError> {
    let mut seen = std::collections::HashSet::new();
    node.entries().iter().find(|entry| !seen.insert(&entry.key)).map_or(Ok(()), |entry| {
        let message = format!(
            "{} comes twice; remove one, or start a new item with - or a new document with ---",
            Quoted(&entry.key)
        );
        Err(ReadError::new(ErrorKind::Invalid, Some(entry.line()), message))
    })
}

fn list<'n>(parent: &'n Node, key: &str) -> Result<&'n [Node], ReadError> {
    let Some(node) = parent.get(key) else { return Ok(&[]) };
    node.as_list().ok_or_else(|| {
        node.invalid(format!("{key} is {}, not a list; start each item with -", node.describe()))
    })
}

/// The text of a field that is not blank, and its line.
fn text<'n>(parent: &'n Node, key: &str) -> Result<Option<(&'n str, usize)>, ReadError> {
    let Some(node) = parent.get(key) else { return Ok(None) };
    let not_text =
        || node.invalid(format!("{key} is {}, not text; put it in quotes", node.describe()));
    let text = node.as_str().ok_or_else(not_text)?;
    Ok(Some((text, node.line())).filter(|_| !text.trim().is_empty()))
}

fn labels(parent: &Node) -> Result<Vec<(String, String)>, ReadError> {
    let Some(node) = parent.get("labels") else { return Ok(Vec::new()) };
    let not_mapping = || node.invalid(format!("labels is {}; write name: value", node.describe()));
    let entries = node.as_map().ok_or_else(not_mapping)?.iter();
    let pairs =
        entries.map(|entry| (entry.key.to_string(), entry.value.as_str().unwrap_or("").into()));
    Ok(pairs.collect())
}

/// A duration as Prometheus reads it, which is stricter than a [`Span`]: no fractions, no bare
/// seconds, and the larger units first.
fn duration(parent: &Node, key: &str) -> Result<Option<Span>, ReadError> {
    let Some((text, line)) = text(parent, key)? else { return Ok(None) };
    let mut allowed = UNITS.iter();
    let mut units = text.split(|c: char| c.is_ascii_digit()).filter(|unit| !unit.is_empty());
    let is_strict =
        text.ends_with(char::is_alphabetic) && units.all(|unit| allowed.any(|u| *u == unit));
    let span = text.parse().ok().filter(|_| is_strict || text == "0");
    span.map(Some).ok_or_else(|| {
        let message = format!(
            "{key} is {}, which Prometheus does not read as a time; write it like 90s, 15m or \
             1h30m",
            Quoted(text)
        );
        ReadError::new(ErrorKind::Invalid, Some(line), message)
    })
}
