//! Cuts a shell script into simple commands. Anything beyond a flat list of them is declined.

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
    let (mut commands, mut command) = (Vec::new(), Command::default());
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
    let (mut word, mut quote) = (String::new(), None);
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
