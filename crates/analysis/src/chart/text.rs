//! Fitting text into a width. Widths are estimates for DejaVu Sans, so that an SVG needs no font.

/// The height of a line of ordinary text.
pub(super) const TEXT_SIZE: f64 = 15.5;
/// A line of this font is this many ems high.
const EMS_PER_LINE: f64 = 1.164;

pub(super) fn text_width(text: &str) -> f64 {
    let ems = |c: char| match c {
        'i' | 'j' | 'l' | 'I' | 'J' | '\'' => 0.29,
        ' ' | '.' | ',' | ':' | ';' | '/' | '|' => 0.33,
        'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '!' => 0.39,
        'c' | 's' | 'z' => 0.54,
        'm' | 'M' | 'W' | '%' | '@' | '\u{2e80}'.. => 0.98,
        'w' | '=' | '+' | '#' | '<' | '>' => 0.83,
        'A'..='Z' => 0.69,
        _ => 0.63,
    };
    text.chars().map(ems).sum::<f64>() * TEXT_SIZE / EMS_PER_LINE
}

/// Cuts `text` to `width`, with an ellipsis.
pub(super) fn shorten(text: &str, width: f64) -> String {
    let mut short: String = text.chars().take(300).collect();
    if text_width(&short) > width {
        while text_width(&short) > width - TEXT_SIZE && short.pop().is_some() {}
        short.push('…');
    }
    short
}

pub(super) fn wrap(text: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if text_width(&format!("{line} {word}")) <= width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(shorten(word, width)),
        }
    }
    lines
}

/// A name on at most `most` lines. A longer one loses its middle, since pods' names differ at the end.
pub(super) fn fold(name: &str, width: f64, most: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut rest = name;
    while text_width(rest) > width && lines.len() + 1 < most {
        let fitting = &rest[..rest.len() - overflow(rest.chars(), width)];
        let at_break = fitting.rfind(['-', '/', ' ']).map(|index| index + 1);
        let end = at_break.filter(|&end| 2 * end > fitting.len()).unwrap_or(fitting.len());
        lines.push(rest[..end].to_owned());
        rest = &rest[end..];
    }
    lines.push(if text_width(rest) > width {
        format!("…{}", &rest[overflow(rest.chars().rev(), width - TEXT_SIZE)..])
    } else {
        rest.to_owned()
    });
    lines
}

/// The length in bytes of the letters that come after `width` is full.
fn overflow(letters: impl Iterator<Item = char>, width: f64) -> usize {
    let mut used = 0.0;
    let fits = |letter: &char| {
        used += text_width(letter.encode_utf8(&mut [0; 4]));
        used <= width
    };
    letters.skip_while(fits).map(char::len_utf8).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_its_end() {
        let name = "payments/orders-api-7d9c8b6f5-k2p4x";
        assert_eq!(fold(name, 140.0, 3).concat(), name);
        let lines = fold(&format!("{}{name}", "ü".repeat(99)), 140.0, 3);
        assert!(lines.len() == 3 && lines.iter().all(|line| text_width(line) <= 140.0));
        assert!(lines[2].starts_with('…') && lines[2].ends_with("-k2p4x"));
    }
}
