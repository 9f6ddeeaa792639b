//! Keeping a user's text as text in a terminal.

use std::borrow::Cow;

/// Whether a terminal would act on a character instead of showing it.
pub(super) fn is_hazard(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with each control character spelt out.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hazard) {
        return text.into();
    }
    let spelt = |c: char| if is_hazard(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spelt).collect()
}

/// Like [`plain`], but the lines are kept, and each ends with a newline.
pub fn plain_lines(text: &str) -> String {
    text.lines().flat_map(|line| [plain(line), "\n".into()]).collect()
}
