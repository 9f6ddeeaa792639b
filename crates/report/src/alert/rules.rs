//! From files and expressions to the rules that are checked.

use crashloop_analysis::alert::{Rule, SyntaxError};
use crashloop_kernel::Span;
use crashloop_kube::rules::{self, Alert};

use crate::error::{Error, Result};
use crate::note::AlertNote;
use crate::remarks::Remarks;
use crate::render::{plain, words};
use crate::source::Source;

/// How many characters of an expression are quoted on each side of a syntax error.
const CONTEXT: usize = 70;

/// The rules to check, with what came up while reading them.
#[derive(Clone, Debug)]
pub struct Rules {
    all: Vec<Rule>,
    pub(super) remarks: Remarks,
}

impl From<Vec<Rule>> for Rules {
    fn from(all: Vec<Rule>) -> Self {
        Self { all, remarks: Remarks::default() }
    }
}

impl Rules {
    /// KubePodCrashLooping, with a note that shows it.
    pub fn standard() -> Self {
        let rule = Rule::standard();
        let mut remarks = Remarks::default();
        remarks.note(AlertNote::StandardRule { yaml: rule.to_string() });
        Self { all: vec![rule], remarks }
    }

    /// One rule, with its `for` and its `keep_firing_for`.
    ///
    /// # Errors
    /// If `expr` is not PromQL.
    pub fn of_expression(
        name: &str,
        expr: &str,
        hold: Span,
        keep_firing_for: Span,
    ) -> Result<Self> {
        let rule = Rule::new(name, expr);
        let mut rule = rule.map_err(|error| Error::input("--expr", pointed(&error, expr)))?;
        (rule.hold, rule.keep_firing_for) = (hold, keep_firing_for);
        Ok(vec![rule].into())
    }

    /// The alerting rules in these files that have one of `names`, or all if there are no names.
    /// With no file it is [`Self::standard`].
    ///
    /// # Errors
    /// If a file cannot be read, a rule is not PromQL, or no rule has one of the names.
    pub fn read(files: &[Source], names: &[String]) -> Result<Self> {
        if files.is_empty() {
            let standard = Self::standard();
            check_names(names, &[&standard.all[0].name])?;
            return Ok(standard);
        }
        let (mut alerts, mut remarks) = (Vec::new(), Remarks::default());
        for source in files {
            let file = source.read(rules::read)?;
            remarks.warn_about(source.name(), &file.warnings);
            alerts.extend(file.alerts.into_iter().map(|alert| (source, alert)));
        }
        check_names(names, &alerts.iter().map(|(_, alert)| &alert.name).collect::<Vec<_>>())?;
        alerts.retain(|(_, alert)| names.is_empty() || names.contains(&alert.name));
        let all = alerts.into_iter().map(|(source, alert)| parse(alert, source));
        Ok(Self { all: all.collect::<Result<_>>()?, remarks })
    }

    /// The rules, in order.
    pub fn all(&self) -> &[Rule] {
        &self.all
    }
}

fn check_names(names: &[String], known: &[&String]) -> Result<()> {
    let Some(unknown) = names.iter().find(|name| !known.contains(name)) else {
        return Ok(());
    };
    let distance =
        |name: &&&String| strsim::osa_distance(&name.to_lowercase(), &unknown.to_lowercase());
    let fix = match known.iter().min_by_key(distance).filter(|name| distance(name) <= 3) {
        Some(nearest) => format!("did you mean {nearest:?}?"),
        None => {
            format!("the rules are {}", words::some_of(known.iter().map(|n| plain(n).into())))
        }
    };
    Err(Error::input("--alert", format!("no rule is called {unknown:?}; {fix}")))
}

fn parse(alert: Alert, source: &Source) -> Result<Rule> {
    let mut rule = Rule::new(&alert.name, &alert.expr).map_err(|error| {
        let origin = format!("{}: {}", source.place(Some(alert.line)), plain(&alert.name));
        Error::input(origin, pointed(&error, &alert.expr))
    })?;
    (rule.hold, rule.keep_firing_for, rule.labels) =
        (alert.hold, alert.keep_firing_for, alert.labels);
    (rule.interval, rule.query_offset) = (alert.interval, alert.query_offset);
    Ok(rule)
}

/// A syntax error, above the line at fault and a mark under the place.
fn pointed(error: &SyntaxError, expr: &str) -> String {
    let line = expr.split('\n').nth(error.line - 1).unwrap_or_default();
    let skipped = (error.column - 1).saturating_sub(CONTEXT);
    let mut shown = line.chars().skip(skipped).map(|c| if c.is_whitespace() { ' ' } else { c });
    let before: String = shown.by_ref().take(error.column - 1 - skipped).collect();
    let after: String = shown.take(CONTEXT).collect();
    let before = format!("{}{}", if skipped > 0 { "..." } else { "" }, plain(&before));
    let (message, indent) = (error.to_string(), before.chars().count());
    format!("{}\n    {before}{}\n    {:indent$}^", plain(&message), plain(&after), "")
}
