//! The whole output of every command in every format, in `tests/snapshots`.
//!
//! `TRYCMD=overwrite cargo test --test commands snapshots::NAME` rewrites those of one command.

use crate::run::examples;

macro_rules! snapshots {
    ($($command:ident),*) => {$(
        #[test]
        fn $command() {
            examples().case(concat!("crates/cli/tests/snapshots/", stringify!($command), ".trycmd"));
        }
    )*};
}

snapshots!(when, at, table, plot, watch, fleet, rollout, cron, explain, alert, check);
