//! The user's own kubectl. It is only ever asked to `get`, and no shell stands between.

use std::ffi::OsString;
use std::io;
use std::process::{Child, Command, Stdio};

use clap::{Arg, ArgAction, ArgMatches};
use serde_json::Value;

use crate::error::{Error, Result};

/// kubectl's flags that say which cluster to ask, and as whom. The first few are shown in the help.
const CONNECTION: [(&str, &str); 19] = [
    ("context", "The kubeconfig's context to use"),
    ("kubeconfig", "The kubeconfig file to use"),
    ("as", "The user to act as"),
    (
        "request-timeout",
        "How long to wait for each request. kubectl's other connection flags work too",
    ),
    ("as-group", ""),
    ("as-uid", ""),
    ("cache-dir", ""),
    ("certificate-authority", ""),
    ("chunk-size", ""),
    ("client-certificate", ""),
    ("client-key", ""),
    ("cluster", ""),
    ("insecure-skip-tls-verify", ""),
    ("password", ""),
    ("server", ""),
    ("tls-server-name", ""),
    ("token", ""),
    ("user", ""),
    ("username", ""),
];
/// The bulk of a listing, which says nothing about restarts.
const UNUSED: [&str; 7] =
    ["managedFields", "annotations", "labels", "env", "volumes", "volumeMounts", "images"];

/// kubectl, with the connection flags that the user gave.
#[derive(Clone, Debug)]
pub(super) struct Kubectl {
    flags: Vec<OsString>,
}

impl Kubectl {
    pub(super) fn flags() -> impl Iterator<Item = Arg> {
        CONNECTION.into_iter().map(|(name, help)| {
            let flag = Arg::new(name).long(name).value_name("VALUE");
            let flag = flag.help(help).hide(help.is_empty()).help_heading("Passed to kubectl");
            let flag = flag.action(ArgAction::Append).value_parser(clap::value_parser!(OsString));
            match name {
                "server" => flag.short('s'),
                "insecure-skip-tls-verify" => {
                    flag.num_args(0..=1).require_equals(true).default_missing_value("true")
                }
                _ => flag,
            }
        })
    }

    pub(super) fn new(matches: &ArgMatches) -> Self {
        let given = CONNECTION.into_iter().flat_map(|(name, _)| {
            let values = matches.get_many::<OsString>(name).into_iter().flatten();
            values.map(move |value| {
                OsString::from_iter([format!("--{name}=").as_ref(), value.as_os_str()])
            })
        });
        Self { flags: given.collect() }
    }

    fn get(&self, kind: &str, arguments: &[String]) -> Command {
        let mut command = Command::new("kubectl");
        command.args(["get", kind]).args(&self.flags).args(arguments);
        // A login may ask for a password, or print a link.
        command.stdin(Stdio::inherit()).stderr(Stdio::inherit()).stdout(Stdio::piped());
        command
    }

    /// Starts `kubectl get pods --watch`.
    pub(super) fn watch(&self, arguments: &[String]) -> Result<Child> {
        self.get("pods", &[&["--watch".to_owned()], arguments].concat()).spawn().map_err(not_run)
    }

    /// The pods. If kubectl fails, it has already said why.
    pub(super) fn pods(&self, arguments: &[String]) -> Result<Vec<Value>> {
        let output = self.get("pods", &as_json(arguments)).output().map_err(not_run)?;
        if !output.status.success() {
            return Err(failed());
        }
        items(&output.stdout).map_err(|cause| Error::input("kubectl's answer", cause))
    }

    /// Objects that the answer can do without, or what kubectl said instead.
    pub(super) fn optional(
        &self,
        kind: &str,
        arguments: &[String],
    ) -> std::result::Result<Vec<Value>, String> {
        let mut command = self.get(kind, &as_json(arguments));
        let output = command.stderr(Stdio::piped()).output().map_err(|cause| cause.to_string())?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(said
                .lines()
                .rfind(|line| !line.trim().is_empty())
                .unwrap_or("nothing")
                .to_owned());
        }
        items(&output.stdout).map_err(|cause| cause.to_string())
    }
}

pub(super) fn failed() -> Error {
    Error::Usage("kubectl could not get the pods; its own message is above".into())
}

fn not_run(cause: io::Error) -> Error {
    Error::Usage(match cause.kind() {
        io::ErrorKind::NotFound => "kubectl is not on the PATH. Install it, or paste what it \
                                    printed elsewhere into `crashloop explain`"
            .into(),
        _ => format!("cannot run kubectl: {cause}"),
    })
}

fn as_json(arguments: &[String]) -> Vec<String> {
    [&["-o".to_owned(), "json".to_owned()], arguments].concat()
}

/// The objects of a list, or the one that was asked for by name.
fn items(json: &[u8]) -> serde_json::Result<Vec<Value>> {
    let mut answer: Value = serde_json::from_slice(json)?;
    prune(&mut answer);
    Ok(match answer.get_mut("items").map(Value::take) {
        Some(Value::Array(items)) => items,
        Some(_) => Vec::new(),
        None => vec![answer],
    })
}

fn prune(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| !UNUSED.contains(&key.as_str()));
            fields.values_mut().for_each(prune);
        }
        Value::Array(items) => items.iter_mut().for_each(prune),
        _ => {}
    }
}
