use crate::paste::{Printed, read};

/// Each row as `namespace/name ready status restarts ago age`, with times in seconds.
fn rows(text: &str) -> Vec<String> {
    let paste = read(text);
    assert_eq!(paste.unreadable, [], "{text}");
    let time = |time: Option<Printed>| time.map_or("-".into(), |t| t.value.as_secs().to_string());
    let mut rows = Vec::new();
    for pod in &paste.pods {
        let namespace = pod.namespace.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
        let name = pod.name.as_deref().unwrap_or("-");
        for row in &pod.rows {
            let ready = row.ready.map_or("-".into(), |(ready, all)| format!("{ready}/{all}"));
            let (ago, age) = (time(row.ago), time(row.age));
            rows.push(format!(
                "{namespace}{name} {ready} {} {} {ago} {age}",
                row.status, row.restarts
            ));
        }
    }
    rows
}

#[test]
fn one_row_survives_every_kind_of_damage() {
    let pastes = [
        "$ kubectl get pods\nNAME READY STATUS RESTARTS AGE\ncart-0   0/1   CrashLoopBackOff   4 (56s ago)   2m34s",
        "cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s 10.0.0.7 node-a <none> <none>",
        "NAME READY STATUS RESTARTS AGE IP NODE NOMINATED NODE READINESS GATES\n\
         cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s 10.*.*.7 5d <none> <none>",
        "cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s app=cart,hash=6b9c",
        "pod/cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s",
        "% oc get pod\nI0101 10:00:00.000000 4242 request.go:621] slow\noc descNAME READY STATUS RESTARTS AGE\n\
         cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s",
        "➜  ~ k get po\ncart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s\n^Cme@box$",
        "cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s^C",
        "**cart-0   0/1   CrashLoopBackOff   4 (56s ago)   2m34s**",
        "cart-0   0/1   **CrashLoopBackOff**   **4 (56s ago)**   2m34s",
        "`cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s`",
        "```NAME READY STATUS RESTARTS AGE\ncart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s```",
        "> > cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s",
        "&gt;cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s",
        "- cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s",
        "<pre>cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s</pre>",
        "<tr><td>cart-0</td><td>0/1</td><td>CrashLoopBackOff</td><td>4 (56s ago)</td><td>2m34s</td></tr>",
        "\tcart-0\t0/1\tCrashLoopBackOff\t4 (56s ago)\t2m34s",
        "cart-0 &nbsp; 0/1\u{a0}\u{a0}CrashLoopBackOff&nbsp;4\u{202f}(56s ago)\u{200b} 2m34s",
        "cart-0 0/1 \x1b[01;31m\x1b[KCrashLoop\x1b[m\x1b[KBackOff 4 (56s ago) 2m34s",
        "| cart-0 | 0/1 | CrashLoopBackOff | 4 (56s ago) | 2m34s |",
        "|cart-0|0/1|CrashLoopBackOff|4 (56s ago)|2m34s|",
        "\"cart-0\",\"0/1\",\"CrashLoopBackOff\",\"4 (56s ago)\",\"2m34s\"",
        "cart-0 0/1 CrashLoopBackOff 4(56s ago)2m34s",
        "12:cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s",
        "46.230 cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s",
        "MODIFIED cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s",
        "NAME READY STATUS RESTARTS AGE cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34s",
        "I keep seeing cart-0 0/1 crashloopbackoff 4 (56s ago) 2m34s, any ideas?",
        "cart-0 0/1 CrashLoopBa… 4 (56s ago) 2m34s",
        "cart-0 0/1 CrashLoopBackOff 4 (56s ago) 2m34",
        "cart-0 0/1 CrashLoopBackOff 4 (56s ago)\n   2m34s",
        "cart-0 0/1 CrashLoopBackOff 4\n(56s ago) 2m34s",
        "cart-0 0/1\n   CrashLoopBackOff 4 (56s ago) 2m34s",
    ];
    for paste in pastes {
        assert_eq!(rows(paste), ["cart-0 0/1 CrashLoopBackOff 4 56 154"], "{paste}");
    }
}

#[test]
fn odd_and_missing_cells_are_read_as_they_are() {
    let cases = [
        (
            "shop cart 0/1 Init:CrashLoopBackOff 264 (4m54s ago) 23h",
            "shop/cart 0/1 Init:CrashLoopBackOff 264 294 82800",
        ),
        ("╰─ k -n shop get po   ─╯\ncart 0/1 Error 2 3m", "shop/cart 0/1 Error 2 - 180"),
        ("check 0/1 Init:2/4 41 (104s ago) 4h37m", "check 0/1 Init:2/4 41 104 16620"),
        (
            "web 1/2 CreateContainerError 6 (<invalid> ago) 61m",
            "web 1/2 CreateContainerError 6 - 3660",
        ),
        ("web 1/2 Error 6 ( ago) 61m", "web 1/2 Error 6 - 3660"),
        ("web 0/1 OutOfcpu 0 5d", "web 0/1 OutOfcpu 0 - 432000"),
        ("web 0/1 Error 3 <unknown>", "web 0/1 Error 3 - -"),
        (
            "cart-0 &nbsp; 0/1 &nbsp; CrashLoopBackOff &nbsp; 2 (14s ago)",
            "cart-0 0/1 CrashLoopBackOff 2 14 -",
        ),
        ("0/1 CrashLoopBackOff 2 (14s ago) 40s", "- 0/1 CrashLoopBackOff 2 14 40"),
        ("cart CrashLoopBackOff 2 (14s ago) 40s", "cart - CrashLoopBackOff 2 14 40"),
        (
            "│ cart-0 ● 0/1Δ 7 CrashLoopBackOff 0 0 10.0.0.7 node-a 14m │",
            "cart-0 0/1 CrashLoopBackOff 7 - 840",
        ),
        (
            "│ shop cart-0 ● 0/1 CrashLoopBackOffΔ 7↑ 0 0 n/a 10.0.0.7 node-a 14m│",
            "shop/cart-0 0/1 CrashLoopBackOff 7 - 840",
        ),
        ("│ cart-0 ● 0/1 CrashLoopBackOff 7 0 0 10.0.0.7 no│", "cart-0 0/1 CrashLoopBackOff 7 - -"),
        (
            "cart-0 0/1 7 CrashLoopBackOff 12 40 10.0.0.7 node-a 14m",
            "cart-0 0/1 CrashLoopBackOff 7 - 840",
        ),
    ];
    for (paste, expected) in cases {
        assert_eq!(rows(paste), [expected], "{paste}");
    }
}

#[test]
fn other_kinds_and_prose_are_not_pods() {
    let paste = "NAME READY UP-TO-DATE AVAILABLE AGE\n\
                 deployment.apps/cart 0/1 1 0 11m\n\
                 cart 0/1 1 0 11m\n\
                 statefulset.apps/db 1/3 5d\n\
                 job.batch/migrate Running 0/1 5m 5m\n\
                 migrate Failed 0/1 5m 5m\n\
                 NAME READY STATUS AGE\n\
                 main 3/3 Running 5d\n\
                 node-a Ready control-plane 5d v1.29.4\n\
                 Warning FailedScheduling 0/3 nodes are available: 3 Insufficient cpu.\n\
                 My pod is in CrashLoopBackOff 5 times a day. 1/2 Of them, anyway.\n";
    assert_eq!(rows(paste), [""; 0]);
}

#[test]
fn rows_that_lost_their_line_breaks_are_parted() {
    let joined = "cart-3 0/1 CrashLoopBackOff 1 (11s ago) 12scart-4 1/1 Running 0 52m cart-5 1/1 Running 2 9d";
    let expected = [
        "cart-3 0/1 CrashLoopBackOff 1 11 12",
        "cart-4 1/1 Running 0 - 3120",
        "cart-5 1/1 Running 2 - 777600",
    ];
    assert_eq!(rows(joined), expected);
    let spaced = "shop a 0/1 Error 1 (11s ago) 2m5sinfra b 1/1 Running 0 52m";
    assert_eq!(rows(spaced), ["shop/a 0/1 Error 1 11 125", "infra/b 1/1 Running 0 - 3120"]);
}

#[test]
fn what_cannot_be_read_safely_is_reported_with_its_line() {
    let cut = [
        "cart-0 3/3 Running 19 4\n1m",
        "cart-0 0/1 Error 19 (5s ago) 4m\n30s",
        "cart-0 0/1 Error 19 (5s ago) 4m3\n0s",
        "cart-0 0/1 Error 19 (5s ago) 2d1",
        "cart-0 0/1 Error 19 (2m5\n2s ago) 4h",
        "cart-0 0/1 Error 19 (2m52s\nago) 4h",
        "cart-0 0/1 Error 1\n9 41m",
        "cart-0 0/1 CrashLoopBackOff",
        "cart-0 0/1 CrashLoopBa\nckOff 3 4m",
        "cart-0 0/1 CrashLoopBackOff 99999999999 4m",
        "cart-0 0/1 CrashLoopBackOff -3 4m",
        "cart-0 0/1 CrashLoopBackOff 3 (soon ago) 4m",
        "cart-0 0/1 CrashLoopBackOff 3 (5s ago) 999999y",
        "cart-0 0/1\nCrashLoopBackOff",
    ];
    for row in cut {
        let paste = read(&format!("good 1/1 Running 0 5d\n{row}\nfine 1/1 Running 0 5d"));
        let names: Vec<_> = paste.pods.iter().map(|pod| pod.name.as_deref().unwrap()).collect();
        let lines: Vec<_> = paste.unreadable.iter().map(|unreadable| unreadable.line).collect();
        assert_eq!((&names[..], &lines[..]), (&["good", "fine"][..], &[2][..]), "{row}");
    }
}

#[test]
fn a_printed_time_stands_for_an_interval() {
    let step = |cells: &str| {
        read(&format!("a 0/1 Error {cells}")).pods[0].rows[0].age.unwrap().step.as_secs()
    };
    let today = ["119s", "3m", "24m", "4h18m", "23h", "2d", "8d"]
        .map(|age| step(&format!("5 (9s ago) {age}")));
    assert_eq!(today, [1, 1, 60, 60, 3600, 3600, 86_400]);
    // With no "ago", the server may be one that printed a single unit.
    assert_eq!(
        ["3m", "1h", "3d", "3m5s"].map(|age| step(&format!("5 {age}"))),
        [60, 3600, 86_400, 1]
    );
    assert!(read("a 0/1 Error 356 40m46s").warnings[0].message.contains("edited"));
}

#[test]
fn a_watch_is_one_pod_and_namesakes_are_two() {
    let paste = read(
        "a 0/1 Error 5 (105s ago) 3m49s\nb 1/1 Running 0 9s\na 0/1 CrashLoopBackOff 5 (11s ago) 3m50s\n\
         $ kubectl get pods\na 0/1 CrashLoopBackOff 5 (21s ago) 4m",
    );
    let watched: Vec<_> = paste.pods[0].rows.iter().map(|row| row.watched).collect();
    assert_eq!((paste.pods.len(), &watched[..]), (2, &[false, true, false][..]));
    assert_eq!(read("shop db-0 1/1 Running 0 9s\ninfra db-0 1/1 Running 0 9s").pods.len(), 2);
}
