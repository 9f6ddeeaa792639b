//! `--emit-promtool`: a unit test, and beside it the rule file that it needs.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crashloop_analysis::alert::{Export, UnitTest};

use super::Question;
use crate::error::{Error, Result};
use crate::files;
use crate::output::{self, Remarks};

const FLAG: &str = "--emit-promtool";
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
        question: &Question,
        inputs: &[PathBuf],
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let is_special = path == Path::new("-") || path.exists() && !path.is_file();
        let rules_path = path.with_extension("rules.yaml");
        let Some(name) = rules_path.file_name().filter(|_| !is_special) else {
            return Err(Error::input(FLAG, "give the name of a file, like loop.test.yaml"));
        };
        let is_input =
            |real| inputs.iter().any(|input| input.canonicalize().is_ok_and(|i| i == real));
        let precious = match path.canonicalize().is_ok_and(is_input) {
            true => Some(path),
            false => (rules_path.exists() && !is_ours(&rules_path)).then_some(&*rules_path),
        };
        if let Some(precious) = precious {
            let problem =
                format!("this would overwrite {}; choose another name", precious.display());
            return Err(Error::input(FLAG, problem));
        }

        let Question { rules, monitoring, study, .. } = question;
        let export = Export::new(name.to_string_lossy(), study.sampling.timing(0));
        let contents = export.write(&study.cases[0].scenario, rules, monitoring)?;
        if contents.checked == 0 {
            return Err(Error::input(
                FLAG,
                "no rule can be checked; leave the flag out to see why",
            ));
        }
        let interval = contents.interval;
        if rules.iter().any(|rule| rule.interval.is_some_and(|own| own != interval)) {
            remarks.note(format!(
                "promtool has one interval for all groups, so its test uses {interval}."
            ));
        }
        remarks.note(format!(
            "Run `promtool test rules {}` with the promtool of Prometheus {}.",
            shlex::try_quote(&path.to_string_lossy()).unwrap_or_default(),
            monitoring.prometheus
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
