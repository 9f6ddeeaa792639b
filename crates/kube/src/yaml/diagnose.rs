//! From a parser's complaint to the likely cause and its fix.

use serde_saphyr::granit_parser::{ErrorKind as Fault, ScanError};

use super::limits;
use crate::{ErrorKind, ReadError};

/// How far above a parser's complaint its cause is looked for.
const LINES_BACK: usize = 3;

pub(super) fn yaml(text: &str, lines_before: usize, error: &ScanError) -> ReadError {
    let last = text.trim_end().lines().count().max(1);
    let line = error.marker().line().clamp(1, last);
    if matches!(error.kind(), Fault::RecursionLimitExceeded) {
        return limits::too_deep(u32::try_from(lines_before + line).unwrap_or(u32::MAX));
    }
    template(text, lines_before, Some(lines_before + line)).unwrap_or_else(|| {
        let source = text.lines().nth(line - 1).unwrap_or_default();
        let message = format!("not valid YAML ({}); {}", error.info(), fix(error.kind(), source));
        ReadError::new(ErrorKind::Syntax, Some(lines_before + line), message)
    })
}

fn fix(fault: &Fault, source: &str) -> &'static str {
    let indentation = &source[..source.len() - source.trim_start().len()];
    match fault {
        _ if indentation.contains('\t') => "indent with spaces, not tabs",
        _ if source.starts_with("<<<<<<<") || source.starts_with("=======") => {
            "resolve the merge conflict"
        }
        _ if source.contains(['“', '”', '‘', '’']) => {
            "replace the curly quotes with straight ones"
        }
        Fault::UnknownAnchor => "define the &anchor above its *alias, in the same document",
        Fault::UnclosedQuotedScalar
        | Fault::InvalidQuotedScalarIndent
        | Fault::DocumentIndicatorInQuotedScalar => "close the quote on this line or above",
        Fault::UnclosedFlowCollection { .. }
        | Fault::MismatchedFlowCollectionEnd { .. }
        | Fault::ExpectedFlowMappingSeparator
        | Fault::ExpectedFlowSequenceSeparator => "check the commas and brackets here and above",
        Fault::UnknownQuotedScalarEscape => "double the backslash, or use single quotes",
        _ => "check the indentation, colons and quotes on this line and the one above",
    }
}

pub(super) fn json(text: &str, error: &serde_json::Error) -> ReadError {
    template(text, 0, Some(error.line())).unwrap_or_else(|| {
        let complaint = error.to_string();
        let cause = complaint.split(" at line ").next().unwrap_or_default();
        let message = if error.is_eof() {
            "the JSON stops before its end; save or copy it again, whole".to_owned()
        } else if is_at_comment(text, error) {
            "JSON has no comments; remove this one".to_owned()
        } else {
            format!("not valid JSON ({cause}); check the text at column {}", error.column())
        };
        ReadError::new(ErrorKind::Syntax, Some(error.line()), message)
    })
}

pub(super) fn is_at_comment(text: &str, error: &serde_json::Error) -> bool {
    let source = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    source.as_bytes().get(error.column().saturating_sub(1)) == Some(&b'/')
}

/// The error for a template's action at or just above `line`, if there is one.
///
/// Only the neighbourhood counts: rendered files hold `{{ }}` too, in alerts and ConfigMaps.
pub(super) fn template(text: &str, lines_before: usize, line: Option<usize>) -> Option<ReadError> {
    let line = line?.saturating_sub(lines_before);
    let nearby = (1..).zip(text.lines()).take(line + 1).skip(line.saturating_sub(LINES_BACK + 1));
    let (line, _) = nearby.into_iter().find(|(_, source)| has_action(source))?;
    Some(unrendered(lines_before + line))
}

pub(super) fn unrendered(line: usize) -> ReadError {
    let message =
        "this is an unrendered Helm template; render it with `helm template` and pass the output";
    ReadError::new(ErrorKind::Template, Some(line), message)
}

fn has_action(source: &str) -> bool {
    let Some((before, action)) = source.split_once("{{") else { return false };
    let before = before.trim();
    let starts_value = before.is_empty() || before.ends_with([':', '-', '[', ',']);
    let helm = [".Values", ".Release", ".Chart", "include ", "template "];
    let alert = ["$labels", "$value"];
    !before.starts_with('#')
        && !alert.iter().any(|word| action.contains(word))
        && (starts_value || helm.iter().any(|word| action.contains(word)))
}
