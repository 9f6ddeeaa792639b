//! Whether one name was meant as another.

/// Whether `written` is `name` but for case, separators, a slip of the hand or a missing "Seconds".
pub(crate) fn is_near(written: &str, name: &str) -> bool {
    if written.len() > 2 * name.len() || 3 * written.len() < name.len() {
        return false;
    }
    let written = letters(written);
    let name = letters(name);
    let slips = (name.len() / 6).clamp(usize::from(name.len() > 3), 3);
    let stem = name.strip_suffix("seconds").unwrap_or(&name);
    let unit = written.strip_prefix(stem);
    unit.is_some_and(|unit| ["", "s", "sec", "secs", "seconds"].contains(&unit))
        || (written.len().abs_diff(name.len()) <= slips
            && strsim::osa_distance(&written, &name) <= slips)
}

/// The one of `names` that `written` misspells, if it is not one of them.
pub(crate) fn meant<'n>(written: &str, names: &[&'n str]) -> Option<&'n str> {
    if names.contains(&written) {
        return None;
    }
    names.iter().copied().find(|name| is_near(written, name))
}

fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
