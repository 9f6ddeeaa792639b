//! From files and expressions to the rules that are checked.

mod rule;
pub(crate) mod yaml;

use std::collections::{HashMap, HashSet};

use crashloop_analysis::output::{plain, words};
use crashloop_analysis::{Error, Note, Remarks, Result, Source};
use crashloop_kernel::Span;

use crate::promql::SyntaxError;
use crate::rule_file::{self, RuleFile, WrittenRule};
pub use rule::Rule;

/// How many characters of an expression are quoted on each side of a syntax error.
const CONTEXT: usize = 70;
/// More would take minutes and gigabytes. A large cluster has a few thousand.
const MOST_RULES: usize = 50_000;

/// The rules to check, with what came up while reading them.
#[derive(Clone, Debug)]
pub struct Rules {
    all: Vec<Rule>,
    pub(crate) remarks: Remarks,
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
        let sentences = "No rule was given, so this is the standard one:".to_owned();
        remarks.note(Note::Other { sentences, listing: Some(rule.to_string()) });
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
        let mut rule = rule.map_err(|error| Error::flag("expr", pointed(&error, expr)))?;
        rule.hold = hold;
        rule.keep_firing_for = keep_firing_for;
        Ok(vec![rule].into())
    }

    /// The alerting rules in these files that have one of `names`, or all if there are no names.
    /// With no file it is [`Self::standard`]. A rule in an object that Prometheus would not load is
    /// kept, to be reported as not checked.
    ///
    /// # Errors
    /// If a file cannot be read, a syntax error leaves nothing to check, no rule has one of the
    /// names, or there are more than 50,000 rules.
    pub fn read(files: &[Source], names: &[String]) -> Result<Self> {
        if files.is_empty() {
            let standard = Self::standard();
            check_names(names, &[&standard.all[0].name])?;
            return Ok(standard);
        }
        let read = files.iter().map(|source| Ok((source, source.read(rule_file::read)?)));
        let files: Vec<_> = read.collect::<Result<_>>()?;
        let known = files.iter().flat_map(|(_, file)| {
            let refused = file.refused.iter().flat_map(|one| &one.alerts).map(|(name, _)| name);
            file.alerts.iter().map(|alert| &alert.name).chain(refused)
        });
        check_names(names, &known.collect::<Vec<_>>())?;

        let mut loader = Loader { names, ..Loader::default() };
        files.iter().try_for_each(|(source, file)| loader.add(source, file))?;
        match loader.first_error {
            Some(error) if loader.loadable == 0 => Err(error),
            _ => Ok(Self { all: loader.all, remarks: loader.remarks }),
        }
    }

    /// Takes Prometheus to evaluate them all, though some were written for VictoriaMetrics.
    #[must_use]
    pub fn for_prometheus(mut self) -> Self {
        self.all.iter_mut().for_each(|rule| rule.is_metricsql = false);
        self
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
    Err(Error::flag("alert", format!("no rule is called {unknown:?}; {fix}")))
}

#[derive(Default)]
struct Loader<'n> {
    names: &'n [String],
    all: Vec<Rule>,
    remarks: Remarks,
    parsed: usize,
    loadable: usize,
    /// The first syntax error in a rule that was asked for.
    first_error: Option<Error>,
}

impl Loader<'_> {
    fn wants(&self, name: &String) -> bool {
        self.names.is_empty() || self.names.contains(name)
    }

    fn add(&mut self, source: &Source, file: &RuleFile) -> Result<()> {
        self.remarks.warn_about(source.name(), &file.warnings);
        let wanted: Vec<_> = file.alerts.iter().filter(|alert| self.wants(&alert.name)).collect();
        let objects: HashSet<_> = wanted.iter().map(|alert| alert.object).collect();
        let unwanted =
            file.alerts.iter().filter(|alert| !self.wants(&alert.name)).chain(&file.records);
        let neighbours: Vec<_> = unwanted.filter(|rule| objects.contains(&rule.object)).collect();
        let refused =
            file.refused.iter().flat_map(|one| one.alerts.iter().map(move |alert| (alert, one)));
        let refused: Vec<_> = refused.filter(|((name, _), _)| self.wants(name)).collect();
        self.parsed += wanted.len() + neighbours.len() + refused.len();
        if self.parsed > MOST_RULES {
            let count = words::number(self.parsed as u64);
            let most = words::number(MOST_RULES as u64);
            let problem = format!("that makes {count} rules, and the limit is {most}; give fewer");
            return Err(Error::input(source.name(), problem));
        }

        // One expression that is not PromQL keeps Prometheus from loading the whole object.
        let mut faults = HashMap::new();
        let mut parse = |alert: &WrittenRule| {
            let rule = Rule::new(&alert.name, &alert.expr);
            if let Some(error) = rule.as_ref().err().filter(|_| !alert.is_metricsql) {
                faults.entry(alert.object).or_insert_with(|| {
                    let place = source.place(Some(alert.line));
                    self.remarks.warn(format!("{place}: {} is not PromQL: {error}", alert.name));
                    not_loaded(&format!("{} is not PromQL", alert.name))
                });
            }
            rule
        };
        let parsed: Vec<_> = wanted.iter().map(|&alert| (alert, parse(alert))).collect();
        neighbours.into_iter().for_each(|neighbour| drop(parse(neighbour)));

        for (alert, rule) in parsed {
            if let Err(error) = &rule {
                let origin = format!("{}: {}", source.place(Some(alert.line)), plain(&alert.name));
                self.first_error
                    .get_or_insert_with(|| Error::input(origin, pointed(error, &alert.expr)));
            }
            let unloadable = |reason: &str| Rule::unloadable(&alert.name, &alert.expr, reason);
            let mut rule = match (faults.get(&alert.object), rule) {
                (Some(fault), _) => unloadable(fault),
                (None, Err(error)) => unloadable(&format!("it is not plain PromQL ({error})")),
                (None, Ok(rule)) => {
                    self.loadable += 1;
                    rule
                }
            };
            rule.hold = alert.hold;
            rule.keep_firing_for = alert.keep_firing_for;
            rule.interval = alert.interval;
            rule.query_offset = alert.query_offset;
            rule.limit = alert.limit;
            rule.is_metricsql = alert.is_metricsql;
            rule.labels.clone_from(&alert.labels);
            self.all.push(rule);
        }
        self.all.extend(refused.into_iter().map(|((name, expr), object)| {
            let place = source.place(object.error.line);
            Rule::unloadable(name, expr, not_loaded(&format!("it has a fault at {place}")))
        }));
        Ok(())
    }
}

fn not_loaded(cause: &str) -> String {
    format!("Prometheus would not load the object or file that holds it, as {cause}")
}

/// A syntax error, above the line at fault and a mark under the place.
fn pointed(error: &SyntaxError, expr: &str) -> String {
    if !error.is_placed() {
        return plain(&error.message).into_owned();
    }
    let line = expr.split('\n').nth(error.line - 1).unwrap_or_default();
    let skipped = (error.column - 1).saturating_sub(CONTEXT);
    let mut shown = line.chars().skip(skipped).map(|c| if c.is_whitespace() { ' ' } else { c });
    let before: String = shown.by_ref().take(error.column - 1 - skipped).collect();
    let after: String = shown.take(CONTEXT).collect();
    let before = format!("{}{}", if skipped > 0 { "..." } else { "" }, plain(&before));
    let message = error.to_string();
    let indent = before.chars().count();
    format!("{}\n    {before}{}\n    {:indent$}^", plain(&message), plain(&after), "")
}
