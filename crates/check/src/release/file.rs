//! One file of a release, and the places in it.

use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use crashloop_analysis::Source;
use crashloop_kernel::Workload;
use crashloop_kube::manifest::{self, Contents};

use crate::review::Address;

#[derive(Clone, Debug)]
pub(crate) struct File {
    name: String,
    /// There is none if it cannot be read as text.
    pub source: Option<Source>,
    pub contents: Contents,
    /// Whether it was found in a folder, and so may not be meant as a manifest.
    pub was_found: bool,
    /// The line of each document, with the template that Helm names above it.
    templates: Vec<(usize, Option<String>)>,
    widths: OnceLock<Vec<usize>>,
}

impl File {
    pub(crate) fn read(source: &Source, was_found: bool) -> Self {
        let mut contents = manifest::read_all(source.text());
        // A dumped pod's owner has limits that the pod does not show, and that no change to it sets.
        for pod in contents.workloads.iter_mut().filter(|it| it.kind == "Pod") {
            pod.setup.workload = Workload::Pod;
        }
        let templates = helm_templates(source.text());
        let unread = Self::unreadable(source.name().to_owned());
        Self { source: Some(source.clone()), contents, was_found, templates, ..unread }
    }

    pub(crate) fn unreadable(name: String) -> Self {
        Self {
            name,
            source: None,
            contents: Contents::default(),
            was_found: false,
            templates: Vec::new(),
            widths: OnceLock::new(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn text(&self) -> &str {
        self.source.as_ref().map_or("", Source::text)
    }

    pub(crate) fn is_piped(&self) -> bool {
        self.source.as_ref().is_some_and(Source::is_piped)
    }

    /// What stands for it in a command.
    pub(crate) fn argument(&self) -> &str {
        self.source.as_ref().map_or(&self.name, Source::argument)
    }

    pub(crate) fn path(&self) -> PathBuf {
        normal(Path::new(&self.name))
    }

    /// A path that counts from its folder.
    pub(crate) fn neighbour(&self, path: &str) -> PathBuf {
        normal(&Path::new(&self.name).parent().unwrap_or(Path::new("")).join(path))
    }

    /// The Helm template that made this line.
    pub(crate) fn template(&self, line: usize) -> Option<&str> {
        let above = self.templates.partition_point(|&(start, _)| start <= line);
        self.templates[..above].last()?.1.as_deref()
    }

    /// Where a line is in the repository. `origin` is the file or the chart behind piped input.
    pub(crate) fn address(&self, line: usize, origin: Option<&str>) -> Address {
        if !self.is_piped() {
            let widths = || self.text().lines().map(|line| line.encode_utf16().count()).collect();
            let width = self.widths.get_or_init(widths).get(line.saturating_sub(1)).copied();
            return Address {
                path: Some(self.name.clone()),
                line,
                width: width.unwrap_or(0).max(1),
            };
        }
        // Helm begins a template's path with the name of its chart.
        let path = match (self.template(line), origin) {
            (Some(template), Some(chart)) => {
                let within = template.split_once('/').map_or(template, |(_, within)| within);
                Some(format!("{}/{within}", chart.trim_end_matches('/')))
            }
            (template, origin) => template.or(origin).map(str::to_owned),
        };
        Address { path, line: 1, width: 1 }
    }
}

fn helm_templates(text: &str) -> Vec<(usize, Option<String>)> {
    let marks = (1..).zip(text.lines()).filter_map(|(number, line)| {
        let template = line.strip_prefix("# Source: ").map(|name| name.trim().to_owned());
        (template.is_some() || line.starts_with("---")).then_some((number, template))
    });
    marks.collect()
}

/// A path without its `.` and `..` steps.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            step => normal.push(step),
        }
    }
    normal
}
