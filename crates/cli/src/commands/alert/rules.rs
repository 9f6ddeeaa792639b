//! From flags and files to the rules that are checked.

use std::path::{Path, PathBuf};

use crashloop_analysis::alert::{Rule, SyntaxError};
use crashloop_kernel::Span;
use crashloop_kube::rules::{self, Alert};

use crate::error::{Error, Result};
use crate::files;
use crate::output::{Remarks, plain, words};

/// What a rule from `--expr` is called, unless `--alert` names it.
const UNNAMED: &str = "YourRule";
/// How many characters of an expression are quoted on each side of a syntax error.
const CONTEXT: usize = 70;

#[derive(clap::Args)]
pub(super) struct RuleFlags {
    /// A Prometheus rule file or PrometheusRule objects; - is standard input; repeatable
    /// [default: the standard KubePodCrashLooping rule]
    #[arg(long = "rules", id = "rules", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// One rule's expression, in place of a file
    #[arg(long, value_name = "PROMQL", conflicts_with = "rules", allow_hyphen_values = true)]
    expr: Option<String>,
    /// How long --expr must hold before it fires [default: 0s]
    #[arg(long = "for", value_name = "TIME")]
    hold: Option<Span>,
    /// How long --expr keeps firing once it stops holding [default: 0s]
    #[arg(long, value_name = "TIME")]
    keep_firing_for: Option<Span>,
    /// Check only the rules with this name; repeatable
    #[arg(long = "alert", value_name = "NAME")]
    names: Vec<String>,
}

impl RuleFlags {
    pub(super) fn load(&self, remarks: &mut Remarks) -> Result<Vec<Rule>> {
        if let Some(expr) = &self.expr {
            let name = self.names.last().map_or(UNNAMED, String::as_str);
            let rule = Rule::new(name, expr);
            let mut rule = rule.map_err(|error| Error::input("--expr", pointed(&error, expr)))?;
            rule.hold = self.hold.unwrap_or_default();
            rule.keep_firing_for = self.keep_firing_for.unwrap_or_default();
            return Ok(vec![rule]);
        }
        for (flag, time) in [("--for", self.hold), ("--keep-firing-for", self.keep_firing_for)] {
            if time.is_some() {
                return Err(Error::input(flag, "it goes with --expr; any other rule has its own"));
            }
        }
        if self.files.is_empty() {
            let rule = Rule::standard();
            self.check_names(&[&rule.name])?;
            let note = "No rule was given, so this is the standard one:".to_owned();
            remarks.note_with_block(note, &rule.to_string());
            return Ok(vec![rule]);
        }

        let mut alerts = Vec::new();
        for path in &self.files {
            let file = files::read(path, rules::read)?;
            remarks.warn_about(path, &file.warnings);
            alerts.extend(file.alerts.into_iter().map(|alert| (path, alert)));
        }
        self.check_names(&alerts.iter().map(|(_, alert)| &alert.name).collect::<Vec<_>>())?;
        alerts.retain(|(_, alert)| self.names.is_empty() || self.names.contains(&alert.name));
        alerts.into_iter().map(|(path, alert)| parse(alert, path)).collect()
    }

    fn check_names(&self, known: &[&String]) -> Result<()> {
        let Some(unknown) = self.names.iter().find(|name| !known.contains(name)) else {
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
}

fn parse(alert: Alert, path: &Path) -> Result<Rule> {
    let mut rule = Rule::new(&alert.name, &alert.expr).map_err(|error| {
        let origin = format!("{}: {}", files::place(path, Some(alert.line)), plain(&alert.name));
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
