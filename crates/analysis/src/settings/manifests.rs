//! Choosing one workload from the manifests.

use std::path::Path;

use crashloop_kube::ErrorKind;
use crashloop_kube::manifest::{self, Effect, Manifest, Patch, Skipped};

use crate::error::{Error, Result};
use crate::output::words::{counted, some_of};
use crate::remarks::Remarks;
use crate::source::Source;

/// No more than this many objects that cannot be read get a warning each.
const MOST_WARNINGS: usize = 3;

/// What one `-f` names: a file, or a folder's files.
#[derive(Clone, Debug)]
pub(super) struct ManifestFiles {
    pub name: String,
    pub files: Vec<Source>,
    /// A folder may hold other YAML too, and patches beside the whole workloads.
    pub is_folder: bool,
    /// Why each of a folder's other files could not be read.
    pub unreadable: Vec<String>,
}

/// A workload, and the name of its file.
#[derive(Clone, Debug)]
pub(crate) struct Chosen {
    pub file: String,
    pub manifest: Manifest,
    /// The Kustomize patches that may be for it, each with the name of its Kustomization.
    patches: Vec<(String, Patch)>,
}

impl Chosen {
    /// Every way to name it, from the shortest to the fullest.
    fn names(&self) -> [String; 4] {
        let Manifest { kind, name, namespace, .. } = &self.manifest;
        let kind = kind.to_lowercase();
        let namespace = namespace.as_deref().unwrap_or("default");
        [
            name.clone(),
            format!("{kind}/{name}"),
            format!("{namespace}/{name}"),
            format!("{namespace}/{kind}/{name}"),
        ]
    }

    /// Patches are not applied, so one with at least this effect would make the answer wrong.
    pub(super) fn check_patches(&self, least: Effect) -> Result<()> {
        let Some((file, patch)) = self.patches.iter().find(|(_, patch)| patch.effect >= least)
        else {
            return Ok(());
        };
        let change = match patch.effect {
            Effect::Rollout(field) | Effect::Timing(field) => format!("changes {field} of"),
            Effect::Nothing | Effect::Unknown => "may change".to_owned(),
        };
        let problem = format!(
            "a Kustomize patch {change} {}, and patches are not applied; pipe in what `kubectl \
             kustomize` prints, with -f -",
            self.names()[1]
        );
        Err(Error::input(format!("{file}: line {}", patch.line), problem))
    }

    /// Its file and line.
    pub(super) fn place(&self) -> String {
        let file = &self.file;
        self.manifest.line.map_or_else(|| file.clone(), |line| format!("{file}: line {line}"))
    }
}

/// The workload that `wanted` names, or else the only one. There is none without files.
pub(super) fn choose(
    given: &[ManifestFiles],
    wanted: Option<&str>,
    remarks: &mut Remarks,
) -> Result<Option<Chosen>> {
    if given.is_empty() {
        return Ok(None);
    }
    let Found { workloads: mut found, skipped, patches } = Found::read(given);
    let refusal = |(file, one): &(&str, Skipped)| Error::input(file, &one.error);
    if let Some(wanted) = wanted {
        let all = choices(&found);
        found.retain(|one| one.names().iter().any(|name| name.eq_ignore_ascii_case(wanted)));
        if found.is_empty() {
            let bare = wanted.rsplit('/').next().unwrap_or(wanted);
            let may_be_it = |(_, one): &&(&str, Skipped)| {
                one.name.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(bare))
            };
            if let Some(broken) =
                skipped.iter().filter(may_be_it).min_by_key(|it| it.1.name.is_none())
            {
                return Err(refusal(broken));
            }
            if !all.is_empty() {
                let problem = format!("there is no workload {wanted:?}; the files hold {all}");
                return Err(Error::flag("name", problem));
            }
        }
    }

    let count = found.len();
    let all = choices(&found);
    let (built_in, custom): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|one| one.manifest.is_built_in);
    let (mut found, passed_over) =
        if built_in.is_empty() { (custom, Vec::new()) } else { (built_in, custom) };
    // As with `kubectl apply`, a later object replaces an earlier one of the same name.
    let Some(mut chosen) = found.pop() else {
        return Err(skipped.first().map_or_else(|| no_workload(given), refusal));
    };
    if found.iter().any(|one| one.names() != chosen.names()) {
        let question = format!("the files hold {count} workloads; choose one with --name: {all}");
        return Err(Error::Missing { setting: "name", question });
    }

    chosen.patches = patches;
    chosen.patches.retain(|(_, patch)| patch.is_for(&chosen.manifest));

    let name = &chosen.names()[1];
    if !passed_over.is_empty() {
        remarks.warn(format!(
            "This answer is for {name}. The files also hold {}; choose with --name.",
            choices(&passed_over)
        ));
    }
    let is_in_folder = given.iter().any(|files| files.is_folder);
    if is_in_folder && found.iter().any(|one| one.manifest.setup != chosen.manifest.setup) {
        let files = some_of(
            found
                .iter()
                .chain([&chosen])
                .map(|one| one.file.clone())
                .collect::<Vec<_>>()
                .into_iter(),
        );
        let problem = format!("the files hold different versions of {name}; give one of {files}");
        return Err(Error::flag("filename", problem));
    }
    let broken = skipped.iter().map(|one| refusal(one).to_string());
    let unreadable = given.iter().flat_map(|files| files.unreadable.iter().cloned());
    let problems: Vec<_> = broken.chain(unreadable).collect();
    for problem in problems.iter().take(MOST_WARNINGS) {
        remarks.warn(format!("This answer is for {name}, and leaves out {problem}"));
    }
    if let more @ 1.. = problems.len().saturating_sub(MOST_WARNINGS) {
        remarks.warn(format!(
            "{} could not be read; `crashloop check` lists them all.",
            counted(more as u64, "more object")
        ));
    }
    Ok(Some(chosen))
}

/// What the files hold, each with the name of its file.
#[derive(Default)]
struct Found<'f> {
    workloads: Vec<Chosen>,
    skipped: Vec<(&'f str, Skipped)>,
    patches: Vec<(String, Patch)>,
}

impl<'f> Found<'f> {
    fn read(given: &'f [ManifestFiles]) -> Self {
        let mut found = Self::default();
        for ManifestFiles { files, is_folder, .. } in given {
            let mut workloads = Vec::new();
            for file in files {
                let contents = manifest::read_all(file.text());
                let name = file.name();
                let chosen =
                    |manifest| Chosen { file: name.to_owned(), manifest, patches: Vec::new() };
                workloads.extend(contents.workloads.into_iter().map(chosen));
                let matters = |one: &Skipped| !is_folder || one.error.kind != ErrorKind::Missing;
                let skipped = contents.skipped.into_iter().filter(matters);
                found.skipped.extend(skipped.map(|one| (name, one)));
                let patches = contents.patches.into_iter().flat_map(|one| opened(one, file, files));
                found.patches.extend(patches.map(|patch| (name.to_owned(), patch)));
            }
            if *is_folder && workloads.iter().any(|one| !one.manifest.is_patch) {
                workloads.retain(|one| !one.manifest.is_patch);
            }
            found.workloads.append(&mut workloads);
        }
        found
    }
}

/// The patches in the file that a Kustomization names, or else the patch as it is listed.
fn opened(patch: Patch, kustomization: &Source, files: &[Source]) -> Vec<Patch> {
    let path = patch.file.as_ref().map(|file| Path::new(kustomization.name()).with_file_name(file));
    let holder = path.and_then(|path| files.iter().find(|file| path == Path::new(file.name())));
    holder.map_or_else(|| vec![patch.clone()], |holder| patch.read(holder.text()))
}

fn no_workload(given: &[ManifestFiles]) -> Error {
    if let Some(problem) = given.iter().find_map(|files| files.unreadable.first()) {
        return Error::Usage(problem.clone());
    }
    let names: Vec<_> = given.iter().map(|files| files.name.as_str()).collect();
    let problem = "there is no Pod, Deployment, ReplicaSet, StatefulSet, DaemonSet, Job, CronJob \
                   or other object with a pod template here; give a file that has one";
    Error::input(names.join(", "), problem)
}

/// The shortest names that `--name` can tell apart.
fn choices(found: &[Chosen]) -> String {
    let one_namespace =
        found.iter().all(|one| one.manifest.namespace == found[0].manifest.namespace);
    some_of(found.iter().map(|one| one.names()[if one_namespace { 1 } else { 3 }].clone()))
}
