//! Undoes what terminals, chats and web pages do to text on its way.

use std::borrow::Cow;

/// What HTML leaves behind. `<none>` and `<invalid>` are kubectl's own, and stay.
const HTML: [(&str, &str); 9] = [
    ("&nbsp;", " "),
    ("&#160;", " "),
    ("&#xa0;", " "),
    ("&#32;", " "),
    ("&#x20;", " "),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&amp;", "&"),
];
const TAGS: [&str; 14] =
    ["pre", "code", "b", "i", "strong", "em", "br", "p", "td", "th", "tr", "span", "div", "font"];
/// Markdown's marks and quotation marks, which cling to the ends of a word.
const MARKS: [char; 7] = ['*', '`', '"', '~', '_', '“', '”'];

/// A line without colours, HTML or quoting. Its indentation is kept.
#[derive(Debug)]
pub(super) struct Line<'t> {
    /// Counted from 1.
    pub number: usize,
    pub text: Cow<'t, str>,
}

impl<'t> Line<'t> {
    pub(super) fn new((raw, number): (&'t str, usize)) -> Self {
        let mut text = Cow::Borrowed(raw);
        if text.contains('\x1b') {
            text = without_escapes(&text).into();
        }
        if text.contains('<') {
            text = without_tags(&text).into();
        }
        if text.contains('&') {
            text = HTML.iter().fold(text, |text, (old, new)| text.replace(old, new).into());
        }
        if !text.is_ascii() {
            text = text.chars().filter_map(plain).collect();
        }
        if text.trim_start().starts_with('>') {
            text = unquoted(&text).to_owned().into();
        }
        Self { number, text }
    }

    pub(super) fn clear(&mut self) {
        self.text = Cow::Borrowed("");
    }

    pub(super) fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    /// Whether it was drawn by a full-screen tool such as k9s.
    pub(super) fn is_drawn(&self) -> bool {
        self.text.contains(is_drawing)
    }

    pub(super) fn words(&self) -> Vec<&str> {
        self.split(|_| false)
    }

    /// Its words, were it a row of CSV or of a Markdown table.
    pub(super) fn fields(&self) -> Vec<&str> {
        self.split(|c| matches!(c, ',' | ';' | '|'))
    }

    fn split(&self, also: fn(char) -> bool) -> Vec<&str> {
        let parts = self.text.split(|c: char| c.is_whitespace() || is_drawing(c) || also(c));
        let words = parts.map(|word| word.trim_matches(MARKS));
        words.filter(|word| !matches!(*word, "" | "|")).collect()
    }

    /// The `key: value` that it holds.
    pub(super) fn entry(&self) -> Option<(&str, &str)> {
        let trim = |c: char| c.is_whitespace() || MARKS.contains(&c) || is_drawing(c);
        let (key, value) = self.text.split_once(':')?;
        // A diff, a list or a comment puts its mark in front.
        let key = key.trim_matches(trim).trim_start_matches(['+', '-', '#']);
        Some((key.trim_matches(trim), value.trim_matches(trim)))
    }
}

/// Box lines, and the dots and arrows with which k9s marks cells.
fn is_drawing(c: char) -> bool {
    matches!(c, '\u{2500}'..='\u{25ff}' | '\u{2190}'..='\u{2193}' | 'Δ' | '∆' | 'Ⓕ')
}

/// Turns any space into a plain one, and drops what has no width.
fn plain(c: char) -> Option<char> {
    match c {
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => None,
        '\u{2010}' | '\u{2011}' => Some('-'),
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    }
}

fn unquoted(mut text: &str) -> &str {
    while let Some(rest) = text.trim_start().strip_prefix('>') {
        text = rest.strip_prefix(' ').unwrap_or(rest);
    }
    text
}

fn without_escapes(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c != '\x1b' {
            kept.push(c);
            continue;
        }
        // A colour ends with a letter, a window title with a bell, a character set one later.
        let _end = match chars.next() {
            Some('[') => chars.find(|c| ('@'..='~').contains(c)),
            Some(']') => chars.find(|c| matches!(c, '\x07' | '\\')),
            Some('(') => chars.next(),
            other => other,
        };
    }
    kept
}

fn without_tags(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_html = |tag: &str| {
            let name = tag.trim_start_matches('/').split([' ', '/']).next();
            name.is_some_and(|name| TAGS.contains(&name))
        };
        match piece.split_once('>').filter(|(tag, _)| is_html(tag)) {
            Some((_, rest)) if kept.is_empty() => kept.push_str(rest),
            Some((_, rest)) => kept.extend([" ", rest]),
            None => kept.extend(["<", piece]),
        }
    }
    kept
}
