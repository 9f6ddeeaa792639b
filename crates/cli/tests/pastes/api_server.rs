//! A small API server on loopback: one looping pod and a healthy one, a page each.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{SystemTime, UNIX_EPOCH};

use crashloop_report::explain::Timestamp;
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// 2026-01-05T10:02:40Z, when the looping pod has waited for 10 s.
const MOMENT: i64 = 1_767_607_360;

pub(crate) struct ApiServer {
    server: Arc<Server>,
    /// The method and the URL of each request so far.
    pub requests: Arc<Mutex<Vec<String>>>,
}

/// What the server shows.
#[derive(Clone, Copy)]
pub(crate) struct Cluster {
    /// The resources that it refuses.
    pub forbidden: &'static [&'static str],
    /// Its own time.
    pub now: i64,
    /// How many seconds the clock of the healthy pod's node is ahead, and that of the looping
    /// pod's.
    pub skews: [i64; 2],
}

impl Cluster {
    pub(crate) const USUAL: Self = Self { forbidden: &[], now: MOMENT, skews: [0, 0] };

    /// One whose clock is so many seconds ahead of this machine's.
    pub(crate) fn live(ahead: i64) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64;
        Self { now: now + ahead, ..Self::USUAL }
    }

    fn ago(self, seconds: i64) -> String {
        Timestamp::from_unix(self.now - seconds).unwrap().to_string()
    }
}

impl ApiServer {
    pub(crate) fn start(cluster: Cluster) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let requests = Arc::new(Mutex::new(Vec::<String>::new()));
        let (listener, log) = (server.clone(), requests.clone());
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                let mut log = log.lock().unwrap();
                let watches = log.iter().filter(|earlier| earlier.contains("watch=true")).count();
                log.push(format!("{} {}", request.method(), request.url()));
                let mut headers = request.headers().iter();
                let as_table = headers.any(|header| header.value.as_str().contains("as=Table"));
                let (status, body) = respond(request.url(), as_table, watches, cluster);
                let body = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
                let kind = Header::from_bytes("Content-Type", "application/json").unwrap();
                let _ = request.respond(
                    Response::from_string(body).with_header(kind).with_status_code(status),
                );
            }
        });
        Self { server, requests }
    }

    pub(crate) fn address(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }
}

impl Drop for ApiServer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// A kubeconfig that knows these servers and no other. The context `other` is for the last.
pub(crate) fn kubeconfig(servers: &[&ApiServer]) -> String {
    let context = |name, cluster, namespace| json!({"name": name, "context": {"cluster": cluster, "user": "test", "namespace": namespace}});
    let cluster =
        |name, server: &ApiServer| json!({"name": name, "cluster": {"server": server.address()}});
    let config = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "shop",
        "clusters": [cluster("first", servers[0]), cluster("last", servers[servers.len() - 1])],
        "users": [{"name": "test", "user": {}}],
        "contexts": [context("shop", "first", "shop"), context("empty", "first", "empty"), context("other", "last", "shop")],
    });
    config.to_string()
}

fn respond(url: &str, as_table: bool, watches: usize, cluster: Cluster) -> (u16, Value) {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let last = path.rsplit('/').next().unwrap();
    let refusal = |code: u16, reason: &str, message: String| {
        let status = json!({"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": reason, "code": code, "message": message});
        (code, status)
    };
    let list = |kind: &str, items: Value, next: &str| json!({"kind": kind, "apiVersion": "v1", "metadata": {"continue": next}, "items": items});
    let resource = |name: &str, kind: &str| json!({"name": name, "kind": kind, "namespaced": kind != "Node", "singularName": "", "verbs": ["get", "list", "watch"]});
    let body = match last {
        _ if cluster.forbidden.contains(&last) => {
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
        // Each watch ends after one change.
        "pods" if query.contains("watch=true") => {
            let row =
                ["Running", &format!("{} (45s ago)", 5 + watches), &format!("{}m", 4 + watches)];
            json!({"type": "MODIFIED", "object": table(row, cluster)})
        }
        "pods" if as_table && watches > 0 => table(
            ["Running", &format!("{} (46s ago)", 4 + watches), &format!("{}m", 3 + watches)],
            cluster,
        ),
        "pods" if as_table => table(
            ["CrashLoopBackOff", &format!("4 ({}s ago)", 10 - cluster.skews[1]), "2m40s"],
            cluster,
        ),
        "pods" if path.contains("/empty/") => list("PodList", json!([]), ""),
        "shop" => json!({"kind": "Namespace", "apiVersion": "v1", "metadata": {"name": "shop"}}),
        "pods" if query.contains("continue=page-2") => {
            list("PodList", json!([looping(cluster)]), "")
        }
        "pods" => list("PodList", json!([healthy(cluster)]), "page-2"),
        "cart-0" => looping(cluster),
        "log" => json!("listening on :8080\nfatal: the pool is exhausted \u{1b}[2J\nstopping\n"),
        "events" => list("EventList", events(cluster), ""),
        "nodes" => {
            let node = json!({"metadata": {"name": "node-a"}, "status": {"nodeInfo": {"kubeletVersion": "v1.33.4+k3s1"}}});
            list("NodeList", json!([node]), "")
        }
        _ => return refusal(404, "NotFound", format!("pods \"{last}\" not found")),
    };
    (200, body)
}

/// The looping pod's row, as the server prints it for kubectl.
fn table([status, restarts, age]: [&str; 3], cluster: Cluster) -> Value {
    let columns = ["Name", "Ready", "Status", "Restarts", "Age"];
    let columns = columns.map(|name| json!({"name": name, "type": "string"}));
    let row =
        json!({"cells": ["cart-0", "0/1", status, restarts, age], "object": looping(cluster)});
    json!({"kind": "Table", "apiVersion": "meta.k8s.io/v1", "metadata": {"resourceVersion": "1"}, "columnDefinitions": columns, "rows": [row]})
}

fn pod(name: &str, node: usize, status: Value, cluster: Cluster) -> Value {
    json!({
        "kind": "Pod", "apiVersion": "v1",
        "metadata": {"name": name, "namespace": "shop", "uid": name, "creationTimestamp": cluster.ago(160)},
        "spec": {"nodeName": (["node-b", "node-a"][node]), "containers": [{"name": "web", "livenessProbe": {"tcpSocket": {"port": 80}}}]},
        "status": {"phase": "Running", "startTime": cluster.ago(160 - cluster.skews[node]), "containerStatuses": [status]},
    })
}

fn healthy(cluster: Cluster) -> Value {
    let state = json!({"running": {"startedAt": cluster.ago(20 - cluster.skews[0])}});
    pod(
        "db-0",
        0,
        json!({"name": "web", "restartCount": 0, "ready": true, "state": state}),
        cluster,
    )
}

/// The default probe has had it killed every 30 s. The fifth kill is followed by a wait of 40 s.
fn looping(cluster: Cluster) -> Value {
    let ago = |seconds| cluster.ago(seconds - cluster.skews[1]);
    let message = "back-off 40s restarting failed container=web pod=cart-0_shop(0) <b>&quot;";
    let last =
        json!({"exitCode": 143, "reason": "Error", "startedAt": ago(40), "finishedAt": ago(10)});
    let state = json!({"waiting": {"reason": "CrashLoopBackOff", "message": message}});
    let status = json!({"name": "web", "restartCount": 4, "ready": false, "state": state, "lastState": {"terminated": last}});
    pod("cart-0", 1, status, cluster)
}

/// The looping pod's kills, and the events of a pod that is gone and of one that had its name.
fn events(cluster: Cluster) -> Value {
    let ago = |seconds| cluster.ago(seconds - cluster.skews[1]);
    let event = |pod: &str, uid: &str, reason: &str, message: &str| {
        json!({
            "metadata": {"name": format!("{uid}.1"), "namespace": "shop"},
            "involvedObject": {"kind": "Pod", "namespace": "shop", "name": pod, "uid": uid, "fieldPath": "spec.containers{web}"},
            "type": "Warning", "reason": reason, "count": 5, "message": message,
            "firstTimestamp": ago(130), "lastTimestamp": ago(10),
        })
    };
    let killing = "Container web failed liveness probe, will be restarted";
    json!([
        event("cart-0", "cart-0", "Killing", killing),
        event("gone-0", "gone-0", "Killing", killing),
        event("cart-0", "before", "Unhealthy", "Liveness probe failed: of the pod before"),
    ])
}
