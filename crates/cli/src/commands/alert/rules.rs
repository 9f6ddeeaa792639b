//! From flags and files to the rules that are checked.

use std::path::PathBuf;

use crashloop_kernel::Span;
use crashloop_report::alert::Rules;

use crate::error::{Error, Result};
use crate::files;

/// What a rule from `--expr` is called, unless `--alert` names it.
const UNNAMED: &str = "YourRule";

#[derive(clap::Args)]
pub(super) struct RuleFlags {
    /// Prometheus rule files, or PrometheusRule or VMRule objects; - is standard input [default: the
    /// standard KubePodCrashLooping rule]
    #[arg(value_name = "FILE", id = "rule-files")]
    arguments: Vec<PathBuf>,
    /// The same as a FILE; repeatable
    #[arg(long = "rules", id = "rules", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// One rule's expression, in place of a file
    #[arg(long, value_name = "PROMQL", conflicts_with_all = ["rules", "rule-files"], allow_hyphen_values = true)]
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
    pub(super) fn load(&self) -> Result<Rules> {
        if let Some(expr) = &self.expr {
            let name = self.names.last().map_or(UNNAMED, String::as_str);
            let hold = self.hold.unwrap_or_default();
            let keep = self.keep_firing_for.unwrap_or_default();
            return Rules::of_expression(name, expr, hold, keep);
        }
        for (flag, time) in [("for", self.hold), ("keep-firing-for", self.keep_firing_for)] {
            if time.is_some() {
                return Err(Error::flag(flag, "it goes with --expr; any other rule has its own"));
            }
        }
        let paths = self.arguments.iter().chain(&self.files);
        let sources = paths.map(|path| files::source(path)).collect::<Result<Vec<_>>>()?;
        Rules::read(&sources, &self.names)
    }
}
