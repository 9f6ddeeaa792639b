//! Pod tables: their headers, the commands above them, and rows that run over a line.

use std::collections::HashSet;

use super::clean::Line;
use super::command::{Command, is_label};
use super::printed::is_number;
use super::roster::Roster;
use super::row::{self, Anchor, Layout, Parsed};
use super::{Printed, name};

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
    /// Where RESTARTS is, in a table that has no STATUS.
    bare_count: Option<usize>,
    /// How many columns stand between NAME and READY.
    extra: usize,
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
                words = &fields;
                anchors = found.to_vec();
            }
        }
        self.note_context(&words[..anchors.first().map_or(words.len(), |anchor| anchor.start)]);
        if let (true, Some(header)) = (anchors.is_empty(), self.header)
            && let Some((names, parsed)) =
                header.bare_count.and_then(|at| row::without_status(words, at))
        {
            self.record(
                line,
                &names[..names.len().min(1 + usize::from(header.namespaced))],
                header.namespaced,
                parsed,
                roster,
            );
            return true;
        }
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
            let position = |column| words.iter().position(|word| word.ends_with(column));
            let between = position("NAME").zip(position("READY"));
            let extra = between.map_or(0, |(name, ready)| ready.saturating_sub(name + 1));
            // k9s has a column there that holds only a dot.
            let extra = if has("PF") { 0 } else { extra };
            let of_pods = has("RESTART");
            let namespaced = has("NAMESPACE");
            let bare_count = position("RESTARTS").filter(|_| !has("STATUS"));
            self.header = Some(Header { of_pods, namespaced, bare_count, extra, layout });
            self.seen = HashSet::new();
        } else if let Some(command) = Command::parse(words) {
            *self = Self { namespace: command.namespace.map(str::to_owned), ..Self::default() };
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
        let extra = self.extra_columns(&words[..anchors[0].start]);
        let namespaced =
            anchors[0].start - extra == 2 || self.header.is_some_and(|header| header.namespaced);

        let mut any = false;
        let mut glued = None;
        let mut previous = 0;
        for (index, &anchor) in anchors.iter().enumerate() {
            // Only the two words before the cells can name the pod, unless they belong to the row
            // before.
            let named = anchor.start - if index == 0 { extra } else { 0 };
            let mut names = words[previous.max(named.saturating_sub(2))..named].to_vec();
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
                    roster.unreadable(line.number, &words[named - names.len()..], reason);
                }
                _ => continue,
            }
            any = true;
            previous = anchor.start + 1;
        }
        any
    }

    /// How many of the words before READY follow the pod's name.
    fn extra_columns(&self, before: &[&str]) -> usize {
        let by_header = self.header.map_or(0, |header| header.extra);
        if by_header > 0 && before.len() > by_header {
            return by_header;
        }
        if before.len() < 2 || !before.last().is_some_and(|word| is_number(word)) {
            return 0;
        }
        // A number is no name. Controllers give names of many parts.
        let words = before.iter().enumerate().filter(|(_, word)| is_label(pod_name(word)));
        let likeliest = words.max_by_key(|(_, word)| word.matches('-').count());
        likeliest.map_or(0, |(at, _)| before.len() - 1 - at)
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
        let mut index = roster.find(column.or(self.namespace.as_deref()), name, line.number);
        let mut row = parsed.row;
        if !self.seen.contains(&index) {
            index = roster.owner_of_row(index, &row, line.number);
        }
        row.watched = !self.seen.insert(index);
        let pod = roster.pod(index);
        // Most pods have one row, and there may be very many pods.
        pod.rows.reserve_exact(usize::from(pod.rows.is_empty()));
        pod.rows.push(row);
        pod.node = parsed.node.map(str::to_owned).or(pod.node.take());
        if let Some(cell) = parsed.edited {
            let message =
                format!("kubectl never prints an AGE like {cell}, so this row was edited");
            roster.warn(line.number, message);
        }
    }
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

/// A name without the `pod/` of `get all`, or the line number of `grep -n`.
fn pod_name(word: &str) -> &str {
    let numbered = word.split_once(':').filter(|(number, _)| number.parse::<u32>().is_ok());
    name::bare(numbered.map_or(word, |(_, name)| name))
}
