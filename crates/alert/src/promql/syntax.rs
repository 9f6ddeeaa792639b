//! Parsing. promql-parser reads Rust's regular expressions and only plain durations, so Go's
//! patterns and Prometheus' duration expressions are dealt with before it sees the text.

use std::ops::Range;

use promql_parser::label::MatchOp;
use promql_parser::parser::{self, Expr};
use promql_parser::util::unquote_string;
use regex::Regex;

use super::compile::unsupported;
use super::go_regex;
use super::locate::SyntaxError;
use super::operator::constant;
use super::rewrite::each_selector;
use super::tokens::{Token, check_limits, tokens};

const MOST_BYTES: usize = 32 << 10;
/// Prometheus 2 has this function, and the parser does not.
const RETIRED_FUNCTION: &str = "holt_winters";
/// What a duration expression may call.
const DURATION_FUNCTIONS: [&str; 4] = ["step", "range", "min_of", "max_of"];

#[derive(Clone, Debug)]
pub(crate) struct Parsed {
    /// The syntax tree, or why valid PromQL has none.
    pub tree: Result<Expr, String>,
    /// Whether a duration was an expression, such as `5m * 2`.
    pub computes_durations: bool,
}

/// Text to put in place of a stretch of the expression.
type Edit = (Range<usize>, String);

pub(crate) fn parse(text: &str) -> Result<Parsed, SyntaxError> {
    if text.len() > MOST_BYTES {
        let message = format!("it is longer than {} KiB; split the rule", MOST_BYTES >> 10);
        return Err(SyntaxError::at(text, 0, message));
    }
    let tokens = tokens(text);
    check_limits(&tokens).map_err(|(offset, message)| SyntaxError::at(text, offset, message))?;
    let refused = |function: &str| {
        let tree = Err(unsupported(format_args!("the function {function}")));
        Ok(Parsed { tree, computes_durations: false })
    };

    let mut edits = Vec::new();
    for duration in duration_expressions(&tokens) {
        if let Some(function) = duration.iter().find(|token| token.is_any(&DURATION_FUNCTIONS)) {
            return refused(function.text);
        }
        edits.extend(computed(text, duration)?);
    }
    let computes_durations = !edits.is_empty();
    let patterns = set_patterns_aside(text, &tokens, &mut edits)?;

    match parser::parse(&edited(text, edits)) {
        Ok(mut tree) => {
            put_patterns_back(&mut tree, &patterns);
            Ok(Parsed { tree: Ok(tree), computes_durations })
        }
        Err(message) if message.ends_with(&format!("name '{RETIRED_FUNCTION}'")) => {
            refused(RETIRED_FUNCTION)
        }
        Err(message) => Err(SyntaxError::of_parser(text, &tokens, &message)),
    }
}

fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(stretch, _)| stretch.start);
    let mut edited = String::new();
    let mut done = 0;
    for (stretch, new) in edits {
        edited.extend([text.get(done..stretch.start).unwrap_or_default(), &new]);
        done = stretch.end;
    }
    edited + &text[done..]
}

/// The ranges, steps and offsets that are more than one token long.
fn duration_expressions<'t>(tokens: &'t [Token<'t>]) -> Vec<&'t [Token<'t>]> {
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let rest = &tokens[index + 1..];
        if token.text == "[" {
            let inside = rest.split(|token| token.is_any(&["[", "]"])).next().unwrap_or_default();
            found.extend(inside.split(|token| token.text == ":"));
        } else if token.is_any(&["offset"]) && rest.first().is_some_and(|next| next.text == "(") {
            let mut depth = 0;
            let end = rest.iter().position(|token| {
                depth += i32::from(token.text == "(") - i32::from(token.text == ")");
                depth == 0
            });
            found.extend(end.map(|end| &rest[..=end]));
        }
    }
    found.retain(|duration| duration.len() > 1);
    found
}

/// A duration expression as one duration. What is not one is left for the parser to refuse.
fn computed(text: &str, duration: &[Token]) -> Result<Option<Edit>, SyntaxError> {
    let [first, .., last] = duration else { return Ok(None) };
    let stretch = first.offset..last.end();
    let is_arithmetic = |token: &Token| !token.text.starts_with(['"', '\'', '`']);
    let parsed = duration.iter().all(is_arithmetic).then(|| parser::parse(&text[stretch.clone()]));
    match parsed.and_then(Result::ok).as_ref().and_then(constant) {
        None => Ok(None),
        Some(seconds) if (0.001..=f64::from(u32::MAX)).contains(&seconds.abs()) => {
            let sign = if seconds < 0.0 { "-" } else { "" };
            let millis = (seconds.abs() * 1e3).round() as u64;
            Ok(Some((stretch, format!(" {sign}{}s{}ms ", millis / 1000, millis % 1000))))
        }
        Some(_) => Err(SyntaxError::at(text, first.offset, "this is out of range for a time")),
    }
}

/// Compiles each matcher's pattern, and leaves its number in the text.
fn set_patterns_aside(
    text: &str,
    tokens: &[Token],
    edits: &mut Vec<Edit>,
) -> Result<Vec<(String, Regex)>, SyntaxError> {
    let mut patterns = Vec::new();
    for pair in tokens.windows(2).filter(|two| two[0].is_any(&["=~", "!~"]) && two[1].is_string()) {
        let at_fault = |message| SyntaxError::at(text, pair[1].offset, message);
        let pattern = unquote_string(pair[1].text).map_err(at_fault)?;
        let regex = go_regex::parse(&pattern).map_err(at_fault)?;
        edits.push((pair[1].offset..pair[1].end(), format!("\"{}\"", patterns.len())));
        patterns.push((pattern, regex));
    }
    Ok(patterns)
}

fn put_patterns_back(tree: &mut Expr, patterns: &[(String, Regex)]) {
    each_selector(tree, |selector, _| {
        let alternatives = selector.matchers.or_matchers.iter_mut().flatten();
        for matcher in selector.matchers.matchers.iter_mut().chain(alternatives) {
            let pattern = matcher.value.parse().ok().and_then(|number: usize| patterns.get(number));
            if let (MatchOp::Re(regex) | MatchOp::NotRe(regex), Some(pattern)) =
                (&mut matcher.op, pattern)
            {
                (matcher.value, *regex) = pattern.clone();
            }
        }
    });
}
