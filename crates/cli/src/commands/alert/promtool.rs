//! `--emit-promtool`: a unit test, and beside it the rule file that it needs.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crashloop_report::alert::{Alert, Export, Prometheus, UnitTest};
use crashloop_report::{Case, Remarks, Sampling};

use crate::error::{Error, Result};
use crate::{files, output};

const FLAG: &str = "emit-promtool";
/// The first line of the rule file, by which a later run knows that it may replace it.
const MARK: &str =
    "# Written by crashloop for the test beside it, without the matchers that pick pods.\n";

pub(super) struct Files {
    test_path: PathBuf,
    rules_path: PathBuf,
    contents: UnitTest,
}

impl Files {
    /// Prepares both files for the base scenario, and writes nothing.
    pub(super) fn new(
        path: &Path,
        question: &Alert,
        prometheus: Prometheus,
        case: &Case,
        sampling: &Sampling,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let is_special = path == Path::new("-") || path.exists() && !path.is_file();
        let rules_path = path.with_extension("rules.yaml");
        let Some(name) = rules_path.file_name().filter(|_| !is_special) else {
            return Err(Error::flag(FLAG, "give the name of a file, like loop.test.yaml"));
        };
        files::check_not_an_input(path)?;
        files::check_not_an_input(&rules_path)?;
        if rules_path.exists() && !is_ours(&rules_path) {
            let problem =
                format!("this would overwrite {}; choose another name", rules_path.display());
            return Err(Error::flag(FLAG, problem));
        }
        let export = Export::new(name.to_string_lossy(), sampling.timing(0));
        let (contents, notes) = question.unit_test(case, &export)?;
        remarks.append(&notes);
        let shown = path.to_string_lossy();
        remarks.note(format!(
            "Run `promtool test rules {}` with the promtool of Prometheus {prometheus}.",
            shlex::try_quote(&shown).unwrap_or_default()
        ));
        Ok(Self { test_path: path.to_owned(), rules_path, contents })
    }

    pub(super) fn write(self) -> Result<()> {
        let UnitTest { test, rules, .. } = self.contents;
        for (path, text) in [(self.test_path, test), (self.rules_path, format!("{MARK}{rules}"))] {
            files::write(&path, text.as_bytes())?;
            output::remark("wrote", &path.display().to_string());
        }
        Ok(())
    }
}

fn is_ours(path: &Path) -> bool {
    // Without the line's ending, which git may have changed.
    let mut start = [0; MARK.len() - 1];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && MARK.as_bytes().starts_with(&start)
}
