//! One row of a pod table. Cells are found by their form, never by their column.

use super::printed::is_number;
use super::{Printed, Status};

/// One row of `kubectl get pods`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// READY: how many containers are ready, and how many there are.
    pub ready: Option<(u32, u32)>,
    /// STATUS
    pub status: Status,
    /// RESTARTS
    pub restarts: u32,
    /// The "(X ago)" in RESTARTS.
    pub ago: Option<Printed>,
    /// AGE
    pub age: Option<Printed>,
    /// Whether it follows a row of the same pod in the same table, as in a watch.
    pub watched: bool,
}

impl Row {
    /// A row with only these two cells.
    pub fn new(status: Status, restarts: u32) -> Self {
        Self { ready: None, status, restarts, ago: None, age: None, watched: false }
    }
}

/// Where a row is among the words of a line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    /// The first cell after the name.
    pub start: usize,
    ready: Option<(u32, u32)>,
    status: usize,
    /// Whether RESTARTS comes before STATUS, as k9s may have it.
    swapped: bool,
}

/// What is known about the table's columns.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    /// Other figures stand between RESTARTS and AGE, and a narrow screen may have cut AGE off.
    pub has_usage: bool,
    pub lacks_age: bool,
}

/// A row, and what it leaves over.
#[derive(Debug)]
pub(super) struct Parsed<'w> {
    pub row: Row,
    /// The text of AGE, if it is the last word.
    pub final_age: Option<&'w str>,
    /// The first word of another row, if it was glued to AGE.
    pub glued: Option<&'w str>,
    /// A time that is finer than kubectl prints it.
    pub edited: Option<&'w str>,
    /// NODE, which follows IP.
    pub node: Option<&'w str>,
}

pub(super) const CUT: &str = "the row is cut or wrapped";

/// The rows in a line: usually one or none, more if line breaks were lost.
pub(super) fn anchors(words: &[&str]) -> Vec<Anchor> {
    let word = |index: usize| words.get(index).copied().unwrap_or_default();
    let mut found: Vec<Anchor> = Vec::new();
    for start in 0..words.len() {
        if found.last().is_some_and(|last| start <= last.status) {
            continue;
        }
        let ready = ready(word(start));
        let after_count = || start + 2 + ago_words(words.get(start + 2..).unwrap_or_default());
        let (status, swapped) = match ready {
            Some(_) if is_status(word(start + 1)) => (start + 1, false),
            Some(_) if is_count(word(start + 1)) && is_known(word(after_count())) => {
                (after_count(), true)
            }
            // Without READY, only the whole of a row sets it apart from prose.
            None if is_count(word(start + 1))
                && is_known(word(start))
                && (word(start + 2).starts_with('(') || age(word(start + 2)).is_some()) =>
            {
                (start, false)
            }
            _ => continue,
        };
        found.push(Anchor { start, ready, status, swapped });
    }
    found
}

impl Anchor {
    /// Whether its STATUS is, or begins like, that of a pod.
    pub(super) fn is_surely_a_pod(self, words: &[&str]) -> bool {
        let status = Status::new(words[self.status]);
        status.is_known() || status.is_cut()
    }

    /// Reads the row from `words`, which end where the next row's cells begin, if `joined`.
    pub(super) fn parse<'w>(
        self,
        words: &[&'w str],
        layout: Layout,
        joined: bool,
    ) -> Result<Parsed<'w>, &'static str> {
        let mut cells: Vec<&str> = words[self.status + 1..].to_vec();
        if self.swapped {
            cells.splice(..0, words[self.start + 1..self.status].iter().copied());
        }
        let mut cells = cells.into_iter().flat_map(unglue);
        let count = cells.next().ok_or("the row ends after STATUS")?;
        let restarts = count.parse().ok().filter(|_| is_number(count));
        let restarts = restarts.ok_or("RESTARTS is not a count")?;
        let mut row =
            Row { ready: self.ready, ..Row::new(Status::new(words[self.status]), restarts) };

        let cells: Vec<&str> = cells.collect();
        let (ago, rest) = cells.split_at(ago_words(&cells));
        if let [time, _] = ago {
            let time = time.trim_start_matches('(');
            row.ago = Printed::from_cell(time);
            if row.ago.is_none() && !is_placeholder(time) {
                return Err("the time in RESTARTS is not one that kubectl prints");
            }
        }

        let (cell, glued) = find_age(rest, layout, joined, !ago.is_empty())?;
        row.age = cell.and_then(|cell| {
            let age = age(cell)?;
            Some(if ago.is_empty() && restarts > 0 { age.or_older(cell) } else { age })
        });
        let is_too_fine = |cell: &&str| {
            let time = Printed::from_cell(cell);
            time.is_some_and(|time| time.step < crashloop_kube::duration::resolution(time.value))
        };
        let final_age = cell.filter(|_| rest.len() == 1);
        let node = rest.windows(2).find(|pair| is_address(pair[0])).map(|pair| pair[1]);
        let node = node.filter(|node| !node.starts_with('<') && !joined);
        Ok(Parsed { row, final_age, glued, edited: cell.filter(is_too_fine), node })
    }
}

/// A row of a table with no STATUS column, whose count is at `column`, and the words before that.
pub(super) fn without_status<'a, 'w>(
    words: &'a [&'w str],
    column: usize,
) -> Option<(&'a [&'w str], Parsed<'w>)> {
    let (before, [count, after @ ..]) = words.split_at_checked(column)? else { return None };
    let restarts = count.parse().ok().filter(|_| is_number(count) && column > 0)?;
    // Another column, or the writer's own note, may have the status all the same.
    let status =
        words[1..].iter().map(|word| word.trim_matches(['(', ')'])).find(|word| is_known(word));
    let (ago, rest) = after.split_at(ago_words(after));
    let row = Row {
        ready: before.iter().find_map(|word| ready(word)),
        ago: ago.first().and_then(|time| Printed::from_cell(time.trim_start_matches('('))),
        age: rest.first().and_then(|cell| age(cell)),
        ..Row::new(Status::new(status.unwrap_or_default()), restarts)
    };
    Some((before, Parsed { row, final_age: None, glued: None, edited: None, node: None }))
}

/// The AGE among the cells after RESTARTS, and what was glued to it.
fn find_age<'w>(
    cells: &[&'w str],
    layout: Layout,
    joined: bool,
    has_ago: bool,
) -> Result<(Option<&'w str>, Option<&'w str>), &'static str> {
    let cells: Vec<&str> =
        cells.iter().map(|cell| cell.trim_end_matches([',', ';', '.', '|'])).collect();
    let last_time = || cells.iter().copied().rfind(|cell| Printed::from_cell(cell).is_some());
    match cells[..] {
        [first, ..] if first.starts_with('(') => Err(CUT),
        _ if layout.has_usage => Ok((last_time(), None)),
        // The count itself may have been cut, unless something shows that the row is whole.
        [] if has_ago || layout.lacks_age => Ok((None, None)),
        [] => Err(CUT),
        [first, ..] if age(first).is_some() => Ok((Some(first), None)),
        [first, ..] if is_placeholder(first) || layout.lacks_age => Ok((None, None)),
        [first, second, ..] if is_number(first) && is_number(second) => Ok((last_time(), None)),
        [first, ..] => {
            let splits = (2..first.len().min(12)).rev().filter_map(|at| first.split_at_checked(at));
            let mut splits = splits.filter(|(age, _)| Printed::from_cell(age).is_some());
            match splits.next() {
                // Ctrl-C is echoed where the cursor stands.
                Some((age, rest)) if rest.starts_with("^C") => Ok((Some(age), None)),
                Some((age, name)) if joined => Ok((Some(age), Some(name))),
                _ => Err("AGE is cut or wrapped"),
            }
        }
    }
}

fn is_address(cell: &str) -> bool {
    let is_masked = |part: &str| is_number(part) || part.bytes().all(|b| matches!(b, b'*' | b'x'));
    (cell.split('.').count() == 4 && cell.split('.').all(is_masked))
        || cell.parse::<std::net::Ipv6Addr>().is_ok()
}

fn age(cell: &str) -> Option<Printed> {
    Printed::from_cell(cell).or_else(|| Printed::from_cut_cell(cell))
}

/// Parts `4(56s` and `ago)2m34s`.
fn unglue(word: &str) -> impl Iterator<Item = &str> {
    let at = if word.starts_with("ago)") { Some(4) } else { word.find('(') };
    let (first, second) = word.split_at(at.unwrap_or(0));
    [first, second].into_iter().filter(|part| !part.is_empty())
}

/// How many words at the start of `cells` make up "(X ago)".
fn ago_words(cells: &[&str]) -> usize {
    match cells {
        ["(ago)", ..] => 1,
        [_, "ago)", ..] => 2,
        [time, "ago", ..] if !time.starts_with('(') => 2,
        _ => 0,
    }
}

/// What kubectl prints for a time that it cannot give. Web pages drop it as if it were a tag.
fn is_placeholder(cell: &str) -> bool {
    matches!(cell, "" | "<invalid>" | "<unknown>" | "n/a")
}

pub(super) fn ready(word: &str) -> Option<(u32, u32)> {
    let (ready, total) = word.split_once('/').filter(|(a, b)| is_number(a) && is_number(b))?;
    Some((ready.parse().ok()?, total.parse().ok()?))
}

fn is_count(word: &str) -> bool {
    word.split('(').next().is_some_and(is_number)
}

pub(super) fn is_known(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && Status::new(word).is_known()
}

fn is_status(word: &str) -> bool {
    let in_a_reason = |c: char| c.is_ascii_alphanumeric() || matches!(c, ':' | '/' | '-');
    (word.starts_with(|c: char| c.is_ascii_uppercase()) && word.chars().all(in_a_reason))
        || is_known(word)
}
