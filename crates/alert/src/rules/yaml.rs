//! Times and texts as a rule file has them.

use std::fmt;

use crashloop_kernel::Span;

/// A time as Prometheus reads it, which allows no fractions.
pub(crate) struct Duration(pub Span);

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (Span::from_secs(self.0.as_secs()), self.0.as_millis() % 1000) {
            (whole, 0) => write!(f, "{whole}"),
            (Span::ZERO, millis) => write!(f, "{millis}ms"),
            (whole, millis) => write!(f, "{whole}{millis}ms"),
        }
    }
}

/// Text as the value of a key in block YAML: bare where that is safe, else quoted.
pub(crate) struct Scalar<'t>(pub &'t str);

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_bare = self.0.starts_with(|c: char| c.is_ascii_alphabetic() || c == '(')
            && self.0.chars().all(|c| c.is_ascii_graphic() || c == ' ')
            && !self.0.ends_with([' ', ':'])
            && !self.0.contains(": ")
            && !self.0.contains(" #")
            && !self.0.eq_ignore_ascii_case("null");
        if is_bare { f.write_str(self.0) } else { Quoted(self.0).fmt(f) }
    }
}

/// Text in double quotes, with the escapes that YAML and PromQL share.
pub(crate) struct Quoted<'t>(pub &'t str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("\"")?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                '\n' => f.write_str("\\n")?,
                ' '..='~' => write!(f, "{c}")?,
                _ if c.is_alphanumeric() => write!(f, "{c}")?,
                _ => write!(f, "\\U{:08x}", u32::from(c))?,
            }
        }
        f.write_str("\"")
    }
}
