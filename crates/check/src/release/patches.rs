//! Kustomize's patches. They are not applied, so one that changes timing leaves a gap.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crashloop_kube::manifest::{Effect, KINDS, Manifest, Patch};

use super::file::File;
use super::gap::{Gap, Weight};

pub(crate) const ADVICE: &str = "Patches are not applied, so check what `kustomize build` prints";

#[derive(Default)]
pub(crate) struct Patches<'r> {
    /// The files that hold only patches.
    pub files: HashSet<PathBuf>,
    pub gaps: Vec<Gap<'r>>,
    /// Those that change the timing of pods or Jobs.
    timing: Vec<Patch>,
}

impl<'r> Patches<'r> {
    pub(crate) fn of(files: &'r [File]) -> Self {
        let mut all = Self::default();
        let is_kustomization =
            |file: &&File| !(file.contents.patches.is_empty() && file.contents.bases.is_empty());
        if !files.iter().any(|file| is_kustomization(&file)) {
            return all;
        }
        let by_path: HashMap<_, _> = files.iter().map(|file| (file.path(), file)).collect();
        let present: HashSet<&Path> = by_path.keys().flat_map(|path| path.ancestors()).collect();
        let workloads = || files.iter().flat_map(|file| &file.contents.workloads);
        let mut kinds: HashSet<&str> = workloads().map(|manifest| &*manifest.kind).collect();
        kinds.extend(KINDS);
        for file in files.iter().filter(is_kustomization) {
            for (line, base) in &file.contents.bases {
                if !present.contains(&*file.neighbour(base)) {
                    let reason = "a Kustomization takes a resource that is not in the input. Check \
                                  what `kustomize build` prints";
                    all.gaps.push(Gap::new(file, *line, Weight::Named, reason));
                }
            }
            for listed in &file.contents.patches {
                let path = listed.file.as_ref().map(|path| file.neighbour(path));
                let patches = match path.as_ref().and_then(|path| by_path.get(path)) {
                    Some(holder) => listed.read(holder.text()),
                    None => vec![listed.clone()],
                };
                all.files.extend(path);
                for patch in patches {
                    let is_for_a_workload = match patch.is_for_other_source {
                        true => workloads().any(|manifest| patch.is_for(manifest)),
                        false => kinds.iter().any(|kind| patch.may_be_for_kind(kind)),
                    };
                    if is_for_a_workload {
                        all.add(file, patch);
                    }
                }
            }
        }
        all
    }

    fn add(&mut self, file: &'r File, patch: Patch) {
        let (weight, what) = match patch.effect {
            Effect::Nothing => return,
            Effect::Rollout(field) => (Weight::WithTimeout, format!("changes {field}")),
            Effect::Timing(field) => (Weight::Fatal, format!("changes {field}")),
            Effect::Unknown => (Weight::Fatal, "is not in the input, or cannot be read".to_owned()),
        };
        let gap = Gap::new(file, patch.line, weight, format!("a Kustomize patch {what}. {ADVICE}"));
        self.gaps.push(Gap { kind: patch.kind.clone(), name: patch.name.clone(), ..gap });
        self.timing.extend((weight == Weight::Fatal).then_some(patch));
    }

    pub(crate) fn change(&self, manifest: &Manifest) -> bool {
        self.timing.iter().any(|patch| patch.is_for(manifest))
    }
}
