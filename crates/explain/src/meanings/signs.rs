//! Finding a known phrase in a message.

/// Where the first of `signs` that a text holds begins. Both are in lower case, and `*` in a sign
/// stands for any text.
pub(super) fn find(text: &str, signs: &[&str]) -> Option<usize> {
    signs.iter().find_map(|sign| {
        let (first, others) = sign.split_once('*').unwrap_or((sign, ""));
        // Nearly all lines have no sign, and `contains` is much the quicker to say so.
        let start = text.contains(first).then(|| text.find(first))??;
        let rest = &text[start + first.len()..];
        others.split('*').try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)).map(|_| start)
    })
}
