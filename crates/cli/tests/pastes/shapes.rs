//! Other shapes that people post, written anew.

use serde_json::json;

use crate::support::{answer, covers, gist, only, pods, says};

const KILLING: &str = "Container web failed liveness probe, will be restarted";
const LAST_STATE: &str = "Last State: Terminated\n  Reason: OOMKilled\n  Exit Code: 137\n";

#[test]
fn a_list_of_events_is_sorted_out_by_pod() {
    let paste = format!(
        "NAMESPACE LAST SEEN TYPE REASON OBJECT MESSAGE\n\
         shop 42s Normal Killing pod/web-0 {KILLING}\n\
         shop 5s Warning BackOff pod/load-1 Back-off restarting failed container\n\
         shop 10m Normal Scheduled pod/db-0 Successfully assigned shop/db-0 to node-a\n"
    );
    let pods = pods("", &paste);
    let seen: Vec<_> =
        pods.iter().map(|pod| json!([pod["namespace"], pod["name"], gist(pod)])).collect();
    assert_eq!(
        seen,
        [json!(["shop", "web-0", "unclear probe-kill"]), json!(["shop", "load-1", "looping -"])]
    );
}

#[test]
fn nameless_events_go_to_the_one_pod_in_trouble() {
    let events = format!("Events:\n  Normal Killing 16m kubelet, node-a {KILLING}\n");
    let looping = "web-0 0/1 CrashLoopBackOff 9 (86s ago) 24m\n";
    let joined = pods("", &format!("{looping}db-0 1/1 Running 0 17m\n{events}"));
    assert_eq!(joined.iter().map(gist).collect::<Vec<_>>(), ["looping probe-kill", "no-loop -"]);

    let two = answer("explain", &format!("{looping}{}{events}", looping.replace("web", "api")));
    assert_eq!(
        two["pods"].as_array().unwrap().iter().map(gist).collect::<Vec<_>>(),
        ["looping crash"; 2]
    );
    assert!(two["warnings"][0].as_str().unwrap().contains("name no pod"));
}

#[test]
fn the_command_above_names_a_piece() {
    let pod = only(&format!(
        "$ kubectl describe pod web-0 -n shop | grep -A2 'Last State'\n{LAST_STATE}"
    ));
    assert_eq!(
        json!([pod["namespace"], pod["name"], pod["ended_by"]]),
        json!(["shop", "web-0", "memory"])
    );
    // A healthy container has a last state too.
    assert_eq!(pod["verdict"], "unclear");
}

#[test]
fn a_piece_of_json_needs_no_braces() {
    let piece = r#"
        "lastState": {
          "terminated": {
            "exitCode": 1,
            "finishedAt": "2024-07-25T10:05:00Z",
            "startedAt": "2024-07-25T10:03:00Z"
          }
        },
        "name": "web",
        "ready": false,
        "restartCount": 7,"#;
    let pod = only(piece);
    assert_eq!((gist(&pod), &pod["restarts"]), ("looping crash".into(), &json!(7)));
    assert!(covers(&pod["readings"][0]["run_seconds"], 120.0));
}

#[test]
fn a_sandbox_that_keeps_changing_is_the_nodes_doing() {
    let row = "dns-0 0/1 CrashLoopBackOff 6 (40s ago) 20m\n";
    let changed = |times| {
        format!(
            "Normal SandboxChanged {times} kubelet Pod sandbox changed, it will be killed and re-created."
        )
    };
    assert_eq!(
        gist(&only(&format!("{row}{}", changed("39s (x6 over 18m)")))),
        "looping node-restart"
    );
    assert_eq!(gist(&only(&format!("{row}{}", changed("17m (x3 over 18m)")))), "looping crash");
}

#[test]
fn a_static_pod_may_have_more_restarts_than_its_age_allows() {
    assert_eq!(only("kube-apiserver-a 5/5 Running 6 (120m ago) 44m")["verdict"], "no-loop");
    assert_eq!(gist(&only("etcd-a 0/1 CrashLoopBackOff 140 (2m ago) 9m")), "looping crash");
}

#[test]
fn a_looping_control_plane_is_traced_to_etcd() {
    let paste = "a1 b1 4 minutes ago Exited etcd 25 c1\na2 b2 About a minute ago Exited kube-apiserver 23 c2\n";
    says(&answer("explain", paste)["shared_causes"][0], "Start with the log of etcd");
}

#[test]
fn a_failed_probe_beside_a_back_off_is_named() {
    let paste = "Warning Unhealthy 3m (x12 over 10m) kubelet Liveness probe failed: refused\n\
                 Warning BackOff 1m (x20 over 8m) kubelet Back-off restarting failed container";
    says(&only(paste), "Liveness probe failed: refused");
}
