//! The user's own kubectl. It is only ever asked to read, and no shell stands between.

use std::ffi::OsString;
use std::io;
use std::process::{Child, Command, Stdio};

use clap::{Arg, ArgAction, ArgMatches};
use serde_json::Value;

use crate::error::{Error, Result};

/// Where one of kubectl's flags is passed on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// It says which cluster to ask, and as whom, so the suggested commands repeat it.
    Repeated,
    /// It is a secret, or only bears on this run.
    Private,
    /// Only `kubectl get` has it.
    Listing,
}

/// kubectl's flags that are passed on. The first few are shown in the help.
const FLAGS: [(&str, Use, &str); 26] = [
    ("context", Use::Repeated, "The kubeconfig's context to use"),
    ("kubeconfig", Use::Repeated, "The kubeconfig file to use"),
    ("as", Use::Repeated, "The user to act as"),
    (
        "request-timeout",
        Use::Private,
        "How long to wait for each request. kubectl's other connection flags work too",
    ),
    ("as-group", Use::Repeated, ""),
    ("as-uid", Use::Repeated, ""),
    ("as-user-extra", Use::Repeated, ""),
    ("cache-dir", Use::Private, ""),
    ("certificate-authority", Use::Repeated, ""),
    ("chunk-size", Use::Listing, ""),
    ("client-certificate", Use::Repeated, ""),
    ("client-key", Use::Repeated, ""),
    ("cluster", Use::Repeated, ""),
    ("disable-compression", Use::Private, ""),
    ("insecure-skip-tls-verify", Use::Repeated, ""),
    ("kuberc", Use::Private, ""),
    ("match-server-version", Use::Private, ""),
    ("password", Use::Private, ""),
    ("proxy-url", Use::Repeated, ""),
    ("server", Use::Repeated, ""),
    ("tls-server-name", Use::Repeated, ""),
    ("token", Use::Private, ""),
    ("user", Use::Repeated, ""),
    ("username", Use::Repeated, ""),
    ("v", Use::Private, ""),
    ("warnings-as-errors", Use::Private, ""),
];
/// The bulk of a listing, which says nothing about restarts.
const UNUSED: [&str; 6] = ["managedFields", "labels", "env", "volumes", "volumeMounts", "images"];
/// The annotation with the UID that a static pod's events carry.
pub(super) const MIRROR: &str = "kubernetes.io/config.mirror";

/// What kubectl printed, or the last thing that it said instead.
type Attempt<T> = std::result::Result<T, String>;

/// kubectl, with the flags that the user gave.
pub(super) struct Kubectl {
    /// kubectl tells its plugins where it is, since it may have another name or not be on the PATH.
    program: OsString,
    flags: Vec<(&'static str, Use, OsString)>,
}

impl Kubectl {
    pub(super) fn flags() -> impl Iterator<Item = Arg> {
        FLAGS.into_iter().map(|(name, _, help)| {
            let flag = Arg::new(name).long(name).value_name("VALUE");
            let flag = flag.help(help).hide(help.is_empty()).help_heading("Passed to kubectl");
            let flag = flag.action(ArgAction::Append).value_parser(clap::value_parser!(OsString));
            match name {
                "server" => flag.short('s'),
                "v" => flag.short('v'),
                "insecure-skip-tls-verify"
                | "disable-compression"
                | "match-server-version"
                | "warnings-as-errors" => {
                    flag.num_args(0..=1).require_equals(true).default_missing_value("true")
                }
                _ => flag,
            }
        })
    }

    pub(super) fn new(matches: &ArgMatches) -> Self {
        let given = FLAGS.into_iter().flat_map(|(name, used, _)| {
            let values = matches.get_many::<OsString>(name).into_iter().flatten();
            values.map(move |value| (name, used, value.clone()))
        });
        let program = std::env::var_os("KUBECTL_PATH").filter(|path| !path.is_empty());
        Self { program: program.unwrap_or_else(|| "kubectl".into()), flags: given.collect() }
    }

    /// The flags that make another command ask the same cluster.
    pub(super) fn connection(&self) -> Vec<String> {
        let repeated = self.flags.iter().filter(|(_, used, _)| *used == Use::Repeated);
        let written = |(name, _, value): &(&str, Use, OsString)| {
            let value = value.to_string_lossy();
            match *name {
                "server" | "proxy-url" => format!("--{name}={}", without_login(&value)),
                _ => format!("--{name}={value}"),
            }
        };
        repeated.map(written).collect()
    }

    fn command(&self, verb: &[&str], arguments: &[String]) -> Command {
        let flags =
            self.flags.iter().filter(|(_, used, _)| *used != Use::Listing || verb[0] == "get");
        let flags = flags.map(|(name, _, value)| {
            OsString::from_iter([format!("--{name}=").as_ref(), value.as_os_str()])
        });
        let mut command = Command::new(&self.program);
        command.args(verb).args(flags).args(arguments);
        // A login may ask for a password, or print a link.
        command.stdin(Stdio::inherit()).stderr(Stdio::inherit()).stdout(Stdio::piped());
        command
    }

    /// Starts `kubectl get pods --watch`.
    pub(super) fn watch(&self, arguments: &[String]) -> Result<Child> {
        self.command(&["get", "pods", "--watch"], arguments).spawn().map_err(not_run)
    }

    /// The pods. If kubectl fails, it has already said why.
    pub(super) fn pods(&self, arguments: &[String]) -> Result<Vec<Value>> {
        let output =
            self.command(&["get", "pods", "-o", "json"], arguments).output().map_err(not_run)?;
        if !output.status.success() {
            return Err(failed());
        }
        items(&output.stdout).map_err(|cause| Error::input("kubectl's answer", cause))
    }

    /// Objects that the answer can do without.
    pub(super) fn objects(&self, kind: &str, arguments: &[String]) -> Attempt<Vec<Value>> {
        items(self.text(&["get", kind, "-o", "json"], arguments)?.as_bytes())
            .map_err(|cause| cause.to_string())
    }

    /// Text that the answer can do without.
    pub(super) fn text(&self, verb: &[&str], arguments: &[String]) -> Attempt<String> {
        let mut command = self.command(verb, arguments);
        let output = command.stderr(Stdio::piped()).output().map_err(|cause| cause.to_string())?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(said
                .lines()
                .rfind(|line| !line.trim().is_empty())
                .unwrap_or("nothing")
                .to_owned());
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// An address without the `user:password@` that it may hold.
fn without_login(address: &str) -> String {
    let scheme = address.find("://").map_or(0, |at| at + 3);
    let host = address[scheme..].rsplit('@').next().unwrap_or_default();
    format!("{}{host}", &address[..scheme])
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
            if let Some(Value::Object(annotations)) = fields.get_mut("annotations") {
                annotations.retain(|key, _| key == MIRROR);
            }
            fields.values_mut().for_each(prune);
        }
        Value::Array(items) => items.iter_mut().for_each(prune),
        _ => {}
    }
}
