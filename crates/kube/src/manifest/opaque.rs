//! Objects that may make pods, but do not hold their templates.

use crate::yaml::Node;

/// The ends of API groups whose objects make no pods.
const PODLESS_GROUPS: [&str; 19] = [
    ".k8s.io",
    "cert-manager.io",
    "external-secrets.io",
    "bitnami.com",
    "networking.istio.io",
    "security.istio.io",
    "telemetry.istio.io",
    "traefik.io",
    "traefik.containo.us",
    "cilium.io",
    "projectcalico.org",
    "kyverno.io",
    "gatekeeper.sh",
    "metallb.io",
    "route.openshift.io",
    "security.openshift.io",
    "source.toolkit.fluxcd.io",
    "image.toolkit.fluxcd.io",
    "notification.toolkit.fluxcd.io",
];
const PODLESS_KINDS: [&str; 9] = [
    "ServiceMonitor",
    "PodMonitor",
    "PrometheusRule",
    "Probe",
    "ScrapeConfig",
    "AlertmanagerConfig",
    "AppProject",
    "ScaledObject",
    "TriggerAuthentication",
];

/// An object that may make pods, but does not hold their template.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opaque {
    /// The line on which it starts.
    pub line: usize,
    /// What it is, and how to get at its workloads. It is the same for all objects of a kind.
    pub reason: String,
}

impl Opaque {
    /// For an object in which no pod template was found.
    pub(super) fn of(kind: Option<&str>, object: &Node) -> Option<Self> {
        if let Some(charts) = object.get("helmCharts") {
            let reason = "a Kustomization renders Helm charts. Check what `kustomize build \
                          --enable-helm` prints";
            return Some(Self { line: charts.line(), reason: reason.to_owned() });
        }
        let (group, _) = object.text("apiVersion")?.split_once('/')?;
        let kind = kind.filter(|kind| group.contains('.') && !PODLESS_KINDS.contains(kind))?;
        let reason = match (kind, group) {
            _ if PODLESS_GROUPS.iter().any(|end| group.ends_with(end)) => return None,
            ("HelmRelease" | "HelmChart", _) => format!(
                "a {kind} only names a chart. Render that with its values by `helm template`, or \
                 check what `helm get manifest` prints"
            ),
            ("Kustomization", _) => "a Flux Kustomization only names a folder. Check what `flux \
                                     build kustomization` prints"
                .to_owned(),
            ("Application" | "ApplicationSet", "argoproj.io") => {
                format!("an {kind} only names a source. Check what `argocd app manifests` prints")
            }
            _ => format!(
                "the kind {} has no pod template. If its operator makes pods, check what \
                 `kubectl get all -o yaml` prints",
                kind.escape_debug()
            ),
        };
        Some(Self { line: object.line(), reason })
    }
}
