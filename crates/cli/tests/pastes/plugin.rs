//! `kubectl crashloop`. The ignored tests need kubectl on the PATH; `.ci/steps/explain` runs them.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::api_server::{ApiServer, Cluster, kubeconfig};
use crate::run::Output;
use crate::support::{covers, gist, reads, says};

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
    finished(
        Command::new(PLUGIN)
            .args(arguments.split_whitespace())
            .env_clear()
            .env("PATH", empty.path()),
    )
}

/// kubectl, with nothing of this machine's own settings or clusters. `home` gets the kubeconfig.
fn real_kubectl(servers: &[&ApiServer], home: &Path) -> Command {
    let config = home.join("config");
    std::fs::write(&config, kubeconfig(servers)).unwrap();
    let inherited = std::env::var_os("PATH").unwrap();
    let own = Path::new(PLUGIN).parent().unwrap().to_owned();
    let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&inherited)));
    let mut command = Command::new("kubectl");
    command.env_clear().env("PATH", path.unwrap()).env("HOME", home).env("KUBECONFIG", config);
    command
}

/// `kubectl crashloop`
fn kubectl(server: &ApiServer, arguments: &str) -> Output {
    let home = tempfile::tempdir().unwrap();
    let mut command = real_kubectl(&[server], home.path());
    finished(command.arg("crashloop").args(shlex::split(arguments).unwrap()))
}

fn refusing(forbidden: &'static [&'static str]) -> ApiServer {
    ApiServer::start(Cluster { forbidden, ..Cluster::USUAL })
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
fn the_kubectl_that_started_the_plugin_is_the_one_asked() {
    let empty = tempfile::tempdir().unwrap();
    // crashloop stands in for it, and has no command `get`.
    let mut command = Command::new(PLUGIN);
    command.env("PATH", empty.path()).env("KUBECTL_PATH", env!("CARGO_BIN_EXE_crashloop"));
    reads(&finished(&mut command).stderr, &["'get'", "!not on the PATH"]);
}

#[test]
#[ignore = "needs kubectl"]
fn every_page_of_pods_is_explained_with_its_events_and_its_nodes_version() {
    let server = ApiServer::start(Cluster::USUAL);
    let answer = kubectl(&server, NOW).json();
    let [healthy, looping] = &answer["pods"].as_array().unwrap()[..] else { panic!("{answer}") };
    assert_eq!([gist(healthy), gist(looping)], ["no-loop -", "looping probe-kill"]);
    says(looping, "A Killing event confirms");
    assert_eq!(looping["causes"], json!([]), "an event of another pod with its name was taken");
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
        let server = ApiServer::start(Cluster::USUAL);
        kubectl(&server, &format!("{arguments} {NOW}")).json();
        let requests = server.requests.lock().unwrap().join("\n");
        assert!(requests.contains(request), "{arguments}: {requests}");
    }
    kubectl(&ApiServer::start(Cluster::USUAL), "--context empty").is_refused(&["no pods", "-A"]);
}

#[test]
#[ignore = "needs kubectl"]
fn without_events_or_nodes_it_goes_on_and_says_so() {
    let output = kubectl(&refusing(&["events", "nodes"]), NOW);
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
fn a_watch_that_the_server_ends_is_begun_again() {
    for arguments in [&["-w"][..], &["--follow", "cart-0", "db-0"]] {
        let (server, home) = (ApiServer::start(Cluster::USUAL), tempfile::tempdir().unwrap());
        let mut command = real_kubectl(&[&server], home.path());
        command.arg("crashloop").args(arguments).args(["-o", "json"]);
        let mut plugin = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let lines = BufReader::new(plugin.stdout.take().unwrap()).lines();
        let restarts = |line: String| {
            serde_json::from_str::<Value>(&line).unwrap()["restarts"].as_u64().unwrap()
        };
        let mut counts = lines.map(|line| restarts(line.unwrap()));
        // The first watch gives the counts 4 and 5.
        assert_eq!(
            [counts.next(), counts.next(), counts.find(|&count| count > 5)],
            [4, 5, 6].map(Some)
        );
        // It stops when nobody reads.
        drop(counts);
        assert!(plugin.wait().unwrap().success());
    }
}

#[test]
#[ignore = "needs kubectl"]
fn the_next_steps_ask_the_same_cluster_and_hold_no_secret() {
    let servers = [Cluster::USUAL; 2].map(ApiServer::start);
    let home = tempfile::tempdir().unwrap();
    let kubectl = || real_kubectl(&[&servers[0], &servers[1]], home.path());
    let arguments = format!(
        "crashloop --context other --token s3cret -v 0 --disable-compression --all-namespaces=true {NOW}"
    );
    let answer = finished(kubectl().args(arguments.split(' '))).json();
    let step = answer["pods"][1]["commands"][0].as_str().unwrap();
    assert_eq!(step, "kubectl logs cart-0 -n shop --previous --context=other");
    reads(&finished(kubectl().args(step.split(' ').skip(1))).answer(), &["the pool is exhausted"]);
    assert_eq!(*servers[0].requests.lock().unwrap(), [""; 0]);

    let address = servers[1].address();
    let with_login =
        format!("crashloop --server {} {NOW}", address.replace("://", "://ann:s3cret@"));
    reads(&finished(kubectl().args(with_login.split(' '))).answer(), &[&address, "!s3cret"]);
}

#[test]
#[ignore = "needs kubectl"]
fn each_pod_is_judged_by_its_own_clock() {
    for (cluster, warning) in [
        (Cluster { skews: [180, 0], ..Cluster::live(0) }, "node node-b is at least 2m"),
        (Cluster { skews: [0, -100], ..Cluster::live(0) }, "node node-a is at least 100s behind"),
        (Cluster::live(-130), "ahead of the API server's"),
        (Cluster::live(130), "behind the API server's"),
    ] {
        let answer = kubectl(&ApiServer::start(cluster), "-o json").json();
        assert_eq!(gist(&answer["pods"][1]), "looping probe-kill", "{warning}");
        // 30 s of the wait are left, less the time that this test takes.
        assert!(covers(&answer["pods"][1]["next_restart_seconds"], 33.0), "{answer}");
        reads(&answer["warnings"].to_string(), &[warning]);
    }
}

#[test]
#[ignore = "needs kubectl"]
fn logs_are_read_only_when_asked_for_and_may_be_refused() {
    let server = ApiServer::start(Cluster::USUAL);
    let asked_for_logs = || {
        let requests = server.requests.lock().unwrap();
        requests.iter().filter(|request| request.contains("/log?")).cloned().collect::<Vec<_>>()
    };
    reads(&kubectl(&server, NOW).answer(), &["!exhausted"]);
    assert_eq!(asked_for_logs(), [""; 0]);

    let text = kubectl(&server, "--logs=3 --now 2026-01-05T10:02:40Z").answer();
    reads(
        &text,
        &["Its log says: fatal: the pool is exhausted", "ends:\n  listening on :8080\n", "!\u{1b}"],
    );
    let [request] = &asked_for_logs()[..] else { panic!("{:?}", asked_for_logs()) };
    reads(request, &["cart-0/log", "container=web", "previous=true", "tailLines=3"]);

    let answer = kubectl(&refusing(&["log"]), &format!("--logs {NOW}")).json();
    assert_eq!(gist(&answer["pods"][1]), "looping probe-kill");
    reads(&answer["warnings"].to_string(), &["The log of cart-0 could not be read", "forbidden"]);
}

#[test]
#[ignore = "needs kubectl"]
fn kubectls_own_errors_are_passed_on() {
    let refusing = refusing(&["pods"]);
    kubectl(&refusing, "").is_refused(&["pods is forbidden"]);
    kubectl(&refusing, "--follow").is_refused(&["pods is forbidden"]);
    kubectl(&ApiServer::start(Cluster::USUAL), "cart-9").is_refused(&["\"cart-9\" not found"]);
}
