//! A live `kubectl get pods -w`, a line at a time.

use std::collections::{HashMap, HashSet};

use crashloop_analysis::output::{Format, plain, tidy, words};
use crashloop_analysis::{Report, Result};
use crashloop_kernel::Span;

use crate::answer::PodAnswer;
use crate::findings::finding::Finding;
use crate::findings::inquiry::Inquiry;
use crate::infer::{Explainer, Kind, Verdict};
use crate::paste::{self, Pod, Timestamp};
use crate::words::{csv, outlook, overview, pod};

/// No more of a pod's rows are kept than this. Older ones would not be weighed.
const MOST_ROWS: usize = 60;

/// A pod's namespace and name.
type Place = (Option<String>, Option<String>);

/// Follows a watch, and speaks when a pod's forecast changes. [`Explain::follow`] makes one.
///
/// [`Explain::follow`]: crate::Explain::follow
#[derive(Debug)]
pub struct Follower {
    explainer: Explainer,
    target: Option<u32>,
    connection: Vec<String>,
    /// The pods that the current table has shown. A later row of one marks a change.
    listed: HashSet<Place>,
    /// The table's header, which says what the columns of each later line are.
    header: String,
    pods: HashMap<Place, (Pod, Option<Gist>)>,
    updates: usize,
}

/// What must change for a pod to be worth another line.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Gist {
    verdict: &'static str,
    kind: Option<Kind>,
    restarts: Option<u32>,
    is_running: bool,
    wait: Option<Span>,
}

/// A pod whose forecast has changed.
#[derive(Clone, Debug)]
pub struct Update {
    pod: PodAnswer,
    outlook: Option<String>,
    is_first: bool,
}

impl Follower {
    pub(crate) fn new(explainer: Explainer, target: Option<u32>, connection: Vec<String>) -> Self {
        Self {
            explainer,
            target,
            connection,
            listed: HashSet::new(),
            header: String::new(),
            pods: HashMap::new(),
            updates: 0,
        }
    }

    /// Whether any line so far was a pod's row.
    pub fn has_seen_a_pod(&self) -> bool {
        !self.pods.is_empty()
    }

    /// Takes the next line, printed at `now` if that is known. A header begins a new watch.
    ///
    /// # Errors
    /// If the model does not take a pod's Job.
    pub fn read(&mut self, line: &str, now: Option<Timestamp>) -> Result<Vec<Update>> {
        let found = paste::read(&format!("{}\n{line}", self.header)).pods;
        if found.is_empty() && line.contains("RESTARTS") {
            line.clone_into(&mut self.header);
            self.listed.clear();
        }
        let with_rows = found.into_iter().filter(|pod| !pod.rows.is_empty());
        with_rows.filter_map(|pod| self.update(pod, now).transpose()).collect()
    }

    fn update(&mut self, mut seen: Pod, now: Option<Timestamp>) -> Result<Option<Update>> {
        let Some(mut row) = seen.rows.pop() else { return Ok(None) };
        let key = (seen.namespace.clone(), seen.name.clone());
        row.watched = !self.listed.insert(key.clone());
        let (pod, last) = self.pods.entry(key).or_insert((seen, None));
        let is_going = row.status.reason() == "Terminating";
        pod.rows.drain(
            ..if is_going { pod.rows.len() } else { pod.rows.len().saturating_sub(MOST_ROWS) },
        );
        pod.rows.push(row);

        let finding = Inquiry::new(&self.explainer, now, self.target).about(pod)?;
        let gist = Some(Gist::of(&finding)).filter(|_| is_of_note(&finding));
        if std::mem::replace(last, gist) == gist {
            return Ok(None);
        }
        self.updates += 1;
        let outlook =
            finding.outlook().map(|first| outlook::next_restart(&finding, &finding.worst, first));
        let pod = PodAnswer { line: None, ..pod::answer(&finding, &self.connection) };
        Ok(Some(Update { pod, outlook, is_first: self.updates == 1 }))
    }
}

/// A pod that is healthy, or is being created or deleted, needs no line unless it had one.
fn is_of_note(finding: &Finding<'_>) -> bool {
    finding.worst.may_loop() || finding.outlook().is_some()
}

impl Gist {
    fn of(finding: &Finding<'_>) -> Self {
        Self {
            verdict: finding.explanation().verdict.name(),
            kind: finding.outlook().map(|first| {
                if first.kind == Kind::StartedLate { Kind::Crash } else { first.kind }
            }),
            restarts: finding.cells.restarts,
            is_running: finding.worst.is_running(),
            wait: finding.outlook().and_then(|first| first.delay),
        }
    }
}

impl Update {
    /// The pod's figures.
    pub fn pod(&self) -> &PodAnswer {
        &self.pod
    }

    /// One line: of text, of JSON, or of CSV, where the first update has the header above it.
    ///
    /// # Errors
    /// If the figures do not fit in this format.
    pub fn render(&self, format: Format) -> Result<String> {
        Ok(match format {
            Format::Json => {
                let line = tidy(serde_json::to_value(&self.pod)?).to_string();
                let escaped =
                    |c: char| match plain(c.encode_utf8(&mut [0; 4])).len() == c.len_utf8() {
                        true => c.to_string(),
                        false => format!("\\u{:04x}", u32::from(c)),
                    };
                line.chars().map(escaped).collect()
            }
            Format::Csv => {
                let csv = csv::rows(std::slice::from_ref(&self.pod))?;
                csv.lines().skip(usize::from(!self.is_first)).collect::<Vec<_>>().join("\n")
            }
            Format::Markdown => {
                let item = Report::new(()).with_sentences([self.sentence()]).render(format)?;
                format!("- {}", item.trim_end())
            }
            _ => plain(&self.sentence()).into_owned(),
        })
    }

    fn sentence(&self) -> String {
        let pod = &self.pod;
        let restarts = words::counted(pod.restarts.unwrap_or(0).into(), "restart");
        let looping = if pod.verdict == Verdict::Looping { "looping, " } else { "" };
        let cause = overview::cause(pod);
        let looping = if cause.starts_with("looping") { "" } else { looping };
        let head = format!("{}, {restarts}: {looping}{cause}.", overview::name(pod));
        let target = self.pod.to_seconds.and(pod.sentences.last());
        [Some(&head), self.outlook.as_ref(), target]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    }
}
