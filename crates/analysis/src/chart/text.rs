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
