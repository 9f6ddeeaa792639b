//! A KubeletConfiguration: bare, in a ConfigMap, or as `/configz` returns it.

use crashloop_kernel::{Gates, KubeletConfig, Span};

use crate::error::Quoted;
use crate::yaml::{self, Entry, Node};
use crate::{ErrorKind, ReadError, Warning};

const KIND: &str = "KubeletConfiguration";
const GATES: &str = "featureGates";
const BACK_OFF: &str = "crashLoopBackOff";
const PERIOD: &str = "maxContainerRestartPeriod";
const SYNC: &str = "syncFrequency";
const FIELDS: [&str; 3] = [GATES, BACK_OFF, SYNC];

/// Gates that change timing at this value and are not modelled, and what the model does instead.
const UNMODELLED_GATES: [(&str, bool, &str); 2] = [
    ("EventedPLEG", true, "exits are taken to be noticed by the relist, once a second"),
    ("ExecProbeTimeout", false, "exec probes are taken to time out"),
];

/// What a file says about the kubelet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KubeletFile {
    /// The settings. [`KubeletConfig::curve`] checks them against a version.
    pub config: KubeletConfig,
    /// The line of `maxContainerRestartPeriod`.
    pub period_line: Option<usize>,
    /// The line of `featureGates`.
    pub gates_line: Option<usize>,
    /// What it holds that changes timing and is not modelled.
    pub warnings: Vec<Warning>,
}

/// Reads the one kubelet configuration in YAML or JSON text. Other documents are passed over.
///
/// ```
/// let configz = r#"{"kubeletconfig": {"crashLoopBackOff": {"maxContainerRestartPeriod": "1m0s"}}}"#;
/// let file = crashloop_kube::kubelet_config::read(configz)?;
/// assert_eq!(file.config.max_restart_period, Some("60s".parse()?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If there is none, or several that differ, or a setting that bears on restarts is misspelt,
/// misplaced or of the wrong type.
pub fn read(text: &str) -> Result<KubeletFile, ReadError> {
    let documents = yaml::documents(text)?;
    let mut found = Vec::new();
    for (kind, object) in yaml::objects(&documents) {
        if kind == Some("ConfigMap") {
            let data = object.get("data").map(Node::entries).unwrap_or_default();
            found.extend(data.iter().filter_map(|entry| Some((entry.line(), embedded(entry)?))));
        } else if let Some(root) = root(kind, object) {
            found.push((object.line(), settings(root)));
        }
    }
    let mut found = found.into_iter();
    let Some((first_line, first)) = found.next() else {
        let message = "no kubelet configuration here; pass a KubeletConfiguration, a ConfigMap \
                       that holds one, or what a node's /configz returns";
        return Err(ReadError::new(ErrorKind::Missing, None, message));
    };
    let first = first?;
    for (line, other) in found {
        if other?.config != first.config {
            let message = format!(
                "this kubelet configuration differs from the one on line {first_line}; keep one"
            );
            return Err(ReadError::new(ErrorKind::Ambiguous, Some(line), message));
        }
    }
    Ok(first)
}

/// The mapping of settings in an object, if it is a configuration or a piece of one.
fn root<'n>(kind: Option<&str>, object: &'n Node) -> Option<&'n Node> {
    let is_setting = |entry: &Entry| {
        FIELDS.iter().chain([&PERIOD]).any(|field| yaml::is_near(&entry.key, field))
    };
    let is_bare = kind.map_or_else(|| object.entries().iter().any(is_setting), |kind| kind == KIND);
    object.get("kubeletconfig").filter(|root| root.as_map().is_some()).or(is_bare.then_some(object))
}

/// Reads a ConfigMap's value if it is a configuration, with lines counted in the outer file.
fn embedded(entry: &Entry) -> Option<Result<KubeletFile, ReadError>> {
    let text = entry.value.as_str()?;
    if !text.contains(KIND) && !["kubelet", "kubelet.yaml"].contains(&&*entry.key) {
        return None;
    }
    let outcome = match yaml::documents(text) {
        Ok(documents) => settings(
            yaml::objects(&documents).into_iter().find_map(|(kind, node)| root(kind, node))?,
        ),
        Err(error) => Err(error),
    };

    let outer_line = |inner| entry.value.line_within(inner);
    Some(match outcome {
        Err(error) => Err(ReadError { line: error.line.map(outer_line), ..error }),
        Ok(mut read) => {
            let warnings = read.warnings.iter_mut().map(|warning| &mut warning.line);
            for line in warnings.chain([&mut read.period_line, &mut read.gates_line]) {
                *line = line.map(outer_line);
            }
            Ok(read)
        }
    })
}

fn settings(root: &Node) -> Result<KubeletFile, ReadError> {
    root.entries().iter().try_for_each(check_place)?;
    let mut file = KubeletFile::default();
    file.warnings.extend(root.rivalries(&FIELDS));

    if let Some(gates) = root.mapping(GATES)? {
        file.gates_line = root.entry(GATES).map(Entry::line);
        for gate in gates.entries() {
            set_gate(gate, &mut file)?;
        }
    }
    if let Some(back_off) = root.mapping(BACK_OFF)? {
        if let Some(stray) = back_off.entries().iter().find(|entry| *entry.key != *PERIOD) {
            let key = Quoted(&stray.key);
            return Err(stray.invalid(format!(
                "{BACK_OFF} has no field {key}; its only one is {PERIOD}, a time such as \"60s\""
            )));
        }
        file.warnings.extend(back_off.rivalries(&[PERIOD]));
        file.period_line = back_off.entry(PERIOD).map(Entry::line);
        file.config.max_restart_period = back_off.entry(PERIOD).map(duration).transpose()?;
    }
    // kubeadm writes 0s for every time that it leaves to the default.
    let sync = root.entry(SYNC).map(duration).transpose()?;
    let defaults = [Span::ZERO, KubeletConfig::DEFAULT_SYNC_FREQUENCY];
    file.config.sync_frequency = sync.filter(|sync| !defaults.contains(sync));
    Ok(file)
}

fn set_gate(gate: &Entry, file: &mut KubeletFile) -> Result<(), ReadError> {
    if gate.value.as_map().is_some() {
        check_not_within(gate)?;
    }
    let on = gate.flag()?;
    file.config.gates.set_named(&gate.key, on).map_err(|error| gate.invalid(error.to_string()))?;
    let unmodelled = UNMODELLED_GATES.iter().find(|&&(name, at, _)| (name, at) == (&*gate.key, on));
    if let Some((name, _, instead)) = unmodelled {
        file.warnings.push(gate.warning(format!("{name}={on} is not modelled: {instead}")));
    }
    Ok(())
}

/// The kubelet only logs a field that it does not know, and then runs with the default.
fn check_place(entry: &Entry) -> Result<(), ReadError> {
    let key = &*entry.key;
    if FIELDS.contains(&key) {
        return Ok(());
    }
    let problem = match yaml::meant(key, &FIELDS) {
        Some(meant) => format!("did you mean {meant}?"),
        None if yaml::is_near(key, PERIOD) => format!("write {PERIOD} indented under {BACK_OFF}"),
        None if Gates::default().set_named(key, true) == Ok(true) => {
            format!("indent it under {GATES}")
        }
        None if key.to_lowercase().contains("crashloop") => format!("did you mean {BACK_OFF}?"),
        None => return entry.value.entries().iter().try_for_each(check_not_within),
    };
    Err(entry.invalid(format!("a {KIND} has no field {}; {problem}", Quoted(key))))
}

fn check_not_within(entry: &Entry) -> Result<(), ReadError> {
    match &*entry.key {
        key @ (GATES | BACK_OFF) => {
            Err(entry.invalid(format!("{key} is inside another field; move it to the top level")))
        }
        _ => entry.value.entries().iter().try_for_each(check_not_within),
    }
}

/// A time as Go parses it: every number but 0 has a unit, and the longest unit is the hour.
fn duration(entry: &Entry) -> Result<Span, ReadError> {
    let text = entry.value.as_str().unwrap_or_default();
    let is_go = (text.ends_with(['s', 'm', 'h']) && !text.contains([' ', 'd', 'w', 'y']))
        || (text == "0" && entry.value.as_i64().is_none());
    match text.strip_prefix('+').unwrap_or(text).parse::<Span>() {
        Ok(span) if is_go => Ok(span),
        Ok(span) => {
            Err(entry
                .mismatch("a time in s, m or h", &format!("write \"{}s\"", span.as_secs_f64())))
        }
        Err(_) => Err(entry.mismatch("a positive time", "write it like \"60s\" or \"1m30s\"")),
    }
}
