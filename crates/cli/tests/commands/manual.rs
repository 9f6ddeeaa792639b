//! The examples in the README and the manual are true. `TRYCMD=overwrite cargo test` rewrites them.

use crate::run::root;

#[test]
fn the_console_examples_print_what_they_show() {
    let root = root().canonicalize().unwrap();
    // The examples name files from the root. Every other test here sets its own folder.
    std::env::set_current_dir(&root).unwrap();
    trycmd::TestCases::new().case("README.md").case("docs/*.md");
}
