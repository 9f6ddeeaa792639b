//! The examples in the README and the manual are true. `TRYCMD=overwrite cargo test` rewrites them.

use crate::run::examples;

#[test]
fn the_console_examples_print_what_they_show() {
    examples().case("README.md").case("docs/*.md");
}
