//! Cuts a shell script into simple commands: exactly if it is a flat list of them, or else roughly.

use std::iter::Peekable;
use std::str::Chars;

/// When a command runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Link {
    /// After `;` or a new line: always.
    #[default]
    Then,
    /// After `&&`: on success.
    And,
    /// After `||`: on failure.
    Or,
}

#[derive(Debug, Default)]
pub(super) struct Command {
    pub link: Link,
    /// Without their quotes. A variable stays as it was written.
    pub words: Vec<String>,
}

/// Redirections that cannot fail, and substitutions that take no time.
const HARMLESS: [&str; 7] =
    [">&2", ">&1", ">/dev/stderr", ">/dev/null", ">/dev/termination-log", "$(date)", "$(hostname)"];

type Source<'s> = Peekable<Chars<'s>>;

pub(super) fn commands(script: &str) -> Option<Vec<Command>> {
    let script = script.replace("> /dev/", ">/dev/");
    let script = HARMLESS.iter().fold(script, |script, harmless| script.replace(harmless, "_"));
    let mut source = script.chars().peekable();
    let mut commands = Vec::new();
    let mut command = Command::default();
    while let Some(&next) = source.peek() {
        match next {
            '#' => while source.next_if(|&c| c != '\n').is_some() {},
            ' ' | '\t' => _ = source.next(),
            '\n' if command.words.is_empty() => _ = source.next(),
            '\n' | ';' | '&' | '|' if !command.words.is_empty() => {
                let following = Command { link: link(&mut source)?, words: Vec::new() };
                commands.push(std::mem::replace(&mut command, following));
            }
            ';' | '&' | '|' => return None,
            _ => command.words.extend(Some(word(&mut source)?).filter(|word| !word.is_empty())),
        }
    }
    match (command.words.is_empty(), command.link) {
        (false, _) => commands.push(command),
        (true, Link::Then) => {}
        (true, Link::And | Link::Or) => return None,
    }
    Some(commands)
}

fn link(source: &mut Source<'_>) -> Option<Link> {
    match source.next()? {
        '&' => source.next_if_eq(&'&').map(|_| Link::And),
        '|' => source.next_if_eq(&'|').map(|_| Link::Or),
        _ => Some(Link::Then),
    }
}

fn word(source: &mut Source<'_>) -> Option<String> {
    let mut word = String::new();
    let mut quote = None;
    while let Some(next) = source.next_if(|&c| quote.is_some() || !" \t\n;&|".contains(c)) {
        match (quote, next) {
            (Some(open), _) if next == open => quote = None,
            (Some('\''), _) => word.push(next),
            (None, '\'' | '"') => quote = Some(next),
            (_, '\\') => word.extend(Some(source.next()?).filter(|&escaped| escaped != '\n')),
            (_, '`') | (None, '(' | ')' | '<' | '>') => return None,
            (_, '$') if !is_plain_variable(source.clone()) => return None,
            _ => word.push(next),
        }
    }
    quote.is_none().then_some(word)
}

/// Whether what follows a `$` only reads a variable: `$(...)` runs a command, and `${x?}` can fail.
fn is_plain_variable(mut rest: Source<'_>) -> bool {
    match rest.next() {
        Some('{') => rest.find(|&c| !c.is_ascii_alphanumeric() && c != '_') == Some('}'),
        other => other != Some('('),
    }
}

/// A piece of any script. Unlike [`commands`], this reading never declines, and so is only rough.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    /// Without its quotes.
    Word(String),
    Semicolon,
    NewLine,
    /// `&&` or `||`
    Condition,
    Pipe,
    Background,
    Parenthesis,
}

impl Token {
    pub(super) fn is(&self, text: &str) -> bool {
        matches!(self, Self::Word(word) if word == text)
    }

    pub(super) fn has_option(&self, letter: char) -> bool {
        matches!(self, Self::Word(word) if word.starts_with('-') && word.contains(letter))
    }

    /// Whether it counts something, or reads a clock.
    pub(super) fn is_arithmetic(&self) -> bool {
        let marks = ["$((", "expr ", "SECONDS", "%s", "++"];
        matches!(self, Self::Word(word) if word == "let" || marks.iter().any(|it| word.contains(it)))
    }
}

pub(super) fn tokens(script: &str) -> Vec<Token> {
    let mut source = script.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(&next) = source.peek() {
        if !" \t\n;&|()#".contains(next) {
            tokens.extend(rough_word(&mut source).map(Token::Word));
            continue;
        }
        source.next();
        match next {
            '#' => while source.next_if(|&c| c != '\n').is_some() {},
            '&' | '|' if source.next_if_eq(&next).is_some() => tokens.push(Token::Condition),
            '&' if source.peek() != Some(&'>') => tokens.push(Token::Background),
            '|' => tokens.push(Token::Pipe),
            ';' => tokens.push(Token::Semicolon),
            '\n' => tokens.push(Token::NewLine),
            '(' | ')' => tokens.push(Token::Parenthesis),
            _ => {}
        }
    }
    tokens
}

/// One word, with any `$(...)` in it kept whole. A line's continuation alone is none.
fn rough_word(source: &mut Source<'_>) -> Option<String> {
    let mut word = String::new();
    let mut quote = None;
    let mut depth = 0;
    let mut is_quoted = false;
    while let Some(&next) = source.peek() {
        let belongs = (next == '(' && word.ends_with('$')) || (next == '&' && word.ends_with('>'));
        if quote.is_none() && depth == 0 && !belongs && " \t\n;&|()".contains(next) {
            break;
        }
        source.next();
        match (quote, next) {
            (Some(open), _) if next == open => quote = None,
            (None, '\'' | '"' | '`') => (quote, is_quoted) = (Some(next), true),
            (None | Some('"'), '\\') => word.extend(source.next().filter(|&c| c != '\n')),
            (None, '(' | ')') => {
                depth += if next == '(' { 1 } else { -1 };
                word.push(next);
            }
            _ => word.push(next),
        }
    }
    (is_quoted || !word.is_empty()).then_some(word)
}

/// The words of each command, without the keywords and assignments before its name.
pub(super) fn simple_commands(tokens: &[Token]) -> Vec<Vec<&str>> {
    const KEYWORDS: [&str; 9] = ["if", "then", "elif", "else", "while", "until", "do", "{", "!"];
    let runs = tokens.split(|token| !matches!(token, Token::Word(_)));
    let commands = runs.map(|run| {
        let words = run.iter().filter_map(|token| match token {
            Token::Word(word) => Some(word.as_str()),
            _ => None,
        });
        words.skip_while(|word| KEYWORDS.contains(word) || word.contains('=')).collect::<Vec<_>>()
    });
    commands.filter(|words| !words.is_empty()).collect()
}
