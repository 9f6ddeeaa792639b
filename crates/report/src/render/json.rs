//! JSON as the command prints it.

use serde::Serialize;
use serde_json::Value;

use super::escape::is_hazard;
use crate::error::Result;

/// Indented JSON that is safe to show in a terminal.
pub fn pretty_json(value: &impl Serialize) -> Result<String> {
    // JSON escapes the C0 controls by itself. The other hazards can stand only inside its strings.
    let mut text = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        match c {
            c if c != '\n' && is_hazard(c) => text += &format!("\\u{:04x}", u32::from(c)),
            c => text.push(c),
        }
    }
    Ok(text)
}

/// Writes whole numbers without a fraction: `175`, not `175.0`.
pub fn tidy(value: Value) -> Value {
    match value {
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) if float.fract() == 0.0 && float.abs() < 1e15 => (float as i64).into(),
            _ => Value::Number(number),
        },
        Value::Array(items) => items.into_iter().map(tidy).collect(),
        Value::Object(object) => {
            object.into_iter().map(|(key, value)| (key, tidy(value))).collect()
        }
        other => other,
    }
}
