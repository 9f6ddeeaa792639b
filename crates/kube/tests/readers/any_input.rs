//! No input makes a reader panic, name a line that is not there, or print a control character.

use crashloop_kube::{ReadError, kubelet_config, manifest, runs, text};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{sample, seeded};

const SAMPLES: &[&str] = &[
    "configz.json",
    "crash-demo.yaml",
    "init-and-sidecar.yaml",
    "job.yaml",
    "kubelet-config.yaml",
    "runs.csv",
    "slow-start.yaml",
];
const DAMAGE: &str = "([-:,;|&*!#'\"\\\\$<>{}\\[\\] \t\n0-9.é€\u{1b}\u{a0}\u{feff}]|<<: |\\*health|---\n|\\{\\{|sep=|99999999999999999999){0,4}";

fn read_as_everything(text: &str) {
    let errors: [Option<ReadError>; 4] = [
        crate::read(text).map(|all| all.into_iter().for_each(|m| drop(m.setup.validate()))).err(),
        kubelet_config::read(text).err(),
        runs::read(text, None).err(),
        runs::read(text, Some("1")).err(),
    ];
    let skipped = manifest::read_all(text).skipped.into_iter().map(|skipped| skipped.error);
    for error in errors.into_iter().flatten().chain(skipped) {
        let lines = 1..=text.split(['\n', '\r']).count();
        assert!(error.line.is_none_or(|line| lines.contains(&line)), "{error}");
        assert!(!error.message.contains(char::is_control), "{error:?}");
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn bytes(bytes in prop::collection::vec(any::<u8>(), 0..40)) {
        if let Ok(text) = text::decode(&bytes) {
            assert!(!text.contains(['\r', '\0', '\u{feff}']));
            read_as_everything(&text);
        }
    }

    #[test]
    fn punctuation(pieces in prop::collection::vec(DAMAGE, 0..8)) {
        read_as_everything(&pieces.concat());
    }

    #[test]
    fn damaged_samples(
        name in select(SAMPLES),
        edits in prop::collection::vec((any::<Index>(), 0..6_usize, DAMAGE), 1..4),
    ) {
        let mut text: Vec<char> = sample(name).chars().collect();
        for (at, cut, put) in edits {
            let at = at.index(text.len());
            text.splice(at..text.len().min(at + cut), put.chars());
        }
        read_as_everything(&String::from_iter(text));
    }
}
