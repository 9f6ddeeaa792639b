//! How often `explain` is right: against the simulator, and on rows from real clusters.

use std::ops::ControlFlow;

use crashloop_kernel::{
    Container, ContainerState, Curve, Detail, EventKind, Instant, Row, Setup, Span, Timing,
    Version, WaitReason,
};
use crashloop_kube::duration::human;
use serde_json::{Value, json};

use crate::run::root;
use crate::support::{covers, draws, kinds, pods, width};

/// A row that the simulator printed, and the truth behind it.
struct Truth {
    row: Row,
    is_capped: bool,
    run: f64,
    next_restart: f64,
}

fn simulate(run: f64, age: f64, version: Version, trial: u64) -> Truth {
    let mut app = Container::new("app");
    app.run = Span::from_secs_f64(run).into();
    let mut setup = Setup::new(vec![app]);
    setup.version = version;
    let scenario = setup.validate().unwrap();

    let now = Instant::at(Span::from_secs_f64(age));
    let (mut shown, mut starts) = (None, Vec::new());
    let until = now + Span::from_secs(1000);
    // Not the seed that `explain` simulates with.
    scenario.simulate(Timing::Sampled { seed: 99, trial }, until, Detail::Statuses, |event| {
        match event.kind {
            EventKind::Status(status) if event.at <= now => shown = Some(status.clone()),
            EventKind::Restarts(_) => starts.push(event.at),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    let status = shown.unwrap();
    let row = status.row(&scenario, now);
    let capped = ContainerState::Waiting(WaitReason::CrashLoopBackOff(Curve::DEFAULT.cap));
    let next_restart = (starts[row.restarts as usize] - now).as_secs_f64();
    Truth { row, is_capped: status.containers[0].state == capped, run, next_restart }
}

pub(crate) fn printed(number: usize, row: &Row) -> String {
    let ago = row.ago.map(|ago| format!(" ({} ago)", human(ago))).unwrap_or_default();
    let Row { ready, total, status, restarts, age, .. } = row;
    format!("pod-{number} {ready}/{total} {status} {restarts}{ago} {}\n", human(*age))
}

/// Prints the figures in docs/explain.md.
#[test]
fn the_ranges_are_calibrated_and_useful() {
    const ROWS: usize = 1000;
    let even: fn(f64, f64, f64) -> f64 = |unit, low, high| low + unit * (high - low);
    let logarithmic: fn(f64, f64, f64) -> f64 = |unit, low, high| low * (high / low).powf(unit);
    let groups: Vec<_> = [("even", even), ("logarithmic", logarithmic)]
        .into_iter()
        .flat_map(|scale| [Version::LAST_WITH_RETRY_TIMER, Version::NEWEST].map(|v| (scale, v)))
        .collect();
    let units = draws((0.0..1.0, 0.0..1.0), ROWS * groups.len());
    let truths: Vec<Truth> = (units.iter().enumerate())
        .map(|(number, &(run, age))| {
            let ((_, scale), version) = groups[number / ROWS];
            simulate(scale(run, 1.0, 240.0), scale(age, 120.0, 7200.0), version, number as u64)
        })
        .collect();
    let table: String =
        truths.iter().enumerate().map(|(n, truth)| printed(n, &truth.row)).collect();
    let answers = pods("", &table);
    assert_eq!(answers.len(), truths.len());

    println!(
        "| Draws | Kubelet | Run inside | Next restart inside | Rows at the cap | Widest run | Widest next restart |"
    );
    println!("|---|---|---|---|---|---|---|");
    let rows: Vec<_> = truths.iter().zip(&answers).collect();
    let mut figures = Vec::new();
    for (((scale, _), version), rows) in groups.into_iter().zip(rows.chunks(ROWS)) {
        let run = |pod: &Value| pod["readings"][0]["run_seconds"].clone();
        let next = |pod: &Value| pod["next_restart_seconds"].clone();
        let percent = |hits: usize| 100.0 * hits as f64 / ROWS as f64;
        let runs = percent(rows.iter().filter(|(t, pod)| covers(&run(pod), t.run)).count());
        let nexts =
            percent(rows.iter().filter(|(t, pod)| covers(&next(pod), t.next_restart)).count());
        let capped = || rows.iter().filter(|(truth, _)| truth.is_capped).map(|(_, pod)| pod);
        let widest_run = capped().map(|pod| width(&run(pod))).fold(0.0, f64::max);
        let widest_next = capped().map(|pod| width(&next(pod))).fold(0.0, f64::max);
        let count = capped().count();
        println!(
            "| {scale} | {version} | {runs:.1}% | {nexts:.1}% | {count} | {widest_run} s | {widest_next} s |"
        );
        figures.push((runs, nexts, count, widest_run, widest_next));
    }
    for (runs, nexts, count, widest_run, widest_next) in figures {
        assert!(runs >= 98.0 && nexts >= 98.0);
        assert!(count > 400 && widest_run <= 18.0 && widest_next <= 42.0);
    }
}

/// Prints the result in docs/explain.md.
#[test]
fn rows_from_real_clusters_are_read_and_explained() {
    let mut file = csv::Reader::from_path(root().join("data/reference/field-rows.csv")).unwrap();
    let rows: Vec<[String; 5]> = (file.records().map(Result::unwrap))
        .map(|record| [1, 2, 3, 4, 5].map(|column| record[column].to_owned()))
        .collect();
    let line = |(number, [status, ready, restarts, ago, age]): (usize, &[String; 5])| {
        let ago = if ago.is_empty() { String::new() } else { format!(" ({ago} ago)") };
        format!("pod-{number}   {ready}   {status}   {restarts}{ago}   {age}\n")
    };
    let answers = pods("", &rows.iter().enumerate().map(line).collect::<String>());
    assert_eq!(answers.len(), rows.len());

    let seconds = |cell: &str| json!(cell.parse::<Span>().ok().map(Span::as_secs));
    let (mut backing_off, mut likeliest) = (0, std::collections::BTreeMap::new());
    for ([status, ready, restarts, ago, age], pod) in rows.iter().zip(&answers) {
        assert_eq!([&pod["status"], &pod["ready"]], [status, ready]);
        assert_eq!(pod["restarts"].to_string(), *restarts);
        assert_eq!([&pod["ago_seconds"], &pod["age_seconds"]], [&seconds(ago), &seconds(age)]);
        if status.ends_with("CrashLoopBackOff") {
            backing_off += 1;
            *likeliest.entry(kinds(pod).first().copied().unwrap_or("none")).or_insert(0) += 1;
        }
    }
    println!(
        "{} rows; likeliest reading of the {backing_off} in CrashLoopBackOff: {likeliest:?}",
        rows.len()
    );
    assert_eq!(likeliest.get("none"), None);
}

/// `kubectl get pods -w` on real clusters, from public write-ups: STATUS, RESTARTS, ago and AGE.
/// The first pod has a liveness probe that never passes, and the others run out of memory.
const WATCHES: [(&str, &str); 4] = [
    (
        "probe-kill",
        "Running 1 1 44; Running 2 0 85; Running 3 0 127; Running 4 1 170; Running 5 0 211; \
         CLBO 5 0 253; Running 6 89 342; CLBO 6 0 382; Running 7 167 549; CLBO 7 0 589",
    ),
    (
        "crash",
        "CLBO 1 3 10; OOMKilled 2 18 25; CLBO 2 12 36; Running 3 25 49; OOMKilled 3 26 50; \
         CLBO 3 13 62; OOMKilled 4 44 93; CLBO 4 14 107",
    ),
    (
        "crash",
        "OOMKilled 1 12 13; CLBO 1 12 14; OOMKilled 2 14 16; CLBO 2 12 27; OOMKilled 3 29 44; \
         CLBO 3 14 57; Running 4 49 92; OOMKilled 4 50 93; CLBO 4 11 103; OOMKilled 5 89 181",
    ),
    ("crash", "CLBO 1 10 24; OOMKilled 2 20 34; CLBO 2 11 45; OOMKilled 3 30 64; CLBO 3 14 78"),
];

/// Prints the result in docs/explain.md.
#[test]
fn real_watches_cut_short_foretell_their_next_restart() {
    let (mut paste, mut truths) = (String::new(), Vec::new());
    for (kind, watch) in WATCHES {
        let rows: Vec<_> =
            watch.split("; ").map(|row| row.split(' ').collect::<Vec<_>>()).collect();
        let number = |cell: &str| cell.parse::<u64>().unwrap();
        for (last, row) in rows.iter().enumerate() {
            let next = rows.iter().find(|later| number(later[1]) > number(row[1]));
            for seen in &rows[..=last] {
                let status = seen[0].replace("CLBO", "CrashLoopBackOff");
                let [ago, age] =
                    [seen[2], seen[3]].map(|cell| human(Span::from_secs(number(cell))));
                paste +=
                    &format!("pod-{} 0/1 {status} {} ({ago} ago) {age}\n", truths.len(), seen[1]);
            }
            truths.push((kind, next.map(|next| (number(next[3]) - number(row[3])) as f64)));
        }
    }
    let (mut hits, mut forecasts) = (0, 0);
    for (pod, (kind, next)) in pods("", &paste).iter().zip(truths) {
        assert!(next.is_some() || kinds(pod)[0] == kind, "{pod}");
        forecasts += usize::from(next.is_some());
        hits += usize::from(next.is_some_and(|next| covers(&pod["next_restart_seconds"], next)));
    }
    println!("{hits} of {forecasts} next restarts in real watches were inside the range");
    assert!(hits + 1 >= forecasts);
}

/// Prints the result in docs/explain.md.
#[test]
fn real_rows_with_a_known_cause_are_told_from_bystanders() {
    let mut file = csv::Reader::from_path(root().join("data/pastes/labelled-rows.csv")).unwrap();
    let rows: Vec<csv::StringRecord> = file.records().map(Result::unwrap).collect();
    let line = |(number, row): (usize, &csv::StringRecord)| {
        format!("p{number} {} {} {} ({} ago) {}\n", &row[1], &row[2], &row[3], &row[4], &row[5])
    };
    let answers = pods("", &rows.iter().enumerate().map(line).collect::<String>());
    let mut counts = std::collections::BTreeMap::new();
    for (row, pod) in rows.iter().zip(&answers) {
        let (truth, verdict) = (&row[6], pod["verdict"].as_str().unwrap());
        *counts.entry((truth, verdict)).or_insert(0) += 1;
        let text = pod["answer"].as_str().unwrap();
        let names_both = text.contains("crash") && text.contains("probe");
        assert!(truth == "bystander" || kinds(pod).first() == Some(&truth) || names_both, "{pod}");
    }
    println!("{counts:?}");
    let count = |truth, verdict| counts.get(&(truth, verdict)).copied().unwrap_or(0);
    assert_eq!((count("bystander", "looping"), count("bystander", "no-loop")), (0, 183));
    assert!(count("crash", "looping") + count("probe-kill", "looping") >= 20);
    assert_eq!(count("crash", "no-loop") + count("probe-kill", "no-loop"), 0);
}
