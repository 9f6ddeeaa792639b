//! The golden set: answers that must not change unless the model is meant to.
//!
//! `UPDATE_GOLDEN=1 cargo test --test commands golden` rewrites them. To add one, add its key.

use serde_json::{Map, Value};

use crate::run::{json, root};

/// The numbers, flags and short names of an answer. Its prose may change freely.
fn figures(value: Value) -> Option<Value> {
    match value {
        Value::String(text) if text.contains(' ') => None,
        Value::Array(items) => Some(items.into_iter().filter_map(figures).collect()),
        Value::Object(fields) => Some(
            fields.into_iter().filter_map(|(key, value)| Some((key, figures(value)?))).collect(),
        ),
        // The last digits of a logarithm differ between platforms.
        Value::Number(number) if number.is_f64() => {
            format!("{:.8e}", number.as_f64()?).parse::<f64>().ok().map(Value::from)
        }
        other => Some(other),
    }
}

#[test]
fn the_answers_are_as_recorded() {
    let path = root().join("data/golden.json");
    let recorded: Map<String, Value> =
        serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert!(!recorded.is_empty());
    let answers = recorded.keys().map(|arguments| (arguments, figures(json(arguments)).unwrap()));
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        let lines: Vec<_> = answers
            .map(|(key, answer)| format!("{}:\n  {answer}", Value::from(key.as_str())))
            .collect();
        return std::fs::write(path, format!("{{\n{}\n}}\n", lines.join(",\n"))).unwrap();
    }
    for (arguments, answer) in answers {
        assert_eq!(answer.to_string(), recorded[arguments].to_string(), "crashloop {arguments}");
    }
}
