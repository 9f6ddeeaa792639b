use crashloop_kernel::{Gate, Span};
use crashloop_kube::ErrorKind;
use crashloop_kube::kubelet_config::read;

use crate::sample;

fn config_map(inner: &str) -> String {
    let block: String = inner.lines().map(|line| format!("    {line}\n")).collect();
    format!("kind: ConfigMap\ndata:\n  other: text\n  kubelet: |\n{block}")
}

#[test]
fn every_shape_gives_the_same_settings_and_its_own_lines() {
    let bare = sample("kubelet-config.yaml");
    let quoted = serde_json::json!({"kind": "ConfigMap", "data": {"config.yaml": bare}});
    for (text, gates_line, period_line) in [
        (bare.clone(), 4, 7),
        (format!("kind: ClusterConfiguration\nfeatureGates: {{A: true}}\n---\n{bare}"), 7, 10),
        (bare.replace("kind: KubeletConfiguration", ""), 4, 7),
        (config_map(&bare), 8, 11),
        (config_map(&format!("\n{bare}")), 9, 12),
        (format!("{quoted:#}"), 4, 4),
    ] {
        let file = read(&text).unwrap();
        assert_eq!(file.config.max_restart_period, Some(Span::from_secs(100)));
        assert_eq!(file.config.gates.get(Gate::BackOffMax), Some(true));
        assert_eq!(
            (file.gates_line, file.period_line),
            (Some(gates_line), Some(period_line)),
            "{text}"
        );
    }
    let configz = read(&sample("configz.json")).unwrap();
    assert_eq!(configz.config.max_restart_period, Some(Span::from_secs(60)));
    assert_eq!(
        (configz.config.gates.get(Gate::ReducedDecay), configz.warnings),
        (Some(true), vec![])
    );
}

#[test]
fn kubeadms_defaults_set_nothing() {
    let file = read("kind: KubeletConfiguration\ncrashLoopBackOff: {}\nsyncFrequency: 0s").unwrap();
    assert_eq!(file, Default::default());
}

#[test]
fn mistakes_are_refused_on_their_line() {
    let period = |value| format!("crashLoopBackOff:\n  maxContainerRestartPeriod: {value}");
    for (fields, line, words) in [
        (&*period("60"), 3, "write \"60s\""),
        (&period("'60'"), 3, "write \"60s\""),
        (&period("1 m"), 3, "write \"60s\""),
        (&period("-5s"), 3, "positive"),
        ("crashLoopBackOff:\n  maxSeconds: 4", 3, "maxContainerRestartPeriod"),
        ("crashLoopBackOff: 60s", 2, "a mapping"),
        ("crashloopbackoff:\n  maxSeconds: 4", 2, "did you mean crashLoopBackOff?"),
        ("crashLoopBackOff:\nmaxContainerRestartPeriod: 4s", 3, "under crashLoopBackOff"),
        ("logging:\n  crashLoopBackOff: {}", 3, "top level"),
        ("feature-gates: {}", 2, "did you mean featureGates?"),
        ("KubeletCrashLoopBackOffMax: true", 2, "under featureGates"),
        ("featureGates:\n  ReduceDefaultCrashLoopBackoffDecay: true", 3, "BackOffDecay?"),
        ("featureGates:\n  KubeletCrashLoopBackOffMax: 'true'", 3, "without quotes"),
    ] {
        let bare = format!("kind: KubeletConfiguration\n{fields}");
        for (text, line) in [(config_map(&bare), line + 4), (bare, line)] {
            let error = read(&text).unwrap_err();
            assert!(error.line == Some(line) && error.message.contains(words), "{text}: {error}");
        }
    }
}

#[test]
fn there_must_be_exactly_one() {
    assert_eq!(read(&sample("job.yaml")).unwrap_err().kind, ErrorKind::Missing);
    let one = sample("kubelet-config.yaml");
    assert!(read(&format!("{one}\n---\n{one}")).is_ok());
    let two = format!("{one}\n---\n{}", one.replace("100s", "10s"));
    assert_eq!(read(&two).unwrap_err().kind, ErrorKind::Ambiguous);
}

#[test]
fn unmodelled_settings_are_warned_of() {
    let file = read("featureGates: {EventedPLEG: true, Other: true}").unwrap();
    let lines: Vec<_> = file.warnings.iter().map(|warning| warning.line).collect();
    assert_eq!(lines, [Some(1)]);
}

#[test]
fn the_sync_frequency_is_read() {
    let file = read("syncFrequency: 10s").unwrap();
    assert_eq!((file.config.sync_frequency, file.warnings), (Some(Span::from_secs(10)), vec![]));
}
