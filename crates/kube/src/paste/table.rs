//! Pod tables: their headers, the commands above them, and rows that run over a line.

use std::collections::HashSet;

use super::Printed;
use super::clean::Line;
use super::printed::is_number;
use super::roster::Roster;
use super::row::{self, Anchor, Layout, Parsed};

/// What the lines so far have said about the table that is being read.
#[derive(Debug, Default)]
pub(super) struct Reader {
    header: Option<Header>,
    /// The namespace in the command that printed it.
    namespace: Option<String>,
    /// The pods that it has shown.
    seen: HashSet<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Header {
    of_pods: bool,
    namespaced: bool,
    layout: Layout,
}

impl Reader {
    /// Reads a line, and says whether it held a row.
    pub(super) fn read(
        &mut self,
        line: &Line<'_>,
        words: &[&str],
        next: Option<&Line<'_>>,
        roster: &mut Roster,
    ) -> bool {
        let fields;
        let (mut words, mut anchors) = (words, row::anchors(words));
        if anchors.iter().all(|anchor| anchor.start == 0) && line.text.contains([',', ';', '|']) {
            fields = line.fields();
            if let found @ [_, ..] = &row::anchors(&fields)[..] {
                (words, anchors) = (&fields, found.to_vec());
            }
        }
        self.note_context(&words[..anchors.first().map_or(words.len(), |anchor| anchor.start)]);
        let in_a_table = self.header.is_some_and(|header| header.of_pods);
        if anchors.is_empty()
            && in_a_table
            && matches!(words, [_, last] | [_, _, last] if row::ready(last).is_some())
        {
            roster.unreadable(line.number, words, "the row ends after READY");
        }
        !anchors.is_empty() && self.read_rows(line, words, &anchors, next, roster)
    }

    fn note_context(&mut self, words: &[&str]) {
        let has = |column: &str| words.iter().any(|word| word.contains(column));
        if (has("NAME") || has("STATUS")) && ["READY", "RESTARTS", "AGE"].into_iter().any(has) {
            let layout = Layout { has_usage: has("CPU") || has("MEM"), lacks_age: !has("AGE") };
            self.header =
                Some(Header { of_pods: has("RESTART"), namespaced: has("NAMESPACE"), layout });
            self.seen = HashSet::new();
        } else if words.len() > 1 && words.iter().any(|word| is_verb(word)) {
            *self = Self { namespace: namespace_flag(words).map(str::to_owned), ..Self::default() };
        }
    }

    fn read_rows(
        &mut self,
        line: &Line<'_>,
        words: &[&str],
        anchors: &[Anchor],
        next: Option<&Line<'_>>,
        roster: &mut Roster,
    ) -> bool {
        let mut layout = self.header.filter(|h| h.of_pods).map(|h| h.layout).unwrap_or_default();
        layout.has_usage |= line.is_drawn();
        let namespaced = match self.header {
            Some(header) if header.namespaced || anchors[0].start != 2 => header.namespaced,
            _ => anchors[0].start == 2,
        };

        let (mut any, mut glued, mut previous) = (false, None, 0);
        for (index, &anchor) in anchors.iter().enumerate() {
            // Only the two words before the cells can name the pod, unless they belong to the row before.
            let mut names =
                words[previous.max(anchor.start.saturating_sub(2))..anchor.start].to_vec();
            if let Some(rest) = glued.take() {
                let holder = names.iter_mut().find(|word| word.ends_with(rest));
                holder.into_iter().for_each(|word| *word = rest);
            }
            let end = anchors.get(index + 1).map(|next| next.start);
            let parsed = match end {
                Some(end) => anchor.parse(&words[..end], layout, true),
                None => parse_last(anchor, words, layout, next),
            };
            match parsed {
                // Other kinds have a READY and a state too, but never a count and then an age.
                Ok(parsed) if parsed.row.age.is_some() || anchor.is_surely_a_pod(words) => {
                    glued = parsed.glued;
                    self.record(line, &names, namespaced, parsed, roster);
                }
                Err(reason) if self.expects_pod(anchor, words, &names) => {
                    roster.unreadable(line.number, &words[anchor.start - names.len()..], reason);
                }
                _ => continue,
            }
            (any, previous) = (true, anchor.start + 1);
        }
        any
    }

    fn expects_pod(&self, anchor: Anchor, words: &[&str], names: &[&str]) -> bool {
        let other_kind = names.last().is_some_and(|name| pod_name(name).contains('/'));
        let other_table = self.header.is_some_and(|h| !h.of_pods && !h.layout.lacks_age);
        anchor.is_surely_a_pod(words) && !other_kind && !other_table
    }

    fn record(
        &mut self,
        line: &Line<'_>,
        names: &[&str],
        namespaced: bool,
        parsed: Parsed<'_>,
        roster: &mut Roster,
    ) {
        let column = match names {
            [namespace, _] if namespaced && is_label(namespace) => Some(*namespace),
            _ => None,
        };
        let name = names.last().map(|name| pod_name(name));
        let index = roster.find(column.or(self.namespace.as_deref()), name, line.number);
        let mut row = parsed.row;
        row.watched = !self.seen.insert(index);
        roster.pod(index).rows.push(row);
        if let Some(cell) = parsed.edited {
            let message =
                format!("kubectl never prints an AGE like {cell}, so this row was edited");
            roster.warn(line.number, message);
        }
    }
}

/// Adds `next` to `line` if a row was broken between READY and STATUS, and says whether it did.
pub(super) fn rejoin(line: &mut Line<'_>, next: &Line<'_>) -> bool {
    let (last, first) =
        (line.text.split_whitespace().next_back(), next.text.split_whitespace().next());
    let is_broken = last.and_then(row::ready).is_some() && first.is_some_and(row::is_known);
    if is_broken {
        line.text.to_mut().extend([" ", &next.text]);
    }
    is_broken
}

/// Reads the last row of a line, which may go on in the next.
fn parse_last<'w>(
    anchor: Anchor,
    words: &[&'w str],
    layout: Layout,
    next: Option<&'w Line<'_>>,
) -> Result<Parsed<'w>, &'static str> {
    let parsed = anchor.parse(words, layout, false);
    let rest = next.map(Line::words).unwrap_or_default();
    let is_new = || {
        rest.iter().any(|word| matches!(*word, "Normal" | "Warning"))
            || !row::anchors(&rest).is_empty()
    };
    let Some(&first) = rest.first().filter(|_| !layout.has_usage) else { return parsed };
    let lacks_age = match &parsed {
        Ok(Parsed { final_age: Some(age), .. }) => {
            let continues =
                Printed::from_cell(&format!("{age}{first}")).is_some() && first.len() > 1;
            return if continues && !is_new() {
                Err("AGE is wrapped onto the next line")
            } else {
                parsed
            };
        }
        Ok(parsed) => parsed.row.age.is_none(),
        Err(reason) => *reason == row::CUT && words.last().is_some_and(|word| is_number(word)),
    };
    // A break between two cells loses nothing.
    if lacks_age && (first.starts_with('(') || Printed::from_cell(first).is_some()) && !is_new() {
        return anchor.parse(&[words, &rest].concat(), layout, false).or(parsed);
    }
    parsed
}

/// Whether it is a word of a command that lists pods, or a usual alias of one.
fn is_verb(word: &str) -> bool {
    matches!(word, "get" | "describe" | "kgp" | "kgpo" | "kgpa" | "kga")
}

fn namespace_flag<'w>(words: &[&'w str]) -> Option<&'w str> {
    let command = words.iter().zip(words.iter().skip(1).chain(&[""]));
    let mut values = command.take_while(|(word, _)| **word != "grep").map(|(word, next)| {
        let value = word.strip_prefix("--namespace").or(word.strip_prefix("-n"))?;
        Some(if value.is_empty() { *next } else { value.trim_start_matches('=') })
    });
    values.find_map(|value| value.filter(|value| is_label(value)))
}

/// Whether it could be a namespace. A bare number is more likely that of a line.
fn is_label(word: &str) -> bool {
    word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && word.contains(char::is_alphabetic)
        && !word.starts_with('-')
}

/// A name without the `pod/` of `get all`, or the line number of `grep -n`.
fn pod_name(word: &str) -> &str {
    let numbered = word.split_once(':').filter(|(number, _)| number.parse::<u32>().is_ok());
    let word = numbered.map_or(word, |(_, name)| name);
    ["pod/", "pods/", "po/"].iter().find_map(|kind| word.strip_prefix(kind)).unwrap_or(word)
}
