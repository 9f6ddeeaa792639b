//! Where a syntax error is. promql-parser says what is wrong, but not where.

use promql_parser::util::parse_duration;

use super::tokens::Token;

/// All that the parser says when its grammar has no rule for a token.
const UNGRAMMATICAL: &str = "invalid promql query";

/// Why some text is not PromQL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", if *is_placed { format!("line {line}, column {column} of the expression: ") } else { String::new() })]
#[non_exhaustive]
pub struct SyntaxError {
    /// The line of the expression, counted from 1.
    pub line: usize,
    /// The character of that line, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub message: String,
    is_placed: bool,
}

impl SyntaxError {
    /// Whether the place is known. If not, `line` and `column` are both 1.
    pub fn is_placed(&self) -> bool {
        self.is_placed
    }

    pub(super) fn at(text: &str, offset: usize, message: impl Into<String>) -> Self {
        let lines = text[..offset].split('\n');
        let column = lines.clone().next_back().map_or(0, |line| line.chars().count()) + 1;
        Self { line: lines.count(), column, message: message.into(), is_placed: true }
    }

    /// The parser's `message`, at the first token that no expression can have there.
    pub(super) fn of_parser(text: &str, tokens: &[Token], message: &str) -> Self {
        let mut open = Vec::new();
        for (index, &token) in tokens.iter().enumerate() {
            let before = index.checked_sub(1).map(|before| tokens[before]);
            if let Some(hint) = fault(before, token, open.last().copied()) {
                let shown: String = token.text.chars().take(40).collect();
                let unexpected = format!("unexpected `{shown}`");
                let message = if message == UNGRAMMATICAL { &unexpected } else { message };
                return Self::at(text, token.offset, format!("{message}{hint}"));
            }
            match token.text {
                "(" => open.push(")"),
                "[" => open.push("]"),
                "{" => open.push("}"),
                ")" | "]" | "}" => drop(open.pop()),
                _ => {}
            }
        }
        let ending = match (tokens.last(), open.last()) {
            (None, _) => Some("it is empty".to_owned()),
            (_, Some(closer)) => Some(format!("it ends too soon; a `{closer}` is missing")),
            (Some(last), _) => last.is_operator().then(|| "it ends too soon".to_owned()),
        };
        if let Some(ending) = ending {
            return Self::at(text, text.trim_end().len(), ending);
        }
        let mut named = tokens.iter().filter(|one| message.contains(&format!("'{}'", one.text)));
        match (named.next(), named.next()) {
            (Some(only), None) => Self::at(text, only.offset, message),
            _ => Self { is_placed: false, ..Self::at(text, 0, message) },
        }
    }
}

/// If `token` cannot come after `before` and inside the bracket that `closer` ends, a hint.
fn fault(before: Option<Token>, token: Token, closer: Option<&str>) -> Option<&'static str> {
    let first = token.text.chars().next()?;
    let follows = |words: &[&str]| before.is_some_and(|before| before.is_any(words));
    let in_braces = closer == Some("}");
    let is_number = token.text.starts_with("0x") || token.text.parse::<f64>().is_ok();
    Some(match first {
        '"' | '\'' | '`' if !token.is_string() => "; this string has no closing quote",
        '$' => "; put a value in place of the variable",
        '{' if follows(&["{"]) => "; if this is a template, render it first",
        '|' => "; this looks like LogQL, which is for Loki",
        '“' | '”' | '‘' | '’' => "; use straight quotes",
        _ if first.is_whitespace() => "; use a plain space",
        '=' if token.text == "=" && !in_braces => "; to compare, write ==",
        '0'..='9' if !is_number && parse_duration(token.text).is_err() => {
            "; a range is written like [5m]"
        }
        ')' | ']' | '}' if closer != Some(token.text) => "",
        _ if in_braces => (follows(&["=", "!=", "=~", "!~"]) && !token.is_string())
            .then_some("; put it in quotes")?,
        '0'..='9' if follows(&["]", "}"]) => "",
        'a'..='z' if follows(&["by", "without", "on", "ignoring"]) => {
            "; put the labels in brackets"
        }
        '*' | '/' | '%' | '^' | '=' | '!' | '<' | '>' if before.is_none_or(Token::is_operator) => {
            ""
        }
        _ => return None,
    })
}
