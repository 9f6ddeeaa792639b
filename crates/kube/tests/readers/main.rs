//! The file readers, through their public entry points.
#![cfg(test)]

mod any_input;
mod contents;
mod fields;
mod kubelet_config;
mod manifest;
mod refusals;
mod runs;
mod script;
mod sigterm;
mod text;

use crashloop_kube::manifest::Manifest;
use crashloop_kube::{ErrorKind, ReadError};
use proptest::test_runner::{Config, RngSeed};

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../data/samples/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

/// A pod on one line, with more fields for its spec and its one container.
fn pod(spec: &str, container: &str) -> String {
    format!(
        "{{kind: Pod, spec: {{containers: [{{name: app, image: 'a:1', {container}}}], {spec}}}}}"
    )
}

/// A controller on one line, with more fields for its spec.
fn controller(kind: &str, spec: &str) -> String {
    format!(
        "{{kind: {kind}, spec: {{template: {{spec: {{containers: [{{name: app}}]}}}}, {spec}}}}}"
    )
}

fn workload(text: &str) -> Manifest {
    let mut all = read(text).unwrap_or_else(|e| panic!("{e}\n{text}"));
    assert_eq!(all.len(), 1, "{text}");
    all.remove(0)
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The built-in workloads, or the first thing that cannot be read or would be refused.
fn read(text: &str) -> Result<Vec<Manifest>, ReadError> {
    let contents = crashloop_kube::manifest::read_all(text);
    let refusals = contents.workloads.iter().flat_map(Manifest::refusals);
    let refusals = refusals.map(|(_, it)| ReadError::new(ErrorKind::Invalid, it.line, &it.message));
    let first = contents.skipped.into_iter().map(|one| one.error).chain(refusals).next();
    first.map_or(Ok(contents.workloads.into_iter().filter(|one| one.is_built_in).collect()), Err)
}
