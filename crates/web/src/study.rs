//! The cases that a form describes: the base, and a second if anything is changed for it.

use std::mem::take;

use crashloop_report::{
    Block, Case, CommandLine, Comparison, Format, Question, Result, Sampling, Settings, plain,
};

use crate::blanks;
use crate::choices::Choices;
use crate::form::{Form, SECOND};
use crate::reply::{Blanks, Column, Part, Sink};
use crate::request::Request;

pub(crate) struct Study {
    /// The base first.
    pub cases: Vec<Case>,
    pub sampling: Sampling,
    flags: CommandLine,
}

impl Study {
    /// Takes all that is left of the form. Whatever goes wrong, it sends what the blanks stand for.
    pub(crate) fn read(
        request: &Request,
        form: &mut Form,
        choices: &Choices,
        send: Sink<'_>,
    ) -> Result<Self> {
        let mut blanks = Blanks::default();
        let study = Self::filling(&mut blanks, request, form, choices);
        send(Part::Blanks(blanks));
        study
    }

    fn filling(
        blanks: &mut Blanks,
        request: &Request,
        form: &mut Form,
        choices: &Choices,
    ) -> Result<Self> {
        form.choice("compare");
        let mut base = choices.implied.clone();
        if request.has_text() {
            base = base.with_manifests(request.source()?);
        }
        let names = form.base.extract_if(.., |entry| entry.name == "name").collect();
        base = form.apply(names, base, Settings::with)?;
        if let Some(manifest) = base.manifest()? {
            let values = blanks::of_manifest(&manifest);
            blanks.stated = values.iter().map(|&(field, _)| field).collect();
            blanks.add(values);
        } else {
            // No run time changes what the other blanks stand for.
            let any = Case::from_settings(&base.clone().with("run", "1s")?)?;
            blanks.add(blanks::of_setup(any.scenario()));
        }

        let sampling = form.take_sampling()?;
        let entries = take(&mut form.base);
        let given: Vec<_> = entries.iter().map(|entry| entry.name.clone()).collect();
        base = form.apply(entries, base, Settings::with)?;
        choices.require_needed(&base, &blanks.stated)?;
        let mut cases = vec![Case::from_settings(&base)?];
        blanks.add(blanks::of_setup(cases[0].scenario()));
        let mut flags = base.flags().and(&form.flags);

        if !form.second.is_empty() {
            let entries = take(&mut form.second);
            let changes = form.apply(entries, Settings::new(), Settings::with)?;
            let second = base.changed_by(&changes);
            let dropped = given.iter().filter(|name| base.has(name) && !second.has(name));
            blanks.add(dropped.map(|name| (format!("{SECOND}{name}"), "default".to_owned())));
            cases.push(Case::from_settings(&second)?.with_label(changes.to_string()));
            flags = flags.flag("compare", changes);
        }
        Ok(Self { cases, sampling, flags })
    }

    /// The whole command that `start` begins.
    pub(crate) fn command(&self, start: CommandLine) -> String {
        start.and(&self.flags).to_string()
    }

    /// The sentences of each case, side by side.
    pub(crate) fn answer<A>(&self, answers: &Comparison<A>, start: CommandLine) -> Part {
        let columns = self.cases.iter().zip(answers.reports()).map(|(case, report)| Column {
            label: (self.cases.len() > 1).then(|| plain(case.label()).into_owned()),
            blocks: vec![Block::Sentences(report.sentences().to_vec())],
            assumed: report.assumed().map(|assumed| plain(assumed).into_owned()),
        });
        Part::Answer {
            columns: columns.collect(),
            // As in JSON, each case has its own sentences, so no note need stand in for one.
            remarks: answers.remarks(Format::Json),
            command: self.command(start),
        }
    }

    /// The answers to a question whose answer is a table.
    pub(crate) fn table(
        &self,
        heading: &str,
        question: &impl Question<Input = Case>,
        start: CommandLine,
        limit: Option<String>,
    ) -> Result<Part> {
        let tables = question.compare(&self.cases, &self.sampling)?;
        let mut blocks = tables.blocks();
        // What was assumed comes last, and stands under the answer already.
        blocks.pop();
        blocks.insert(0, Block::Heading(heading.to_owned()));
        let command = Some(self.command(start));
        Ok(Part::Details { blocks, csv: tables.render(Format::Csv)?, command, limit })
    }
}
