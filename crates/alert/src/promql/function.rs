//! Functions of one sample, and of a series' labels (promql/functions.go).

use regex::Regex;

use super::column::EvalError;
use crate::metrics::Labels;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Map {
    Abs,
    Ceil,
    Floor,
    Sign,
    /// To the nearest multiple of this.
    Round(f64),
    Clamp {
        least: f64,
        most: f64,
    },
}

impl Map {
    /// The function of this name, given the arguments that follow its vector.
    pub(super) fn named(name: &str, numbers: &[f64]) -> Option<Self> {
        Some(match (name, numbers) {
            ("abs", []) => Self::Abs,
            ("ceil", []) => Self::Ceil,
            ("floor", []) => Self::Floor,
            ("sgn", []) => Self::Sign,
            ("round", []) => Self::Round(1.0),
            ("round", &[nearest]) => Self::Round(nearest),
            ("clamp", &[least, most]) => Self::Clamp { least, most },
            ("clamp_min", &[least]) => Self::Clamp { least, most: f64::INFINITY },
            ("clamp_max", &[most]) => Self::Clamp { least: f64::NEG_INFINITY, most },
            _ => return None,
        })
    }

    #[inline]
    pub(super) fn apply(self, value: f64) -> Option<f64> {
        Some(match self {
            Self::Abs => value.abs(),
            Self::Ceil => value.ceil(),
            Self::Floor => value.floor(),
            Self::Sign if value == 0.0 => value,
            Self::Sign => value.signum(),
            Self::Round(nearest) => (value * nearest.recip() + 0.5).floor() / nearest.recip(),
            Self::Clamp { least, most } if most < least => return None,
            Self::Clamp { least, most } if least.is_nan() || most.is_nan() => f64::NAN,
            Self::Clamp { least, most } => value.clamp(least, most),
        })
    }
}

#[derive(Debug)]
pub(crate) enum Relabel {
    Replace { target: String, replacement: String, source: String, regex: Regex },
    Join { target: String, separator: String, sources: Vec<String> },
}

impl Relabel {
    /// A pattern that a made-up value does not match might well match the real one.
    pub(super) fn apply(
        &self,
        labels: &mut Labels,
        is_made_up: impl Fn(&str) -> bool,
    ) -> Result<(), EvalError> {
        match self {
            Self::Replace { target, replacement, source, regex } => {
                let old = labels.get(source);
                let mut new = String::new();
                match regex.captures(old) {
                    Some(captures) => captures.expand(replacement, &mut new),
                    None if old.is_empty() || !is_made_up(source) => return Ok(()),
                    None => return Err(EvalError::UnknownLabel(source.clone())),
                }
                labels.set(target, &new);
            }
            Self::Join { target, separator, sources } => {
                let parts: Vec<_> = sources.iter().map(|source| labels.get(source)).collect();
                let joined = parts.join(separator);
                labels.set(target, &joined);
            }
        }
        Ok(())
    }
}
