//! `kubectl crashloop`. The ignored tests need kubectl on the PATH; `.ci/steps/explain` runs them.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::api_server::ApiServer;
use crate::run::Output;
use crate::support::{covers, gist, says};

const PLUGIN: &str = env!("CARGO_BIN_EXE_kubectl-crashloop");
const NOW: &str = "--now 2026-01-05T10:02:40Z -o json";

fn finished(command: &mut Command) -> Output {
    let output = command.stdin(Stdio::null()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// The plugin by itself, where no kubectl can be found.
fn without_kubectl(arguments: &str) -> Output {
    let empty = tempfile::tempdir().unwrap();
    finished(Command::new(PLUGIN).args(arguments.split_whitespace()).env("PATH", empty.path()))
}

/// `kubectl crashloop`, with nothing of this machine's own settings or clusters.
fn kubectl(server: &ApiServer, arguments: &str) -> Output {
    let home = tempfile::tempdir().unwrap();
    let config = home.path().join("config");
    std::fs::write(&config, server.kubeconfig()).unwrap();
    let inherited = std::env::var_os("PATH").unwrap();
    let own = Path::new(PLUGIN).parent().unwrap().to_owned();
    let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&inherited)));
    let mut command = Command::new("kubectl");
    command
        .env_clear()
        .env("PATH", path.unwrap())
        .env("HOME", home.path())
        .env("KUBECONFIG", config);
    finished(command.arg("crashloop").args(shlex::split(arguments).unwrap()))
}

#[test]
fn the_other_commands_work_under_the_plugins_name() {
    assert_eq!(
        without_kubectl("when 5 --run 5s --trials 10 -o json").json()["nominal_seconds"],
        175
    );
    assert!(without_kubectl("--help").answer().contains("kubectl crashloop [OPTIONS] [POD]"));
}

#[test]
fn a_missing_kubectl_is_named() {
    without_kubectl("-A").is_refused(&["kubectl is not on the PATH"]);
}

#[test]
#[ignore = "needs kubectl"]
fn every_page_of_pods_is_explained_with_its_events_and_its_nodes_version() {
    let server = ApiServer::start(&[]);
    let answer = kubectl(&server, NOW).json();
    let [healthy, looping] = &answer["pods"].as_array().unwrap()[..] else { panic!("{answer}") };
    assert_eq!([gist(healthy), gist(looping)], ["no-loop -", "looping probe-kill"]);
    says(looping, "A Killing event confirms");
    assert!(covers(&looping["next_restart_seconds"], 35.0));
    assert!(answer["assumed"].as_str().unwrap().starts_with("Kubernetes 1.33"));
    assert_eq!(answer["warnings"], json!([]));
    assert!(server.requests.lock().unwrap().iter().all(|request| request.starts_with("GET ")));
}

#[test]
#[ignore = "needs kubectl"]
fn the_selection_reaches_the_server_as_it_was_typed() {
    for (arguments, request) in [
        ("pod/cart-0", "/namespaces/shop/pods/cart-0"),
        ("--context empty -n shop", "/namespaces/shop/events"),
        ("-A", "GET /api/v1/pods?"),
        ("-l 'app in (a, b)'", "labelSelector=app+in+%28a%2C+b%29"),
    ] {
        let server = ApiServer::start(&[]);
        kubectl(&server, &format!("{arguments} {NOW}")).json();
        let requests = server.requests.lock().unwrap().join("\n");
        assert!(requests.contains(request), "{arguments}: {requests}");
    }
    kubectl(&ApiServer::start(&[]), "--context empty").is_refused(&["no pods", "-A"]);
}

#[test]
#[ignore = "needs kubectl"]
fn without_events_or_nodes_it_goes_on_and_says_so() {
    let output = kubectl(&ApiServer::start(&["events", "nodes"]), NOW);
    assert!(
        output.stderr.contains("events is forbidden")
            && output.stderr.contains("nodes is forbidden")
    );
    let answer = output.json();
    assert_eq!(gist(&answer["pods"][1]), "looping probe-kill");
    assert_eq!(answer["warnings"].as_array().unwrap().len(), 2);
}

#[test]
#[ignore = "needs kubectl"]
fn a_watch_gets_a_line_for_each_change() {
    let lines = kubectl(&ApiServer::start(&[]), "--follow -o json").answer();
    let pods = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let seen: Vec<_> =
        pods.map(|pod| json!([pod["name"], pod["restarts"], pod["status"]])).collect();
    assert_eq!(seen, [json!(["cart-0", 9, "CrashLoopBackOff"]), json!(["cart-0", 10, "Running"])]);
}

#[test]
#[ignore = "needs kubectl"]
fn kubectls_own_errors_are_passed_on() {
    let refusing = ApiServer::start(&["pods"]);
    kubectl(&refusing, "").is_refused(&["pods is forbidden"]);
    kubectl(&refusing, "--follow").is_refused(&["pods is forbidden"]);
    kubectl(&ApiServer::start(&[]), "cart-9").is_refused(&["\"cart-9\" not found"]);
}
