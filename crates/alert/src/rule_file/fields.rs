//! The fields of groups and rules, read as strictly as Prometheus reads them.

use crashloop_kernel::Span;
use crashloop_kube::yaml::Node;
use crashloop_kube::{ErrorKind, Quoted, ReadError};

/// The units of a duration, in the order in which they must come.
const UNITS: [&str; 7] = ["y", "w", "d", "h", "m", "s", "ms"];

/// A misspelt `for` would change the answer in silence, and Prometheus refuses it too.
pub(super) fn check_fields(node: &Node, what: &str, known: &[&str]) -> Result<(), ReadError> {
    let not_mapping = || {
        let fields = known[..3].join(", ");
        node.invalid(format!(
            "a {what} has fields such as {fields}, but this is {}",
            node.describe()
        ))
    };
    let entries = node.as_map().ok_or_else(not_mapping)?;
    let Some(unknown) = entries.iter().find(|entry| !known.contains(&&*entry.key)) else {
        return check_repeats(node);
    };
    let key = unknown.key.to_lowercase();
    let fix = match known.iter().find(|field| strsim::osa_distance(field, &key) <= field.len() / 3)
    {
        Some(field) => format!("write {field}"),
        None => format!("check its indentation, or use one of {}", known.join(", ")),
    };
    let message = format!("a {what} has no field {}; {fix}", Quoted(&unknown.key));
    Err(ReadError::new(ErrorKind::Invalid, Some(unknown.line()), message))
}

/// A lost `-` or `---` joins two mappings, and the first would vanish.
pub(super) fn check_repeats(node: &Node) -> Result<(), ReadError> {
    let mut seen = std::collections::HashSet::new();
    node.entries().iter().find(|entry| !seen.insert(&entry.key)).map_or(Ok(()), |entry| {
        let message = format!(
            "{} comes twice; remove one, or start a new item with - or a new document with ---",
            Quoted(&entry.key)
        );
        Err(ReadError::new(ErrorKind::Invalid, Some(entry.line()), message))
    })
}

pub(super) fn list<'n>(parent: &'n Node, key: &str) -> Result<&'n [Node], ReadError> {
    let Some(node) = parent.get(key) else { return Ok(&[]) };
    node.as_list().ok_or_else(|| {
        node.invalid(format!("{key} is {}, not a list; start each item with -", node.describe()))
    })
}

/// The text of a field that is not blank, and its line.
pub(super) fn text<'n>(parent: &'n Node, key: &str) -> Result<Option<(&'n str, usize)>, ReadError> {
    let Some(node) = parent.get(key) else { return Ok(None) };
    let not_text =
        || node.invalid(format!("{key} is {}, not text; put it in quotes", node.describe()));
    let text = node.as_str().ok_or_else(not_text)?;
    Ok(Some((text, node.line())).filter(|_| !text.trim().is_empty()))
}

pub(super) fn labels(parent: &Node) -> Result<Vec<(String, String)>, ReadError> {
    let Some(node) = parent.get("labels") else { return Ok(Vec::new()) };
    let not_mapping = || node.invalid(format!("labels is {}; write name: value", node.describe()));
    let entries = node.as_map().ok_or_else(not_mapping)?.iter();
    let pairs =
        entries.map(|entry| (entry.key.to_string(), entry.value.as_str().unwrap_or("").into()));
    Ok(pairs.collect())
}

/// A duration as Prometheus reads it, which is stricter than a [`Span`]: no fractions, no bare
/// seconds, and the larger units first.
pub(super) fn duration(parent: &Node, key: &str) -> Result<Option<Span>, ReadError> {
    let Some((text, line)) = text(parent, key)? else { return Ok(None) };
    let mut allowed = UNITS.iter();
    let mut units = text.split(|c: char| c.is_ascii_digit()).filter(|unit| !unit.is_empty());
    let is_strict =
        text.ends_with(char::is_alphabetic) && units.all(|unit| allowed.any(|u| *u == unit));
    let span = text.parse().ok().filter(|_| is_strict || text == "0");
    span.map(Some).ok_or_else(|| {
        let message = format!(
            "{key} is {}, which Prometheus does not read as a time; write it like 90s, 15m or \
             1h30m",
            Quoted(text)
        );
        ReadError::new(ErrorKind::Invalid, Some(line), message)
    })
}
