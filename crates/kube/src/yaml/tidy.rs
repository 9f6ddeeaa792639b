//! Undoes what copying from a web page, a chat or a terminal does to YAML. Every line keeps its number.

use std::borrow::Cow;

const NO_BREAK_SPACE: char = '\u{a0}';

pub(super) fn tidy(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text.trim_start_matches('\u{feff}'));
    if text.contains(NO_BREAK_SPACE) {
        text = text.replace(NO_BREAK_SPACE, " ").into();
    }
    if text.lines().any(is_wrapping) {
        text = rewrite(&text, |line| if is_wrapping(line) { "" } else { line }).into();
    }
    // An indented `---` would no longer part two documents.
    let margin = margin(&text);
    if margin > 0 {
        text = rewrite(&text, |line| line.get(margin..).unwrap_or_default()).into();
    }
    text
}

/// Whether it is a Markdown fence, a remark above JSON, or the command whose output follows.
fn is_wrapping(line: &str) -> bool {
    ["```", "// ", "$ kubectl ", "$ helm ", "$ oc ", "$ cat "]
        .iter()
        .any(|start| line.starts_with(start))
}

/// How many spaces every line starts with.
fn margin(text: &str) -> usize {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0)
}

fn rewrite(text: &str, change: impl Fn(&str) -> &str) -> String {
    text.lines().flat_map(|line| [change(line), "\n"]).collect()
}
