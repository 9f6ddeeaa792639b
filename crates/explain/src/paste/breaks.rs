//! Puts back the line breaks that a paste has lost, and takes out those that it has gained.

use super::clean::Line;
use super::row;

/// The keys of a description that are read. A key comes before any other that it ends with.
const KEYS: [&str; 20] = [
    "Name:",
    "Namespace:",
    "Start Time:",
    "Init Containers:",
    "Containers:",
    "Last State:",
    "State:",
    "Reason:",
    "Message:",
    "Exit Code:",
    "Started:",
    "Finished:",
    "Ready:",
    "Restart Count:",
    "Limits:",
    "memory:",
    "Requests:",
    "Liveness:",
    "Environment:",
    "Events:",
];
/// A wrapped message is joined up to about this many bytes.
const LONGEST_MESSAGE: usize = 2000;

/// The lines as they were printed, without the empty ones. Each keeps its number in the paste.
pub(super) fn mend(mut lines: Vec<Line<'_>>) -> Vec<Line<'_>> {
    if lines.iter().any(|line| !lost_breaks(&line.text).is_empty()) {
        lines = lines.into_iter().flat_map(split).collect();
    }
    lines.retain(|line| !line.text.trim().is_empty());
    lines.dedup_by(|next, line| {
        let goes_on = is_broken_row(line, next) || is_wrapped_event(line, next);
        if goes_on {
            line.text.to_mut().extend([" ", next.text.trim_start()]);
        }
        goes_on
    });
    lines
}

fn split(line: Line<'_>) -> Vec<Line<'_>> {
    let breaks = lost_breaks(&line.text);
    if breaks.is_empty() {
        return vec![line];
    }
    let starts = [0].into_iter().chain(breaks.iter().copied());
    let ends = breaks.iter().copied().chain([line.text.len()]);
    let piece = |(start, end)| Line {
        number: line.number,
        text: str::to_owned(&line.text[start..end]).into(),
    };
    starts.zip(ends).map(piece).collect()
}

/// Where in a line others begin, in order.
fn lost_breaks(text: &str) -> Vec<usize> {
    if text.contains("││") {
        // k9s draws a border at each end of a line.
        return text.match_indices("││").map(|(at, _)| at + '│'.len_utf8()).collect();
    } else if !text.contains(": ") {
        return Vec::new();
    }
    let is_a_status =
        ["State: ", "Exit Code: ", "Restart Count: "].iter().any(|k| text.contains(k));
    let mut breaks = Vec::new();
    if is_a_status {
        let mut at = 0;
        while at < text.len() {
            let rest = &text[at..];
            let mut openings = KEYS.iter().chain(&["Normal ", "Warning "]);
            let opening = openings.find(|opening| rest.starts_with(**opening));
            breaks.extend(opening.map(|_| at));
            let skipped = opening.map_or(0, |opening| opening.trim_end().len());
            at += rest[skipped..].find(' ').map_or(rest.len(), |space| skipped + space + 1);
        }
    }
    if breaks.len() > 1 {
        return breaks;
    }
    // A description that was pasted right behind a row's AGE.
    let follows_an_age = |&at: &usize| {
        let number = text[..at].strip_suffix(['s', 'm', 'h', 'd']);
        number.is_some_and(|number| number.ends_with(|c: char| c.is_ascii_digit()))
    };
    text.find("Name: ").filter(follows_an_age).into_iter().collect()
}

/// Whether a row was broken between READY and STATUS.
fn is_broken_row(line: &Line<'_>, next: &Line<'_>) -> bool {
    line.text.split_whitespace().next_back().and_then(row::ready).is_some()
        && next.text.split_whitespace().next().is_some_and(row::is_known)
}

/// Whether an event's message goes on in the next line.
fn is_wrapped_event(line: &Line<'_>, next: &Line<'_>) -> bool {
    let is_event = |line: &Line<'_>| {
        line.text.split_whitespace().take(8).any(|word| matches!(word, "Normal" | "Warning"))
    };
    let is_cut = next.indent() > line.indent() + 3 || line.text.trim_end().ends_with([':', ',']);
    let is_output = || !next.text.contains("kubectl ") && row::anchors(&next.words()).is_empty();
    is_cut && line.text.len() < LONGEST_MESSAGE && is_event(line) && !is_event(next) && is_output()
}
