//! The values that settings take.

use std::ops::RangeInclusive;
use std::str::FromStr;

use crashloop_kernel::{
    BackOffModel, ConcurrencyPolicy, CreateFailure, Distribution, Exit, Gates, Probe,
    RestartPolicy, Span,
};

/// A value, or what is wrong with its text.
pub type Parsed<T> = Result<T, String>;

/// A value for one container: `VALUE`, or `NAME=VALUE`.
#[derive(Clone, Debug)]
pub struct Named<T> {
    /// The container's name, if one was given.
    pub name: Option<String>,
    /// The value.
    pub value: T,
}

fn named<T>(text: &str, parse: impl Fn(&str) -> Parsed<T>) -> Parsed<Named<T>> {
    match text.split_once('=') {
        Some((name, _)) if name.trim().is_empty() => {
            Err("a container's name goes before the =".into())
        }
        Some((name, value)) => {
            Ok(Named { name: Some(name.trim().to_owned()), value: parse(value)? })
        }
        None => Ok(Named { name: None, value: parse(text)? }),
    }
}

/// Anything that reads itself from text.
pub fn parsed<T: FromStr<Err: ToString>>(text: &str) -> Parsed<T> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

/// A time or a distribution of times, perhaps behind `NAME=`.
pub fn named_spec(text: &str) -> Parsed<Named<Distribution>> {
    named(text, parsed)
}

/// Reads a time that is above zero, such as how far a table goes.
///
/// # Errors
/// What is wrong with the text.
pub fn positive_time(text: &str) -> Parsed<Span> {
    Some(parsed(text)?).filter(|&span| span > Span::ZERO).ok_or("it must be above zero".into())
}

pub(super) fn named_exit(text: &str) -> Parsed<Named<Exit>> {
    named(text, |text| match text.trim().to_lowercase().as_str() {
        "oom" | "oomkilled" => Ok(Exit::OutOfMemory),
        "start-error" | "starterror" => Ok(Exit::StartError),
        code => code
            .parse()
            .map(Exit::Code)
            .map_err(|_| "give a code from 0 to 255, oom or start-error".into()),
    })
}

/// A chance, as `0.3` or `30%`.
pub(super) fn named_chance(text: &str) -> Parsed<Named<f64>> {
    named(text, |text| {
        let chance = match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
            None => text.trim().parse(),
        };
        let chance = chance.ok().filter(|chance| (0.0..=1.0).contains(chance));
        chance.ok_or("give a chance from 0 to 1, like 0.3, or from 0% to 100%, like 30%".into())
    })
}

/// How long a hook takes, which cannot be for ever.
pub(super) fn named_hook(text: &str) -> Parsed<Named<Distribution>> {
    let hook = named_spec(text)?;
    match hook.value.longest() {
        Span::FOREVER => {
            Err("give a time that ends; for a hook that hangs, give a long one".into())
        }
        _ => Ok(hook),
    }
}

pub(super) fn named_code(text: &str) -> Parsed<Named<Exit>> {
    named(text, |code| {
        code.trim().parse().map(Exit::Code).map_err(|_| "give a code from 0 to 255".into())
    })
}

pub(super) fn named_create_failure(text: &str) -> Parsed<Named<CreateFailure>> {
    named(text, |text| {
        one_of(text, &[("pull", CreateFailure::Pull), ("config", CreateFailure::Config)])
    })
}

pub(super) fn restart_policy(text: &str) -> Parsed<RestartPolicy> {
    let choices: Vec<_> =
        RestartPolicy::ALL.iter().map(|&policy| (policy.to_string(), policy)).collect();
    one_of(&text.replace(['-', '_'], ""), &choices)
}

pub(super) fn concurrency(text: &str) -> Parsed<ConcurrencyPolicy> {
    let named = ConcurrencyPolicy::ALL.iter().map(|&policy| (policy.to_string(), policy));
    one_of(text, &named.collect::<Vec<_>>())
}

pub(super) fn back_off_model(text: &str) -> Parsed<BackOffModel> {
    one_of(text, &[("kubelet", BackOffModel::Kubelet), ("docs", BackOffModel::Docs)])
}

fn one_of<T: Copy>(text: &str, choices: &[(impl AsRef<str>, T)]) -> Parsed<T> {
    let found = choices.iter().find(|(name, _)| name.as_ref().eq_ignore_ascii_case(text.trim()));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| name.as_ref()).collect();
        format!("give one of {}", names.join(", "))
    })
}

/// Checks the form now, and keeps the text to apply over a file's gates later.
pub(super) fn feature_gates(text: &str) -> Parsed<String> {
    Gates::default().set_from_flag(text).map_err(|error| error.to_string())?;
    Ok(text.to_owned())
}

/// A whole number in `range`.
pub fn count(text: &str, range: RangeInclusive<u32>) -> Parsed<u32> {
    let count = text.trim().parse().ok().filter(|count| range.contains(count));
    count.ok_or_else(|| format!("give a whole number from {} to {}", range.start(), range.end()))
}

/// A percentile, as `99.9`, `p99.9` or `99.9%`.
pub fn percentile(text: &str) -> Parsed<f64> {
    let percent = text.trim().trim_start_matches('p').trim_end_matches('%').parse().ok();
    let percent = percent.filter(|&percent| 0.0 < percent && percent <= 100.0);
    percent.ok_or("give a number above 0 and up to 100, such as 99.9".into())
}

/// A setting that is on when it is given with no value.
pub(super) fn switch(text: &str) -> Parsed<bool> {
    Ok(text.is_empty() || one_of(text, &[("true", true), ("false", false)])?)
}

/// What a probe flag does to the container's probe.
#[derive(Clone, Debug)]
pub(super) enum ProbeEdit {
    Remove,
    Reset,
    Change(Vec<ProbeSetting>),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum ProbeSetting {
    Delay(Span),
    Period(Span),
    Timeout(Span),
    Threshold(u32),
    Successes(u32),
    Grace(Span),
}

impl ProbeEdit {
    pub(super) fn apply(&self, slot: &mut Option<Probe>) {
        match self {
            Self::Remove => *slot = None,
            Self::Reset => *slot = Some(Probe::default()),
            Self::Change(settings) => {
                let probe = slot.get_or_insert_default();
                for &setting in settings {
                    match setting {
                        ProbeSetting::Delay(time) => probe.initial_delay = time,
                        ProbeSetting::Period(time) => probe.period = time,
                        ProbeSetting::Timeout(time) => probe.timeout = time,
                        ProbeSetting::Threshold(count) => probe.failure_threshold = count,
                        ProbeSetting::Successes(count) => probe.success_threshold = count,
                        ProbeSetting::Grace(time) => probe.grace = Some(time),
                    }
                }
            }
        }
    }
}

/// `default`, `none` or `KEY=VALUE,...`, each perhaps behind `NAME=`.
pub(super) fn named_probe(text: &str) -> Parsed<Named<ProbeEdit>> {
    let edit = |text: &str| match text.trim() {
        "none" => Ok(ProbeEdit::Remove),
        "default" => Ok(ProbeEdit::Reset),
        list => list.split(',').map(probe_setting).collect::<Parsed<_>>().map(ProbeEdit::Change),
    };
    let first_item = text.split(',').next().unwrap_or_default();
    let has_name = first_item
        .split_once('=')
        .is_some_and(|(_, rest)| rest.contains('=') || matches!(rest.trim(), "none" | "default"));
    if has_name { named(text, edit) } else { Ok(Named { name: None, value: edit(text)? }) }
}

fn probe_setting(item: &str) -> Parsed<ProbeSetting> {
    let (key, value) = item.split_once('=').unwrap_or((item, ""));
    let count =
        || value.trim().parse().map_err(|_| format!("{key} takes a whole number, like {key}=3"));
    // The manifest's own field names work too.
    Ok(match key.trim() {
        "delay" | "initialDelaySeconds" => ProbeSetting::Delay(parsed(value)?),
        "period" | "periodSeconds" => ProbeSetting::Period(parsed(value)?),
        "timeout" | "timeoutSeconds" => ProbeSetting::Timeout(parsed(value)?),
        "threshold" | "failureThreshold" => ProbeSetting::Threshold(count()?),
        "success" | "successThreshold" => ProbeSetting::Successes(count()?),
        "grace" | "terminationGracePeriodSeconds" => ProbeSetting::Grace(parsed(value)?),
        other => {
            return Err(format!(
                "{other:?} is not a probe setting; write default, or some of delay, period, \
                 timeout, threshold, success and grace, like period=5s,threshold=6"
            ));
        }
    })
}
