//! JSON as the command prints it.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{Formatter, PrettyFormatter, Serializer};

use super::escape::is_hazard;
use crate::error::Result;

/// Writes indented JSON that is safe to show in a terminal, and a newline.
pub(super) fn write_json(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut out, Tidy(PrettyFormatter::new())))?;
    out.write_all(b"\n")
}

/// Indented JSON that is safe to show in a terminal, and a newline.
///
/// # Errors
/// If `value` has no form in JSON.
pub fn pretty_json(value: &impl Serialize) -> Result<String> {
    let mut bytes = Vec::new();
    write_json(value, &mut bytes).map_err(serde_json::Error::io)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Takes the fraction off whole numbers: `175`, not `175.0`.
pub fn tidy(value: Value) -> Value {
    match value {
        Value::Number(number) => {
            let float = number.as_f64().filter(|_| number.is_f64());
            float.and_then(whole).map_or(Value::Number(number), Value::from)
        }
        Value::Array(items) => items.into_iter().map(tidy).collect(),
        Value::Object(object) => {
            object.into_iter().map(|(key, value)| (key, tidy(value))).collect()
        }
        other => other,
    }
}

fn whole(float: f64) -> Option<i64> {
    (float.fract() == 0.0 && float.abs() < 1e15).then_some(float as i64)
}

/// Indents, writes whole numbers as [`tidy`] has them, and escapes more than JSON must.
struct Tidy(PrettyFormatter<'static>);

macro_rules! indented {
    ($($method:ident($($first:ident)?)),*) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W $(, $first: bool)?) -> io::Result<()> {
            self.0.$method(out $(, $first)?)
        }
    )*};
}

impl Formatter for Tidy {
    indented!(begin_array(), begin_array_value(first), end_array_value(), end_array());
    indented!(begin_object(), begin_object_key(first), begin_object_value());
    indented!(end_object_value(), end_object());

    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, float: f64) -> io::Result<()> {
        match whole(float) {
            Some(whole) => self.0.write_i64(out, whole),
            None => self.0.write_f64(out, float),
        }
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        mut text: &str,
    ) -> io::Result<()> {
        while let Some((at, hazard)) = text.char_indices().find(|&(_, c)| is_hazard(c)) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(hazard))?;
            text = &text[at + hazard.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}
