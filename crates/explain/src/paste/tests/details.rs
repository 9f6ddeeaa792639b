use crate::paste::{Between, Pod, State, Status, Timestamp, read};
use crashloop_kernel::{Exit, Span};

use super::{DESCRIBE, JSON, YAML};

fn only_pod(text: &str) -> Pod {
    let mut paste = read(text);
    assert_eq!((paste.pods.len(), &paste.unreadable[..]), (1, &[][..]), "{text}");
    paste.pods[0].line = 0;
    paste.pods.remove(0)
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

#[test]
fn a_description_gives_the_last_run_the_probes_and_the_time() {
    let pod = only_pod(DESCRIBE);
    assert_eq!(
        (pod.name.as_deref(), pod.namespace.as_deref()),
        (Some("cart-6b9c-k2p"), Some("shop"))
    );
    assert_eq!((pod.status(), pod.restarts()), (Some(Status::new("CrashLoopBackOff")), Some(6)));
    let web = pod.counted().next().unwrap();
    let last = web.last.as_ref().unwrap();
    assert_eq!((last.length(), last.exit()), (Some(Span::from_secs(2)), Some(Exit::Code(1))));
    let probe = web.spec.liveness.unwrap();
    assert_eq!((probe.initial_delay.as_secs(), probe.period.as_secs()), (15, 20));
    assert_eq!(pod.described.unwrap().low, time("2024-03-04T10:08:02+01:00"));
}

#[test]
fn a_damaged_description_reads_as_a_clean_one() {
    let damaged = [
        each_line(DESCRIBE, |line| line.trim().to_owned()),
        each_line(DESCRIBE, |line| format!("> {line}")),
        each_line(DESCRIBE, |line| format!("{line}\n")),
        each_line(DESCRIBE, |line| line.replace("  ", "\t")),
        each_line(DESCRIBE, |line| line.replace(' ', "\u{a0}")),
        each_line(DESCRIBE, |line| line.split_whitespace().collect::<Vec<_>>().join(" ")),
        DESCRIBE[1..].to_owned(),
        format!("$ k describe po cart\n```\n{DESCRIBE}```\nAny ideas?"),
    ];
    for text in damaged {
        assert_eq!(only_pod(&text).containers, only_pod(DESCRIBE).containers, "{text}");
        assert_eq!(only_pod(&text).described, only_pod(DESCRIBE).described, "{text}");
    }
}

#[test]
fn a_cut_description_gives_what_it_has() {
    let cut: String = DESCRIBE.lines().skip(25).take(9).flat_map(|line| [line, "\n"]).collect();
    let pod = only_pod(&cut);
    assert_eq!((&pod.name, pod.restarts()), (&None, Some(6)));
    assert_eq!(pod.containers[0].last, only_pod(DESCRIBE).containers[1].last);
    assert!(!pod.containers[0].probes_known);
}

#[test]
fn an_old_description_and_its_events_are_read() {
    let pod = only_pod(
        "Name:\t\tcart-bwhet\nNamespace:\tdefault\nContainers:\n  web:\n    Image:\tweb\n    State:\t\tRunning\n\
         \x20     Started:\tTue, 22 Aug 2017 10:06:10 -0400\n    Last Termination State:\tTerminated\n\
         \x20     Exit Code:\t137\n    Restart Count:\t71\nEvents:\n\
         \x20 6h\t3m\t72\tkubelet, node-a\tspec.containers{web}\tNormal\tStarted\tStarted container\n\
         \x20 6h\t3m\t71\tkubelet, node-a\tspec.containers{web}\tNormal\tKilling\tcontainer \"web\" is unhealthy, it will be killed\n",
    );
    let web = &pod.containers[0];
    assert_eq!((web.restarts, web.probe_killed), (Some(71), true));
    assert_eq!(web.state, Some(State::Running(Some(time("2017-08-22T10:06:10-04:00")))));
    // Its events have two ages, and the second is that of the newest start, to the minute.
    let described = ["2017-08-22T10:09:10-04:00", "2017-08-22T10:10:10-04:00"].map(time);
    assert_eq!(pod.described, Some(Between { low: described[0], high: described[1] }));
}

#[test]
fn descriptions_and_rows_of_one_pod_are_one_pod() {
    let two = format!("{DESCRIBE}\n\n{}", DESCRIBE.replace("k2p", "z9z"));
    assert_eq!(read(&two).pods.len(), 2);
    let pod = only_pod(&format!("cart-6b9c-k2p 0/1 CrashLoopBackOff 6 (9s ago) 6m16s\n{DESCRIBE}"));
    assert_eq!((pod.rows.len(), pod.containers.len()), (1, 2));
    assert_eq!(
        read("Name: cart\nNamespace: shop\nPod Template:\n Containers:\n  web:\n   Image: web")
            .pods,
        []
    );
}

#[test]
fn events_and_log_lines_name_a_pod_but_no_count() {
    let lines = [
        ("42s Warning BackOff pod/cart-0 Back-off restarting failed container", None),
        (
            ">3s (x6 over 2m31s) Warning BackOff Pod/cart-0 Back-off restarting failed container web",
            None,
        ),
        (
            "Warning BackOff 3m (x70 over 18m) kubelet Back-off restarting failed container web in pod cart-0_shop(00)",
            None,
        ),
        (
            r#""message":"back-off 5m0s restarting failed container=web pod=cart-0_shop(0000)""#,
            Some(300),
        ),
        (
            r#"E0304 pod_workers.go] err="CrashLoopBackOff: \"Back-off 40s restarting failed container=web pod=cart-0_shop(0)\"" pod="shop/cart-0""#,
            Some(40),
        ),
    ];
    for (line, delay) in lines {
        let pod = only_pod(line);
        assert_eq!(
            (pod.name.as_deref(), pod.backed_off, pod.restarts()),
            (Some("cart-0"), true, None)
        );
        assert_eq!(pod.delay, delay.map(Span::from_secs));
    }
}

#[test]
fn yaml_is_found_among_prompts_and_in_pieces() {
    let pod = only_pod(YAML);
    let search = &pod.containers[1];
    let waiting = State::Waiting(Some(Status::new("CrashLoopBackOff")), Some(Span::from_secs(80)));
    assert_eq!((search.state.as_ref(), search.restarts), (Some(&waiting), Some(5)));
    assert_eq!(search.spec.liveness.unwrap().initial_delay, Span::from_secs(20));
    assert!(search.probes_known && pod.containers[0].spec.liveness.is_none());

    let wrapped = [
        format!("[root@box ~]# k get po search-0 -o yaml\n{YAML}[root@box ~]#"),
        format!("Here it is:\n```yaml\n{YAML}```\nThanks"),
        each_line(YAML, |line| format!("> {line}")),
        each_line(YAML, |line| format!("    {line}")),
        format!("{YAML}---\nkind: Service\nmetadata: {{name: search}}\n"),
    ];
    wrapped.iter().for_each(|text| assert_eq!(only_pod(text), pod));
    let status = only_pod(&YAML[YAML.find("  containerStatuses").unwrap()..]);
    assert_eq!((status.restarts(), &status.containers[1].last), (Some(5), &search.last));
}

#[test]
fn json_is_read_as_a_list_on_one_line_or_in_pieces() {
    let list: serde_json::Value = serde_json::from_str(JSON).unwrap();
    let names =
        |text: &str| read(text).pods.into_iter().map(|pod| pod.name.unwrap()).collect::<Vec<_>>();
    let (first, second) = (&list["items"][0], &list["items"][1]);
    for text in [
        JSON.to_owned(),
        list.to_string(),
        list["items"].to_string(),
        format!("$ x\n{first:#}\n{second:#}\n$"),
    ] {
        assert_eq!(names(&text), ["report-5f2", "dns-h2d"]);
    }
    let statuses = &first["status"]["containerStatuses"];
    for piece in [&first["status"], statuses, &statuses[0]] {
        let last = only_pod(&format!("{piece:#}")).containers[0].last.clone().unwrap();
        assert_eq!(
            (last.exit(), last.length()),
            (Some(Exit::OutOfMemory), Some(Span::from_secs(30)))
        );
    }
}

#[test]
fn a_bad_value_costs_only_its_own_pod() {
    let text = JSON.replace("\"restartCount\": 5", "\"restartCount\": -5");
    let paste = read(&text);
    let line = 1 + text.lines().position(|line| line.contains(": -5")).unwrap();
    assert_eq!((paste.pods.len(), paste.unreadable[0].line), (1, line));
    assert!(!read(&JSON[..JSON.len() / 2]).unreadable.is_empty());
}

#[test]
fn a_failing_init_container_is_the_one_counted() {
    let pod = only_pod(
        "Init Containers:\n  setup:\n    Image: a\n    State: Waiting\n      Reason: CrashLoopBackOff\n    Restart Count: 4\n\
         Containers:\n  web:\n    Image: b\n    State: Waiting\n      Reason: PodInitializing\n    Restart Count: 0\n",
    );
    assert_eq!(
        (pod.status(), pod.restarts()),
        (Some(Status::new("Init:CrashLoopBackOff")), Some(4))
    );
}
