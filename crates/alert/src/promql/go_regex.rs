//! Go's regular expressions, in the syntax of the `regex` crate.

use regex::{Regex, RegexBuilder, escape};

/// A compiled pattern may take this many bytes.
const MOST_BYTES: usize = 1 << 20;

/// Compiles a pattern that must match a whole value.
pub(super) fn parse(pattern: &str) -> Result<Regex, String> {
    let anchored = format!("^(?s:{})$", translate(pattern));
    RegexBuilder::new(&anchored).size_limit(MOST_BYTES).build().map_err(|error| {
        let message = error.to_string();
        let cause = message.lines().next_back().unwrap_or_default().trim_start_matches("error: ");
        format!("the regular expression cannot be read ({cause})")
    })
}

fn translate(mut rest: &str) -> String {
    let mut translated = String::new();
    while let Some(first) = rest.chars().next() {
        let text;
        (text, rest) = match first {
            '\\' if rest.starts_with("\\Q") => {
                let (literal, rest) = rest[2..].split_once("\\E").unwrap_or((&rest[2..], ""));
                (escape(literal), rest)
            }
            '\\' => escaped(rest),
            '[' => class(&rest[1..]),
            '{' if !is_repeat(&rest[1..]) => ("\\{".to_owned(), &rest[1..]),
            _ => (first.to_string(), &rest[first.len_utf8()..]),
        };
        translated += &text;
    }
    translated
}

/// Whether it starts with what follows the brace in `{2}`, `{2,}` or `{2,5}`.
fn is_repeat(text: &str) -> bool {
    text.split_once('}').is_some_and(|(counts, _)| {
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        !least.is_empty() && least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit())
    })
}

/// The escape at the start of `text`, and what follows it.
fn escaped(text: &str) -> (String, &str) {
    let Some(letter) = text[1..].chars().next() else { return (text.to_owned(), "") };
    let rest = &text[1 + letter.len_utf8()..];
    // Go's classes are ASCII only.
    let class = match letter {
        'd' => "[0-9]",
        'D' => "[^0-9]",
        'w' => "[[:word:]]",
        'W' => "[[:^word:]]",
        's' => "[[:space:]]",
        'S' => "[[:^space:]]",
        'p' | 'P' | 'x' if rest.starts_with('{') => {
            let (whole, rest) = text.split_at(text.find('}').map_or(text.len(), |end| end + 1));
            return (whole.to_owned(), rest);
        }
        _ if letter.is_ascii_punctuation() => return (escape(&letter.to_string()), rest),
        _ => return (format!("\\{letter}"), rest),
    };
    (class.to_owned(), rest)
}

/// The class whose `[` comes before `text`, and what follows it. Go has no nested classes and no
/// operators on them, and takes a `-` that cannot make a range for itself.
fn class(text: &str) -> (String, &str) {
    let (opening, items) = text.strip_prefix('^').map_or(("[", text), |items| ("[^", items));
    let mut translated = opening.to_owned();
    let mut rest = items;
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix(']').filter(|_| rest.len() < items.len()) {
            return (translated + "]", after);
        }
        let (low, after) = class_item(rest);
        translated += &low;
        rest = after;
        let high = rest.strip_prefix('-').filter(|high| !high.starts_with(']'));
        if let Some((high, after)) = high.filter(|_| !low.starts_with('[')).map(class_item) {
            translated.extend(["-", &high]);
            rest = after;
        }
    }
    (translated, rest)
}

fn class_item(text: &str) -> (String, &str) {
    let named = text.strip_prefix("[:").and_then(|name| name.split_once(":]"));
    match (named, text.chars().next()) {
        (Some((name, rest)), _) => (format!("[:{name}:]"), rest),
        (_, Some('\\')) => escaped(text),
        (_, Some(first)) => (escape(&first.to_string()), &text[first.len_utf8()..]),
        (_, None) => (String::new(), text),
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn patterns_mean_what_they_do_in_go() {
        for (pattern, matched, unmatched) in [
            (r"[\w-.]+", "web-1.a_b", "web/1"),
            (r"\Qa.b+\E.*", "a.b+c", "axbb"),
            (r"\Qa.b", "a.b", "axb"),
            (r"[a-c-e]", "-", "d"),
            (r"[]a[]+", "][a", "b"),
            (r"[a&&b~~]", "&", "c"),
            (r"[^[:digit:]x-]", "a", "-"),
            (r"a{b}{,2}\<", "a{b}{,2}<", "a"),
            (r"\d{2,3}|x", "123", "123x"),
            (r"\w", "e", "é"),
        ] {
            let regex = parse(pattern).unwrap();
            assert!(regex.is_match(matched) && !regex.is_match(unmatched), "{pattern}");
        }
        for broken in ["(", "[a", "[b-a]", "(?=a)", "\\"] {
            assert!(parse(broken).is_err(), "{broken}");
        }
    }
}
