//! The command above some output, which may be all that names the namespace or the pod.

use super::event_line;

/// A command that lists or describes something.
#[derive(Clone, Copy, Debug)]
pub(super) struct Command<'w> {
    pub namespace: Option<&'w str>,
    pub pod: Option<&'w str>,
}

impl<'w> Command<'w> {
    /// Prompts and aliases vary, so a command is known by its verb.
    pub(super) fn parse(words: &[&'w str]) -> Option<Self> {
        let is_verb =
            |word: &&str| matches!(*word, "get" | "describe" | "kgp" | "kgpo" | "kgpa" | "kga");
        let verb = words.iter().position(is_verb).filter(|_| words.len() > 1)?;
        let end = words.iter().position(|&word| word == "grep").unwrap_or(words.len());
        let words = &words[..end.max(verb + 1)];
        let namespace = namespace_flag(words);
        Some(Self { namespace, pod: pod(&words[verb + 1..], namespace) })
    }
}

fn namespace_flag<'w>(words: &[&'w str]) -> Option<&'w str> {
    let mut values = words.iter().zip(words.iter().skip(1).chain(&[""])).map(|(word, next)| {
        let value = word.strip_prefix("--namespace").or(word.strip_prefix("-n"))?;
        Some(if value.is_empty() { *next } else { value.trim_start_matches('=') })
    });
    values.find_map(|value| value.filter(|value| is_label(value)))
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
