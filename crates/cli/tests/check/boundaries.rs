//! The figures against Kubernetes' own code, as tools/kubelet-sim/boundaries.py recorded it.

use serde_json::Value;

use crate::review;
use crate::run::root;

/// The recorded cases that have this field.
fn recorded(field: &str) -> Vec<(String, Value)> {
    let read = |release| {
        let path = root().join(format!("data/reference/kubelet/boundaries-{release}.json.gz"));
        let file = flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap());
        let cases: Vec<Value> = serde_json::from_reader(file).unwrap();
        cases.into_iter().map(move |case| (format!("--kubernetes {release}"), case))
    };
    let all = ["1.34", "1.37"].into_iter().flat_map(read);
    let cases: Vec<_> = all.filter(|(_, case)| case.get(field).is_some()).collect();
    assert!(cases.len() >= 18);
    cases
}

#[test]
fn a_tolerated_start_is_never_killed_and_a_slower_one_sometimes_is() {
    for (flags, case) in recorded("killed") {
        let review = review(&case["manifest"].to_string(), &flags);
        let found = &review["workloads"][0]["containers"][0];
        let tolerated = found["tolerated_start_seconds"].as_u64().unwrap();
        let killed = |start: u64| case["killed"][start.to_string()].as_u64().unwrap();
        let name = &case["name"];
        assert_eq!([killed(tolerated - 1), killed(tolerated)], [0, 0], "{name} {flags}");
        assert!(killed(tolerated + 3) > 0, "{name} {flags}");
    }
}

#[test]
fn hangs_fill_their_window() {
    for (flags, case) in recorded("hangs") {
        let review = review(&case["manifest"].to_string(), &flags);
        let window = &review["workloads"][0]["containers"][0]["hang_detected_seconds"];
        let [low, high] = ["low", "high"].map(|end| window[end].as_f64().unwrap());
        let hangs = case["hangs"].as_array().unwrap();
        let [first, last] = [&hangs[0], &hangs[hangs.len() - 1]].map(|it| it.as_f64().unwrap());
        // A recorded hang ends when the container has stopped, a moment after the probe gave up.
        assert!((low..low + 2.0).contains(&first), "{}: {first} {window}", case["name"]);
        assert!((high - 2.0..high + 0.5).contains(&last), "{}: {last} {window}", case["name"]);
    }
}

#[test]
fn no_job_fails_in_an_outage_that_it_is_said_to_survive() {
    for (flags, case) in recorded("failed") {
        let flags = format!("{flags} --run-time {}", case["run"]);
        let review = review(&case["manifest"].to_string(), &flags);
        let survives = review["workloads"][0]["survives_outage_seconds"].as_u64().unwrap();
        let mut longest_survived = 0;
        for (outage, failed) in case["failed"].as_object().unwrap() {
            let (length, name) = (outage.parse::<u64>().unwrap(), &case["name"]);
            if length <= survives {
                assert!(*failed == 0 && case["complete"][outage] == 20, "{name} {flags}: {outage}");
                longest_survived = length.max(longest_survived);
            } else {
                assert!(*failed != 0, "{name} {flags}: {survives} is far too low");
            }
        }
        assert!(survives - longest_survived <= 10, "{}: {survives} is not recorded", case["name"]);
    }
}
