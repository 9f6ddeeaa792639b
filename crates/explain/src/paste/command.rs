//! The command above some output, which may be all that names the namespace or the pod.

use super::{event_line, name};

/// A command that lists or describes something, or prints a log.
#[derive(Clone, Copy, Debug)]
pub(super) struct Command<'w> {
    pub context: Option<&'w str>,
    pub namespace: Option<&'w str>,
    pub pod: Option<&'w str>,
    pub container: Option<&'w str>,
    pub is_logs: bool,
    /// Whether the program is named too, so that this is surely no prose.
    pub is_kubectl: bool,
}

impl<'w> Command<'w> {
    /// Prompts and aliases vary, so a command is known by its verb.
    pub(super) fn parse(words: &[&'w str]) -> Option<Self> {
        let is_program =
            |word: &&str| word.ends_with("kubectl") || matches!(*word, "k" | "kc" | "oc");
        let program = words.iter().position(is_program);
        let is_verb = |(at, word): (usize, &&str)| match *word {
            "get" | "describe" | "kgp" | "kgpo" | "kgpa" | "kga" => true,
            "logs" | "log" => program.is_some_and(|program| program < at),
            _ => false,
        };
        let verb = words.iter().enumerate().position(is_verb).filter(|_| words.len() > 1)?;
        let end = words.iter().position(|&word| word == "grep").unwrap_or(words.len());
        let words = &words[..end.max(verb + 1)];
        let namespace = flag(words, &["--namespace", "-n"]).find(|value| is_label(value));
        let arguments = &words[verb + 1..];
        let is_logs = words[verb].starts_with("log");
        Some(Self {
            context: flag(words, &["--context"]).next(),
            namespace,
            pod: if is_logs { logged_pod(arguments) } else { pod(arguments, namespace) },
            container: flag(words, &["--container", "-c"]).find(|value| is_label(value)),
            is_logs,
            is_kubectl: program.is_some(),
        })
    }
}

/// The values of a flag, which may be joined to it or follow it.
fn flag<'w>(words: &[&'w str], names: &[&str]) -> impl Iterator<Item = &'w str> {
    words.iter().enumerate().filter_map(|(at, word)| {
        match names.iter().find_map(|name| word.strip_prefix(name))? {
            "" => words.get(at + 1).copied(),
            value => Some(value.trim_start_matches('=')),
        }
    })
}

/// The first argument of `kubectl logs` that is neither a flag nor its value.
fn logged_pod<'w>(arguments: &[&'w str]) -> Option<&'w str> {
    let takes_value = |flag: &str| {
        matches!(flag, "-n" | "--namespace" | "-c" | "--container" | "-l" | "--tail" | "--context")
    };
    let before = [""].into_iter().chain(arguments.iter().copied());
    let (_, name) =
        before.zip(arguments).find(|(flag, word)| !takes_value(flag) && !word.starts_with('-'))?;
    Some(name::bare(name)).filter(|name| !name.contains('/'))
}

/// The name in `pod NAME`, `pod -n NAMESPACE NAME`, `pod/NAME` or `involvedObject.name=NAME`.
fn pod<'w>(arguments: &[&'w str], namespace: Option<&str>) -> Option<&'w str> {
    let attached = arguments.iter().find_map(|word| {
        let selected = word.split_once("involvedObject.name=").map(|(_, name)| name);
        ["pod/", "pods/", "po/"].iter().find_map(|kind| word.strip_prefix(kind)).or(selected)
    });
    let kind = arguments.iter().position(|word| matches!(*word, "pod" | "pods" | "po"));
    let following = kind.and_then(|kind| match arguments[kind + 1..] {
        ["-n" | "--namespace", _, name, ..] => Some(name),
        [flag, name, ..] if flag.starts_with('-') && flag.ends_with(namespace?) => Some(name),
        [name, ..] => Some(name),
        [] => None,
    });
    event_line::name(attached.or(following)?).filter(|name| !name.starts_with('-'))
}

/// Whether it could be a namespace. A bare number is more likely that of a line.
pub(super) fn is_label(word: &str) -> bool {
    word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && word.contains(char::is_alphabetic)
        && !word.starts_with('-')
}
