//! Parsing, with the limits and the error positions that promql-parser lacks.

use promql_parser::parser::{self, Expr};

/// The parser and every walk of its tree recurse, so these bound the depth of the stack.
const MOST_NESTING: usize = 64;
const MOST_OPERATORS: usize = 256;
const MOST_BYTES: usize = 32 << 10;
/// The parser panics on a time that overflows.
const MOST_SECONDS: f64 = 1e12;

/// Prometheus 2 has this function, and the parser does not.
pub(in crate::alert) const RETIRED_FUNCTION: &str = "holt_winters";

/// What the parser says when the grammar has no rule for a token.
const UNGRAMMATICAL: &str = "invalid promql query";
/// One of these, then the open brackets closed, then one of the endings, completes any sound start.
const FILLERS: [&str; 7] = ["", "x", "5m", "\"\"", "=\"\"", "(x)", "()"];
const ENDINGS: [&str; 3] = ["", "x", "(x)"];

/// Why some text is not PromQL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column} of the expression: {message}")]
#[non_exhaustive]
pub struct SyntaxError {
    /// The line of the expression, counted from 1.
    pub line: usize,
    /// The character of that line, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub message: String,
}

impl SyntaxError {
    fn at(text: &str, offset: usize, message: impl Into<String>) -> Self {
        let lines = text[..offset].split('\n');
        let column = lines.clone().next_back().map_or(0, |line| line.chars().count()) + 1;
        Self { line: lines.count(), column, message: message.into() }
    }
}

#[derive(Clone, Copy)]
struct Token<'t> {
    offset: usize,
    text: &'t str,
}

/// The syntax tree, or `None` if the text calls [`RETIRED_FUNCTION`].
pub(in crate::alert) fn parse(text: &str) -> Result<Option<Expr>, SyntaxError> {
    if text.len() > MOST_BYTES {
        let message = format!("it is longer than {} KiB; split the rule", MOST_BYTES >> 10);
        return Err(SyntaxError::at(text, 0, message));
    }
    let tokens = tokens(text);
    check_limits(&tokens).map_err(|(offset, message)| SyntaxError::at(text, offset, message))?;
    match parser::parse(text) {
        Ok(expr) => Ok(Some(expr)),
        Err(message) if message.ends_with(&format!("name '{RETIRED_FUNCTION}'")) => Ok(None),
        Err(message) => Err(locate(text, &tokens, &message)),
    }
}

/// Cuts the text where PromQL's lexer would, leaving out space and comments.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let (mut offset, mut in_range) = (0, false);
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let is_word = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c);
        let length = match first {
            '#' => rest.find(['\n', '\r']),
            '"' | '\'' | '`' => string_length(rest, first),
            '0'..='9' | '.' => number_length(rest),
            ':' if in_range => Some(1),
            _ if is_word(first) || first == ':' => rest.find(|c| !is_word(c) && c != ':'),
            '=' | '!' | '<' | '>' if rest[1..].starts_with(['=', '~']) => Some(2),
            _ => Some(first.len_utf8()),
        };
        let token = &rest[..length.unwrap_or(rest.len())];
        if first != '#' && !first.is_ascii_whitespace() {
            tokens.push(Token { offset, text: token });
        }
        in_range = first == '[' || in_range && first != ']';
        offset += token.len();
    }
    tokens
}

fn string_length(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    let close = text[1..].find(|c| {
        let closes = c == quote && !escaped;
        escaped = c == '\\' && !escaped && quote != '`';
        closes
    });
    close.map(|close| close + 2)
}

fn number_length(text: &str) -> Option<usize> {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    let mut before = ' ';
    text.find(|c: char| {
        let is_exponent_sign = "+-".contains(c) && "eE".contains(before) && !is_hex;
        before = c;
        !(c.is_ascii_alphanumeric() || c == '.' || is_exponent_sign)
    })
}

fn check_limits(tokens: &[Token]) -> Result<(), (usize, String)> {
    let (mut nesting, mut operators, mut time_is_next) = (0_usize, 0, false);
    for token in tokens {
        let word = token.text.to_ascii_lowercase();
        match word.as_str() {
            "(" => nesting += 1,
            ")" => nesting = nesting.saturating_sub(1),
            "+" | "-" | "*" | "/" | "%" | "^" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "["
            | "and" | "or" | "unless" | "atan2" => operators += 1,
            _ => {}
        }
        let seconds = word.parse::<f64>().ok().filter(|_| time_is_next);
        let message = if nesting > MOST_NESTING {
            format!("brackets nest more than {MOST_NESTING} deep; simplify the rule")
        } else if operators > MOST_OPERATORS {
            format!("it has more than {MOST_OPERATORS} operators; split the rule")
        } else if seconds.is_some_and(|seconds| !(0.0..=MOST_SECONDS).contains(&seconds)) {
            format!("{} is out of range for a time", token.text)
        } else {
            time_is_next = matches!(word.as_str(), "[" | ":" | "offset" | "@")
                || time_is_next && matches!(word.as_str(), "+" | "-");
            continue;
        };
        return Err((token.offset, message));
    }
    Ok(())
}

/// Finds the first token after which no way of going on avoids the parser's `message`.
fn locate(text: &str, tokens: &[Token], message: &str) -> SyntaxError {
    let completed = |count: usize| complete(text, &tokens[..count]);
    let counts: Vec<usize> = (1..=tokens.len()).collect();
    let sound = counts.partition_point(|&count| {
        completed(count).is_some_and(|parsed| parsed.err().is_none_or(|other| other != message))
    });
    let Some(token) = tokens.get(sound) else {
        let message = match closers(tokens).chars().next() {
            _ if tokens.is_empty() => "it is empty".to_owned(),
            Some(closer) => format!("it ends too soon; a `{closer}` is missing"),
            None => "it ends too soon".to_owned(),
        };
        return SyntaxError::at(text, text.trim_end().len(), message);
    };
    if completed(sound + 1).is_none() {
        return SyntaxError::at(text, token.offset, unexpected(token.text));
    }
    let culprit = if token.text == "(" { tokens[sound.saturating_sub(1)] } else { *token };
    SyntaxError::at(text, culprit.offset, message)
}

/// Parses the first grammatical expression that starts with these tokens, if there is one.
fn complete(text: &str, tokens: &[Token]) -> Option<Result<Expr, String>> {
    let start = &text[..tokens.last().map_or(0, |last| last.offset + last.text.len())];
    let closers = closers(tokens);
    let all = ENDINGS.iter().flat_map(|ending| FILLERS.map(|filler| (filler, ending)));
    all.map(|(filler, ending)| format!("{start} {filler}{closers} {ending}"))
        .filter(|whole| parser::lexer(whole).is_ok())
        .map(|whole| parser::parse(&whole))
        .find(|parsed| !matches!(parsed, Err(message) if message == UNGRAMMATICAL))
}

/// What closes the brackets that are still open, innermost first.
fn closers(tokens: &[Token]) -> String {
    let mut open = Vec::new();
    for token in tokens {
        match token.text {
            "(" => open.push(')'),
            "[" => open.push(']'),
            "{" => open.push('}'),
            ")" | "]" | "}" => drop(open.pop()),
            _ => {}
        }
    }
    open.iter().rev().collect()
}

fn unexpected(token: &str) -> String {
    let hint = match token.chars().next().unwrap_or(' ') {
        quote @ ('"' | '\'' | '`') if string_length(token, quote).is_none() => {
            return format!("this string has no closing {quote}");
        }
        '$' => "; put a value in place of the variable",
        '{' => "; if this is a template, render it first",
        '=' if token == "=" => "; to compare, write ==",
        '“' | '”' | '‘' | '’' => "; use straight quotes",
        '0'..='9' if token.ends_with(char::is_alphabetic) => "; a range is written like [5m]",
        space if space.is_whitespace() => {
            return format!("unexpected {space:?}; use a plain space");
        }
        _ => "",
    };
    format!("unexpected `{}`{hint}", token.chars().take(40).collect::<String>())
}
