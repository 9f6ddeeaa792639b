"""Settings and manifests at the edge of what is valid, with what Kubernetes says to each."""

from simulator import Simulator
from workloads import (
    CAP,
    DECAY,
    RESTART_ALL,
    RULES,
    Json,
    app,
    case,
    container,
    failure_policy,
    hook,
    indexed,
    liveness,
    readiness,
    restart_rule,
    sidecar,
    startup,
)

GATES = (
    CAP,
    DECAY,
    RULES,
    RESTART_ALL,
    "SidecarContainers",
    "ExecProbeTimeout",
    "PLEGOnDemandRelist",
    "NodeDeclaredFeatures",
)


def kubelets() -> list[Json]:
    gates = [{gate: on} for gate in GATES for on in (True, False)]
    gates += [{RULES: False, RESTART_ALL: False}, {RULES: True, RESTART_ALL: True}]
    settings: list[Json] = [{"featureGates": chosen} for chosen in gates]
    for cap, gate in [(30, None), (30, False), (0.5, True), (1, True), (300, True), (301, True)]:
        chosen = {} if gate is None else {CAP: gate}
        settings.append({"featureGates": chosen, "maxRestartPeriodSeconds": cap})
    return [case(" ".join(map(str, setting.values())), app(), **setting) for setting in settings]


def manifests() -> list[Json]:
    def tolerating(name: str, **fields: object) -> Json:
        return case(name, app(), pod={"tolerations": [fields]})

    def job(name: str, spec: Json, policy: str = "Never") -> Json:
        return case(name, app(), job=spec, policy=policy)

    everything, fail_job = restart_rule(1, "RestartAllContainers"), failure_policy("FailJob", 42)
    rules_alone = {"restartPolicyRules": restart_rule(1)["restartPolicyRules"]}
    return [
        case("plain", app()),
        case("same-name", app(), app()),
        case("container-policy", app({"restartPolicy": "Never"})),
        case("rule", app(restart_rule(42))),
        case("rule-without-policy", app(rules_alone)),
        case("rule-on-sidecar", app(), init=[sidecar("side", restart_rule(42))]),
        case("restart-all", app(everything)),
        case("restart-all-on-sidecar", app(), init=[sidecar("side", everything)]),
        case("probe-on-init", app(), init=[container("migrate", liveness())]),
        case("hook-on-init", app(), init=[container("migrate", hook("preStop", 5))]),
        case("hook-on-sidecar", app(), init=[sidecar("side", hook("preStop", 5))]),
        case("sleep-of-the-grace-period", app(hook("preStop", 30))),
        case("sleep-past-the-grace-period", app(hook("preStop", 31))),
        case("post-start-past-the-grace-period", app(hook("postStart", 31))),
        case("liveness-success-2", app(liveness(successThreshold=2))),
        case("startup-success-2", app(startup(successThreshold=2))),
        case("readiness-success-2", app(readiness(successThreshold=2))),
        case("readiness-grace", app(readiness(terminationGracePeriodSeconds=5))),
        case("liveness-grace-0", app(liveness(terminationGracePeriodSeconds=0))),
        case("probe-of-zeros", app(liveness(0, 0, 0))),
        case("negative-delay", app(liveness(-1))),
        case("negative-grace", app(), pod={"terminationGracePeriodSeconds": -1}),
        case("pod-deadline-0", app(), pod={"activeDeadlineSeconds": 0}),
        case("deployment-never", app(), kind="Deployment", policy="Never"),
        case("deployment-pod-deadline", app(), kind="Deployment", pod={"activeDeadlineSeconds": 9}),
        case("statefulset-on-failure", app(), kind="StatefulSet", policy="OnFailure"),
        case(
            "statefulset-pod-deadline", app(), kind="StatefulSet", pod={"activeDeadlineSeconds": 9}
        ),
        tolerating("exists-with-value", key="a", operator="Exists", value="b"),
        tolerating("equal-without-key", operator="Equal", value="b"),
        tolerating("seconds-without-no-execute", key="a", operator="Exists", tolerationSeconds=5),
        job("job-always", {}, "Always"),
        job("job-negative-limit", {"backoffLimit": -1}),
        job("job-deadline-0", {"activeDeadlineSeconds": 0}),
        job("policy", fail_job),
        job("policy-on-failure", fail_job, "OnFailure"),
        job("policy-code-0", failure_policy("FailJob", 0)),
        job("policy-not-code-0", failure_policy("FailJob", 0, "NotIn")),
        job("policy-unknown-container", failure_policy("FailJob", 1, containerName="other")),
        job("policy-replaces-early", fail_job | {"podReplacementPolicy": "TerminatingOrFailed"}),
        job("fail-index-without-limit", failure_policy("FailIndex", 1)),
        job("per-index", indexed(3, 1, 1, maxFailedIndexes=3)),
        job("per-index-on-failure", indexed(3, 1, 1), "OnFailure"),
        job("per-index-not-indexed", {"backoffLimitPerIndex": 1}),
        job("too-many-failed-indexes", indexed(3, 1, 1, maxFailedIndexes=4)),
        job(
            "failed-indexes-alone",
            {"completionMode": "Indexed", "completions": 3, "maxFailedIndexes": 1},
        ),
        job("indexed-without-completions", {"completionMode": "Indexed", "parallelism": 2}),
    ]


def record(simulator: Simulator) -> list[Json]:
    def entry(one: Json, records: list[Json]) -> Json:
        refusal = next((r["message"] for r in records if r["kind"] == "refused"), None)
        return simulator.definition(one) | {"refusal": refusal}

    answers = simulator.run({}, [one | {"seconds": 1} for one in manifests()])
    return [entry(one, simulator.run(one, [])) for one in kubelets()] + [
        entry(one, [r for r in answers if r["case"] == one["name"]]) for one in manifests()
    ]
