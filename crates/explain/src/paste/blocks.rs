//! Finds JSON and YAML among prompts, prose and tables.

use std::ops::Range;

use super::clean::Line;

/// Keys that only pods, their events, Jobs and nodes have.
const SIGNS: [&str; 10] = [
    "restartCount",
    "phase:",
    "\"phase\"",
    "lastState",
    "exitCode",
    "waiting",
    "involvedObject",
    "regarding",
    "backoffLimit",
    "kubeletVersion",
];

/// The stretches of lines that look like data about the status of pods.
pub(super) fn find(lines: &[Line<'_>]) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut start = 0;
    while let Some(first) = lines.get(start) {
        let rest = lines[start + 1..].iter();
        let length = match Syntax::opened_by(first) {
            Some(syntax) => rest.take_while(|line| syntax.goes_on(line, first.indent())).count(),
            None => {
                start += 1;
                continue;
            }
        };
        let block = start..start + 1 + length;
        start = block.end;
        let has = |text: &str| lines[block.clone()].iter().any(|line| line.text.contains(text));
        if SIGNS.into_iter().any(has) {
            blocks.push(block);
        }
    }
    blocks
}

#[derive(Clone, Copy, Debug)]
enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    fn opened_by(line: &Line<'_>) -> Option<Self> {
        let text = line.text.trim();
        let inner = text.strip_prefix('[').map_or(text, str::trim_start);
        if text == "[" || inner.starts_with('{') || is_json_key(text) {
            Some(Self::Json)
        } else {
            is_yaml_key(text).then_some(Self::Yaml)
        }
    }

    fn goes_on(self, line: &Line<'_>, margin: usize) -> bool {
        let text = line.text.trim();
        let at_margin = match self {
            Self::Json => text.starts_with(['"', '{', '}', ']']) || text == "[",
            // A piece may begin deep inside a status, and climb out of it.
            Self::Yaml => is_yaml_key(text) || (line.indent() == margin && text.starts_with('-')),
        };
        text.is_empty() || line.indent() > margin || at_margin
    }
}

fn is_json_key(text: &str) -> bool {
    text.starts_with('"') && text.contains("\":")
}

/// The API's keys are one word in lower camel case, which those of `describe` are not.
fn is_yaml_key(text: &str) -> bool {
    let text = text.strip_prefix("- ").unwrap_or(text);
    text.split_once(':').is_some_and(|(key, value)| {
        key.starts_with(|c: char| c.is_ascii_lowercase())
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && (value.is_empty() || value.starts_with(' '))
    })
}
