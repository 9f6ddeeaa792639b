use crate::paste::{Printed, Timestamp, read};
use crashloop_kernel::Span;
use crashloop_kube::duration::human;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::{DESCRIBE, JSON, TABLE, YAML};

const SCRAPS: [&str; 36] = [
    " ",
    " ",
    " ",
    "\n",
    "\n",
    "0/1",
    "1/",
    "Running",
    "Init:",
    "CrashLoopBackOff",
    "7",
    "(",
    "ago)",
    "5s",
    "2m",
    "4h18",
    "é",
    "│",
    "…",
    "\x1b[",
    "<",
    ">",
    "&amp;",
    ",",
    "NAME",
    "AGE",
    "get",
    "-n",
    "State: ",
    "Name: ",
    "restartCount: ",
    "{",
    "\"",
    "restarting failed ",
    "pod=_",
    "99999999999999999999",
];

fn scraps() -> impl Strategy<Value = String> {
    prop::collection::vec(select(&SCRAPS[..]), 0..24).prop_map(|scraps| scraps.concat())
}

/// Times of every size from a second to decades.
fn span() -> impl Strategy<Value = Span> {
    (0.0..21.0_f64).prop_map(|exponent| Span::from_secs_f64(exponent.exp() - 1.0))
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_makes_a_reader_panic(scraps in scraps(), noise in any::<String>()) {
        for text in [scraps, noise] {
            let (paste, lines) = (read(&text), text.lines().count());
            prop_assert!(paste.unreadable.iter().all(|line| (1..=lines).contains(&line.line)));
            let _ = (text.parse::<Printed>(), text.parse::<Timestamp>());
        }
    }

    #[test]
    fn no_damage_to_a_sample_makes_a_reader_panic(
        sample in select(&[DESCRIBE, JSON, TABLE, YAML][..]),
        at in any::<Index>(),
        lost in 0..200_usize,
        scraps in scraps(),
    ) {
        let (before, after) = sample.split_at(at.index(sample.len()));
        for pod in read(&[before, &scraps, after.get(lost..).unwrap_or_default()].concat()).pods {
            let _ = (pod.status(), pod.newest_timestamp());
            prop_assert!(pod.line > 0);
        }
    }

    #[test]
    fn a_row_broken_anywhere_is_read_right_or_reported(
        restarts in 1..3000_u32,
        ago in span(),
        age in span(),
        at in any::<Index>(),
    ) {
        let row = format!("cart-0   0/1   CrashLoopBackOff   {restarts} ({} ago)   {}", human(ago), human(age));
        let (first, second) = row.split_at(at.index(row.len()));
        let paste = read(&format!("{first}\n{second}\n"));
        prop_assert_eq!(paste.pods.len() + paste.unreadable.len(), 1);
        for row in paste.pods.iter().flat_map(|pod| &pod.rows) {
            let stands_for = |time: Printed, truth| time.value <= truth && truth < time.value + time.step;
            prop_assert_eq!(row.restarts, restarts);
            prop_assert!(row.ago.is_some_and(|time| stands_for(time, ago)));
            prop_assert!(row.age.is_some_and(|time| stands_for(time, age)));
        }
    }
}
