//! Which manifests are read, and which files may be written.

use std::fs;
use std::path::Path;

use crate::run::{command, piped, run};

const GOOD: &str =
    "{kind: Pod, metadata: {name: good}, spec: {containers: [{name: a, image: 'a:1'}]}}\n";
const BROKEN: &str = "{kind: Deployment, metadata: {name: patch}, spec: {replicas: 2}}\n";
const ROLLOUT: &str = "
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web}
spec: {template: {spec: {containers: [{name: web, image: 'web:1'}]}}}
";

const WATCH: &str = "watch --run 5s --until 1s -o json";

fn quoted(path: &Path) -> String {
    shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned()
}

#[test]
fn a_good_workload_is_answered_beside_a_broken_one() {
    let both = format!("{GOOD}---\n{BROKEN}");
    for name in ["", "--name good"] {
        let answer = piped(&both, &format!("{WATCH} -f - {name}")).json();
        assert_eq!(answer["rows"][0]["name"], "good");
        assert!(answer["warnings"][0].as_str().unwrap().contains("line 3: Deployment \"patch\""));
    }
    piped(&both, &format!("{WATCH} -f - --name patch")).is_refused(&["line 3", "template"]);
}

#[test]
fn any_object_with_a_pod_template_is_a_workload() {
    let both = format!("{ROLLOUT}---\n{GOOD}");
    let chosen = |input: &str, name| {
        let answer = piped(input, &format!("{WATCH} -f - {name}")).json();
        (answer["rows"][0]["name"].clone(), answer["warnings"].to_string())
    };
    let (name, warnings) = chosen(&both, "");
    assert!(name == "good" && warnings.contains("rollout/web"), "{warnings}");
    for (name, warnings) in [chosen(&both, "--name web"), chosen(ROLLOUT, "")] {
        assert!(name == "web" && warnings.contains("its controller"), "{warnings}");
    }
}

#[test]
fn a_folders_manifests_are_read_and_its_other_files_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = format!("{WATCH} -f {}", quoted(folder.path()));
    run(&arguments).is_refused(&["no Pod"]);

    fs::create_dir(folder.path().join("base")).unwrap();
    let patch = GOOD.replace(", image: 'a:1'", "").replace("name: a", "name: patched");
    for (name, text) in
        [("base/pod.yaml", GOOD), ("values.yaml", "replicas: 2"), ("z.yaml", &patch)]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let answer = run(&format!("{arguments} --exit a=3")).json();
    assert!(answer["rows"][0]["name"] == "good" && answer["warnings"] == serde_json::json!([]));

    fs::write(folder.path().join("image.json"), [0, 1, 2]).unwrap();
    assert!(run(&arguments).json()["warnings"].to_string().contains("image.json"));
}

#[test]
fn a_warning_goes_when_a_flag_replaces_its_field() {
    let hook =
        "livenessProbe: {tcpSocket: {port: 80}}, lifecycle: {preStop: {exec: {command: [drain]}}}";
    let manifest = GOOD.replace("image:", &format!("{hook}, image:"));
    let warns = |flags| {
        piped(&manifest, &format!("when 1 -f - --trials 10 {flags}")).stderr.contains("preStop")
    };
    assert!(warns("--healthy-after never"));
    assert!(!warns("--healthy-after never --pre-stop 5s") && !warns("--run 5s"));
}

#[test]
fn a_kill_that_only_a_new_kubelet_brings_still_asks_how_the_container_stops() {
    let probes = "startupProbe: {tcpSocket: {port: 80}, failureThreshold: 30}, \
        livenessProbe: {tcpSocket: {port: 80}}, lifecycle: {preStop: {exec: {command: [drain]}}}";
    let manifest = GOOD.replace("image:", &format!("{probes}, image:"));
    let mentions = |flags| {
        let output = piped(&manifest, &format!("when 1 -f - --healthy-after 200s {flags}"));
        (output.stderr.contains("preStop"), output.answer().contains("SIGTERM"))
    };
    assert_eq!(mentions("--trials 10"), (false, false));
    assert_eq!(mentions("--trials 10 --kubelet-restarted-at 60s"), (true, true));
}

#[test]
fn a_sidecar_that_stops_with_its_pod_is_asked_how_it_stops() {
    let pod = "kind: Pod\nmetadata: {name: p}\nspec: {restartPolicy: POLICY,
        containers: [{name: app, image: 'app:1'}], initContainers: [{name: proxy, image: 'proxy:1',
        restartPolicy: Always, lifecycle: {preStop: {exec: {command: [drain]}}}}]}";
    let ask = |policy, flags| {
        piped(pod.replace("POLICY", policy), &format!("at 1m -f - --run app=5s {flags}"))
    };
    assert!(ask("Never", "").stderr.contains("preStop"));
    assert!(ask("Never", "--pre-stop proxy=20s").answer().contains("a preStop hook of 20s"));
    assert!(!ask("Always", "").stderr.contains("preStop"));
}

#[test]
fn no_input_is_overwritten_by_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let (input, link) = (folder.path().join("pod.svg"), folder.path().join("link.svg"));
    fs::write(&input, GOOD).unwrap();
    fs::hard_link(&input, &link).unwrap();
    let mut outputs = vec![input.clone(), link, folder.path().join(".").join("pod.svg")];
    #[cfg(unix)]
    {
        outputs.push(folder.path().join("symlink.svg"));
        std::os::unix::fs::symlink(&input, &outputs[3]).unwrap();
    }
    let (plot, file) = ("plot --run 5s --trials 5", quoted(&input));
    for output in outputs.iter().map(|path| quoted(path)) {
        run(&format!("{plot} -f {file} --out {output}")).is_refused(&["overwrite"]);
    }
    run(&format!("{plot} --compare \"-f {file}\" --out {file}")).is_refused(&["overwrite"]);
    run(&format!("fleet --pods 5 --run 5s -f {file} --out {file}")).is_refused(&["overwrite"]);
    run(&format!("alert --run 5s --trials 5 -f {file} --emit-promtool {file}"))
        .is_refused(&["overwrite"]);
    let mut redirected = command(&format!("{plot} -f - --out {file}"));
    let status = redirected.stdin(fs::File::open(&input).unwrap()).output().unwrap().status;
    assert_eq!(status.code(), Some(2));
    assert_eq!(fs::read_to_string(&input).unwrap(), GOOD);
}

#[test]
fn one_very_wide_row_does_not_make_every_row_wide() {
    let sheet = format!("run_seconds{}\n{}", ",".repeat(20_000), "4,\n".repeat(100_000));
    let answer = piped(sheet, "when 1 --runs-from - --trials 10 -o json").json();
    assert!(answer["notes"].to_string().contains("100,000 run times"));
}
