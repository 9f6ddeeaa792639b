//! Bad input exits 2, with one message that names the place, the cause and the fix.

use crate::run::{piped, run};

#[test]
fn what_kubernetes_refuses_is_refused() {
    let cases: &[(&str, &[&str])] = &[
        ("--max-restart-period 301s", &["--max-restart-period", "1s to 300s"]),
        ("--max-restart-period 999ms", &["--max-restart-period", "1s to 300s"]),
        ("--max-restart-period 30s --kubernetes 1.31", &["--max-restart-period", "1.32"]),
        (
            "--max-restart-period 30s --feature-gates KubeletCrashLoopBackOffMax=false",
            &["is off", "would not start"],
        ),
        ("--reduced-decay --kubernetes 1.32", &["--reduced-decay", "1.33"]),
        (
            "--feature-gates KubeletCrashLoopBackOffMax=true --kubernetes 1.30",
            &["--feature-gates", "1.32"],
        ),
        (
            "--feature-gates ReduceDefaultCrashLoopBackoffDecay=true",
            &["did you mean ReduceDefaultCrashLoopBackOffDecay"],
        ),
        ("--kubelet-config configz.json --kubernetes 1.32", &["configz.json: line 1", "1.33"]),
        (
            "-f slow-start.yaml --restart-policy Never",
            &["--restart-policy", "Deployment", "only Always"],
        ),
        ("-f job.yaml --restart-policy Always", &["--restart-policy", "OnFailure or Never"]),
        ("--liveness period=0s", &["--liveness", "periodSeconds"]),
        ("--startup success=2", &["--startup", "successThreshold"]),
        ("--kubernetes 1.21", &["--kubernetes", "1.22"]),
    ];
    for (flags, words) in cases {
        run(&format!("when 5 --run 5s {flags}")).is_refused(words);
    }
    run("when 5 -f init-and-sidecar.yaml --run web=5s --kubernetes 1.27")
        .is_refused(&["init-and-sidecar.yaml", "SidecarContainers"]);
}

#[test]
fn flags_that_make_no_sense_are_refused() {
    let cases: &[(&str, &[&str])] = &[
        ("when 5", &["--run 5s"]),
        ("when 5 -f slow-start.yaml", &["--run 5s", "--healthy-after"]),
        (
            "when 5 -f init-and-sidecar.yaml --run nosuch=5s",
            &["--run", "nosuch", "proxy, migrate, web, worker"],
        ),
        (
            "when 5 -f init-and-sidecar.yaml --run 5s",
            &["--run NAME=", "proxy, migrate, web, worker"],
        ),
        ("when 5 -f job.yaml -f crash-demo.yaml", &["--name", "job/report, pod/crash-demo"]),
        ("when 5 -f job.yaml --name other", &["--name", "job/report"]),
        ("when 5 -f rules.yaml", &["rules.yaml", "no Pod"]),
        ("when 5 -f missing.yaml", &["cannot read missing.yaml"]),
        ("when 5 --run 5x", &["--run", "unit"]),
        ("when 5 --run -5s", &["--run", "negative"]),
        ("when 5 --run 30s..1s", &["--run", "low to high"]),
        ("when 5 --run 5s --runs-from runs.csv", &["--runs-from", "one of them"]),
        ("when 5 --run 5s --exit 256", &["--exit", "0 to 255"]),
        ("when 5 --liveness dealy=5s", &["--liveness", "dealy", "delay"]),
        ("when 5 --run 5s --start-lag forever", &["--start-lag"]),
        ("when 5 --run 5s --compare '--bogus'", &["--compare", "--bogus"]),
        ("when 5 --run 5s --compare '--max-restart-period 0s'", &["--compare", "1s to 300s"]),
        ("when 5 -f crash-demo.yaml --backoff-limit 2", &["--backoff-limit", "Pod"]),
        ("when -1 --run 5s", &["restart count"]),
        ("when 2000000000 --run 100y", &["500 million years"]),
        ("when 3000000000 --run 5s", &["2147483647"]),
        ("table --run 5s --until 1y --every 1s", &["rows"]),
        ("table --run 5s --every 0s", &["--every"]),
        ("fleet --pods 0 --run 5s", &["--pods"]),
        ("plot --run 5s --out chart.jpg", &["--out", ".svg or .png"]),
    ];
    for (arguments, words) in cases {
        run(arguments).is_refused(words);
    }
}

#[test]
fn a_fault_in_a_file_is_placed() {
    let manifest = include_str!("../../../../data/samples/slow-start.yaml");
    let never =
        manifest.replace("      containers:", "      restartPolicy: Never\n      containers:");
    piped(never, "when 5 -f -").is_refused(&["standard input: line", "only Always"]);
    piped([0x89, b'P', b'N', b'G', 0, 0, 0xff], "when 5 -f -").is_refused(&["standard input"]);
}

#[test]
fn a_failed_chart_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let chart = folder.path().join("chart.svg");
    std::fs::write(&chart, "old").unwrap();
    let too_many = "--kind timeline --run 0s --max-restart-period 1s --until 30d";
    run(&format!("plot {too_many} --out '{}'", chart.display())).is_refused(&["rows"]);
    assert_eq!(std::fs::read_to_string(&chart).unwrap(), "old");

    run(&format!("plot --run 5s --trials 10 --out '{}'", chart.display())).answer();
    assert!(std::fs::read_to_string(&chart).unwrap().starts_with("<svg"));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    run("plot --run 5s --trials 10 --out missing/chart.png")
        .is_refused(&["cannot write missing/chart.png"]);
}
