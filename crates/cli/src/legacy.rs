//! What `alert` and `explain` need until they have moved to the report crate.
#![allow(dead_code, unused_imports)]

pub(crate) mod case {
    pub(crate) use crashloop_report::Case;
}

pub(crate) mod output {
    use std::path::Path;

    pub(crate) use crashloop_report::legacy::{Cell, Layout, Table, Unit, markdown, words};
    use crashloop_report::{Case, Comparison, Format, Note, legacy};
    use serde_json::{Map, Value};

    use crate::error::Result;

    #[derive(Clone, Debug, Default)]
    pub(crate) struct Remarks(pub crashloop_report::Remarks);

    impl Remarks {
        pub(crate) fn warn(&mut self, warning: String) {
            self.0.warn(warning);
        }
        pub(crate) fn warn_about(&mut self, path: &Path, warnings: &[crashloop_kube::Warning]) {
            self.0.warn_about(&crate::files::name(path), warnings);
        }
        pub(crate) fn note(&mut self, note: String) {
            self.0.note(Note::Legacy(note, None));
        }
        pub(crate) fn note_with_block(&mut self, note: String, block: &str) {
            self.0.note(Note::Legacy(note, Some(block.to_owned())));
        }
        pub(crate) fn append(&mut self, other: &Self) {
            self.0.append(&other.0);
        }
        pub(crate) fn add_to(&self, object: &mut Map<String, Value>) {
            if let Ok(Value::Object(fields)) = serde_json::to_value(&self.0) {
                object.extend(fields);
            }
        }
        pub(crate) fn print(&self) {
            crate::output::print_remarks(&self.0.lines());
        }
    }

    #[derive(Clone, Debug, Default)]
    pub(crate) struct Answer {
        pub sentences: Vec<String>,
        pub table: Table,
        pub layout: Layout,
        pub listing: Option<String>,
        pub json: Map<String, Value>,
        pub remarks: Remarks,
    }

    pub(crate) fn print_answers(cases: &[Case], all: Vec<Answer>, format: Format) -> Result<()> {
        let reports = cases.iter().zip(all).map(|(case, a)| {
            legacy::report(case, a.json, (a.sentences, a.table, a.layout, a.listing), &a.remarks.0)
        });
        crate::output::print_report(reports.collect::<Comparison<_>>(), format)
    }

    pub(crate) fn print_json(value: Value) -> Result<()> {
        crate::output::print(&legacy::pretty_json(&legacy::tidy(value))?)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Runs {
    pub run: Vec<crashloop_report::legacy::Named<crashloop_kernel::Distribution>>,
}

impl crate::flags::ClusterFlags {
    pub(crate) fn resolve(
        &self,
        remarks: &mut output::Remarks,
    ) -> crate::error::Result<(crashloop_kernel::Version, crashloop_kernel::KubeletConfig)> {
        let cluster = self.load()?;
        remarks.0.append(&cluster.remarks);
        Ok((cluster.version(), cluster.kubelet()))
    }
}

impl crate::study::Study {
    pub(crate) fn subtitle(&self) -> String {
        case::Case::subtitle(&self.cases)
    }
}
