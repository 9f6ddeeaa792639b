//! A small API server on loopback: one looping pod and a healthy one, a page each.

use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

pub(crate) struct ApiServer {
    server: Arc<Server>,
    /// The method and the URL of each request so far.
    pub requests: Arc<Mutex<Vec<String>>>,
}

impl ApiServer {
    /// It refuses to list the `forbidden` resources.
    pub(crate) fn start(forbidden: &'static [&'static str]) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (listener, log) = (server.clone(), requests.clone());
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                log.lock().unwrap().push(format!("{} {}", request.method(), request.url()));
                let mut headers = request.headers().iter();
                let as_table = headers.any(|header| header.value.as_str().contains("as=Table"));
                let (status, body) = respond(request.url(), as_table, forbidden);
                let kind = Header::from_bytes("Content-Type", "application/json").unwrap();
                let response = Response::from_string(body.to_string()).with_header(kind);
                let _ = request.respond(response.with_status_code(status));
            }
        });
        Self { server, requests }
    }

    /// A kubeconfig that knows this server and no other.
    pub(crate) fn kubeconfig(&self) -> String {
        let context = |name, namespace| json!({"name": name, "context": {"cluster": "test", "user": "test", "namespace": namespace}});
        let server = format!("http://{}", self.server.server_addr());
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "shop",
            "clusters": [{"name": "test", "cluster": {"server": server}}],
            "users": [{"name": "test", "user": {}}],
            "contexts": [context("shop", "shop"), context("empty", "empty")],
        });
        config.to_string()
    }
}

impl Drop for ApiServer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn respond(url: &str, as_table: bool, forbidden: &[&str]) -> (u16, Value) {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let last = path.rsplit('/').next().unwrap();
    let refusal = |code: u16, reason: &str, message: String| {
        let status = json!({"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": reason, "code": code, "message": message});
        (code, status)
    };
    let list = |kind: &str, items: Value, next: &str| json!({"kind": kind, "apiVersion": "v1", "metadata": {"continue": next}, "items": items});
    let resource = |name: &str, kind: &str| json!({"name": name, "kind": kind, "namespaced": kind != "Node", "singularName": "", "verbs": ["get", "list", "watch"]});
    let body = match last {
        _ if forbidden.contains(&last) => {
            return refusal(
                403,
                "Forbidden",
                format!("{last} is forbidden: User \"test\" cannot list them"),
            );
        }
        "api" => json!({"kind": "APIVersions", "versions": ["v1"]}),
        "apis" => json!({"kind": "APIGroupList", "apiVersion": "v1", "groups": []}),
        "v1" => {
            let all =
                [resource("pods", "Pod"), resource("events", "Event"), resource("nodes", "Node")];
            json!({"kind": "APIResourceList", "groupVersion": "v1", "resources": all})
        }
        // The watch ends after one change.
        "pods" if query.contains("watch=true") => {
            json!({"type": "MODIFIED", "object": table("Running", "10 (5m9s ago)", "27m")})
        }
        "pods" if as_table => table("CrashLoopBackOff", "9 (86s ago)", "24m"),
        "pods" if path.contains("/empty/") => list("PodList", json!([]), ""),
        "shop" => json!({"kind": "Namespace", "apiVersion": "v1", "metadata": {"name": "shop"}}),
        "pods" if query.contains("continue=page-2") => list("PodList", json!([looping()]), ""),
        "pods" => list("PodList", json!([healthy()]), "page-2"),
        "cart-0" => looping(),
        "events" => list("EventList", json!([killing("cart-0"), killing("gone-0")]), ""),
        "nodes" => {
            let node = json!({"metadata": {"name": "node-a"}, "status": {"nodeInfo": {"kubeletVersion": "v1.33.4+k3s1"}}});
            list("NodeList", json!([node]), "")
        }
        _ => return refusal(404, "NotFound", format!("pods \"{last}\" not found")),
    };
    (200, body)
}

/// One pod's row, as the server prints it for kubectl.
fn table(status: &str, restarts: &str, age: &str) -> Value {
    let columns = ["Name", "Ready", "Status", "Restarts", "Age"];
    let columns = columns.map(|name| json!({"name": name, "type": "string"}));
    let row = json!({"cells": ["cart-0", "0/1", status, restarts, age], "object": looping()});
    json!({"kind": "Table", "apiVersion": "meta.k8s.io/v1", "metadata": {"resourceVersion": "1"}, "columnDefinitions": columns, "rows": [row]})
}

fn pod(name: &str, status: Value) -> Value {
    json!({
        "kind": "Pod", "apiVersion": "v1",
        "metadata": {"name": name, "namespace": "shop", "uid": name, "creationTimestamp": "2026-01-05T10:00:00Z"},
        "spec": {"nodeName": "node-a", "containers": [{"name": "web", "livenessProbe": {"tcpSocket": {"port": 80}}}]},
        "status": {"phase": "Running", "containerStatuses": [status]},
    })
}

fn healthy() -> Value {
    pod(
        "db-0",
        json!({"name": "web", "restartCount": 0, "ready": true, "state": {"running": {"startedAt": "2026-01-05T10:00:02Z"}}}),
    )
}

/// The default probe has had it killed every 30 s. The fifth kill is followed by a wait of 40 s.
fn looping() -> Value {
    let message = "back-off 40s restarting failed container=web pod=cart-0_shop(0) <b>&quot;";
    let last = json!({"exitCode": 143, "reason": "Error", "startedAt": "2026-01-05T10:02:00Z", "finishedAt": "2026-01-05T10:02:30Z"});
    let state = json!({"waiting": {"reason": "CrashLoopBackOff", "message": message}});
    pod(
        "cart-0",
        json!({"name": "web", "restartCount": 4, "ready": false, "state": state, "lastState": {"terminated": last}}),
    )
}

fn killing(pod: &str) -> Value {
    json!({
        "metadata": {"name": format!("{pod}.1"), "namespace": "shop"},
        "involvedObject": {"kind": "Pod", "namespace": "shop", "name": pod, "fieldPath": "spec.containers{web}"},
        "type": "Normal", "reason": "Killing", "count": 5,
        "message": "Container web failed liveness probe, will be restarted",
        "firstTimestamp": "2026-01-05T10:00:30Z", "lastTimestamp": "2026-01-05T10:02:30Z",
    })
}
