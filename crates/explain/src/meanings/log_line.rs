//! Which line of a log most likely says why the app stopped.

use super::kind::CauseKind;
use super::signs;
use super::table::Meaning;

/// How much a line of a log looks like the reason for an exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gravity {
    Plain,
    /// It has a word of failure, as prose might too.
    Worrying,
    /// It has the form of a logged error.
    Error,
    Fatal,
    /// It has a known meaning.
    Certain,
}

const FATAL: [&str; 10] = [
    "panic: ",
    "panicked at",
    "fatal: ",
    "fatal error: ",
    "[fatal]",
    "[emerg]",
    "level=fatal",
    "level=panic",
    "\"level\":\"fatal\"",
    "caused by: ",
];
const ERROR: [&str; 8] = [
    "[error]",
    "level=error",
    "\"level\":\"error\"",
    ": permission denied",
    ": operation not permitted",
    ": no such file or directory",
    ": read-only file system",
    ": command not found",
];
const WORRYING: [&str; 8] =
    ["error", "fail", "cannot", "can't", "could not", "unable", "refused", "not found"];

impl Gravity {
    pub(crate) fn of(line: &str) -> Self {
        let lower = line.to_ascii_lowercase();
        let has = |phrases: &[&str]| signs::find(&lower, phrases).is_some();
        let has_level = |levels: &[&str]| {
            line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .any(|w| levels.contains(&w))
        };
        let first = line.split_whitespace().next().unwrap_or_default();
        // klog begins a line with its level and the date, as in E0304.
        let is_klog = |level| {
            let date = first.strip_prefix(level);
            date.is_some_and(|date| date.len() == 4 && date.parse::<u16>().is_ok())
        };
        if Meaning::of(CauseKind::Log, line).is_some() {
            Self::Certain
        } else if has(&FATAL)
            || has_level(&["FATAL", "CRITICAL"])
            || is_klog('F')
            || is_thrown(line)
        {
            Self::Fatal
        } else if has(&ERROR)
            || has_level(&["ERROR"])
            || is_klog('E')
            || lower.trim().starts_with("error: ")
        {
            Self::Error
        } else if has(&WORRYING) {
            Self::Worrying
        } else {
            Self::Plain
        }
    }
}

/// Whether it names an exception with its message, as in `KeyError: 'PORT'`.
fn is_thrown(line: &str) -> bool {
    let names_one = |word: &str| {
        let class = word.strip_suffix("Error:").or(word.strip_suffix("Exception:"));
        class.is_some_and(|class| class.ends_with(char::is_alphabetic))
    };
    line.split_whitespace().rev().skip(1).any(names_one)
}
