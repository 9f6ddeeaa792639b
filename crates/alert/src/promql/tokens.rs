//! PromQL's tokens with their places, which promql-parser keeps to itself.

/// The parser and every walk of its tree recurse, so these bound the depth of the stack.
const MOST_NESTING: usize = 64;
const MOST_OPERATORS: usize = 256;
/// The parser panics on a time that overflows.
const MOST_SECONDS: f64 = 1e12;

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub offset: usize,
    pub text: &'t str,
}

impl Token<'_> {
    pub(super) fn end(self) -> usize {
        self.offset + self.text.len()
    }

    pub(super) fn is_any(self, words: &[&str]) -> bool {
        words.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }

    pub(super) fn is_operator(self) -> bool {
        self.is_any(&["+", "-", "*", "/", "%", "^", "==", "!=", "<", "<=", ">", ">="])
            || self.is_any(&["and", "or", "unless", "atan2"])
    }

    /// Whether it is a string with both its quotes.
    pub(super) fn is_string(self) -> bool {
        let quote = self.text.chars().next().filter(|first| "\"'`".contains(*first));
        quote.is_some_and(|quote| string_length(self.text, quote).is_some())
    }
}

/// Cuts the text where PromQL's lexer would, leaving out space and comments.
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut offset = 0;
    let mut in_range = false;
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

/// The place of the first token that exceeds a limit, and what to do about it.
pub(super) fn check_limits(tokens: &[Token]) -> Result<(), (usize, String)> {
    let mut nesting = 0_usize;
    let mut operators = 0;
    let mut time_is_next = false;
    for token in tokens {
        let word = token.text.to_ascii_lowercase();
        match word.as_str() {
            "(" => nesting += 1,
            ")" => nesting = nesting.saturating_sub(1),
            _ => operators += usize::from(token.is_operator() || word == "["),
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
