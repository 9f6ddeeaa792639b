"""Short ways to write a case: a manifest, and the scripts of scenario.go for its containers."""

from collections.abc import Sequence
from typing import Any

Json = dict[str, Any]

NEVER = -1
INSTANT = 0.005
DECAY = "ReduceDefaultCrashLoopBackOffDecay"
CAP = "KubeletCrashLoopBackOffMax"
RULES = "ContainerRestartRules"
RESTART_ALL = "RestartAllContainersOnContainerExits"


def probe(delay: int = 0, period: int = 10, threshold: int = 3, **more: int) -> Json:
    return {
        "exec": {"command": ["check"]},
        "initialDelaySeconds": delay,
        "periodSeconds": period,
        "failureThreshold": threshold,
        **more,
    }


def liveness(delay: int = 0, period: int = 10, threshold: int = 3, **more: int) -> Json:
    return {"livenessProbe": probe(delay, period, threshold, **more)}


def readiness(delay: int = 0, period: int = 10, threshold: int = 3, **more: int) -> Json:
    return {"readinessProbe": probe(delay, period, threshold, **more)}


def startup(delay: int = 0, period: int = 10, threshold: int = 3, **more: int) -> Json:
    return {"startupProbe": probe(delay, period, threshold, **more)}


def hook(name: str, sleep: int | None = None) -> Json:
    """A sleep action, or else a command that takes as long as the script says."""
    action = {"sleep": {"seconds": sleep}} if sleep else {"exec": {"command": ["hook"]}}
    return {"lifecycle": {name: action}}


def restart_rule(
    code: int, action: str = "Restart", operator: str = "In", policy: str = "Never"
) -> Json:
    rule = {"action": action, "exitCodes": {"operator": operator, "values": [code]}}
    return {"restartPolicy": policy, "restartPolicyRules": [rule]}


def failure_policy(action: str, code: int, operator: str = "In", **more: str) -> Json:
    rule = {"action": action, "onExitCodes": {"operator": operator, "values": [code], **more}}
    return {"podFailurePolicy": {"rules": [rule]}}


def indexed(completions: int, parallelism: int, limit: int, **more: int) -> Json:
    return {
        "completionMode": "Indexed",
        "completions": completions,
        "parallelism": parallelism,
        "backoffLimitPerIndex": limit,
        **more,
    }


def container(name: str = "app", spec: Json | None = None, **script: object) -> Json:
    """`spec` goes into the manifest, and `script` is a Behaviour."""
    return {"spec": {"name": name, "image": f"{name}:1", **(spec or {})}, "script": script}


def app(spec: Json | None = None, **script: object) -> Json:
    return container("app", spec, **script)


def sidecar(name: str = "side", spec: Json | None = None, **script: object) -> Json:
    return container(name, {**(spec or {}), "restartPolicy": "Always"}, **script)


def manifest(kind: str, controller: Json, pod: Json) -> Json:
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": pod}
    version, spec = {
        "Pod": ("v1", pod),
        "Job": ("batch/v1", {**controller, "template": template}),
    }.get(
        kind, ("apps/v1", {**controller, "selector": {"matchLabels": labels}, "template": template})
    )
    return {"apiVersion": version, "kind": kind, "metadata": {"name": "web"}, "spec": spec}


def case(
    name: str,
    *apps: Json,
    init: Sequence[Json] = (),
    policy: str | None = None,
    pod: Json | None = None,
    job: Json | None = None,
    kind: str = "Pod",
    seconds: float = 480,
    **more: object,
) -> Json:
    """`more` holds further fields of a Case or an Experiment."""
    spec = {
        "containers": [c["spec"] for c in apps],
        "initContainers": [c["spec"] for c in init],
        "restartPolicy": policy or ("Always" if job is None else "Never"),
        **(pod or {}),
    }
    return {
        "name": name,
        "manifest": manifest(kind if job is None else "Job", job or {}, spec),
        "containers": {c["spec"]["name"]: c["script"] for c in (*init, *apps)},
        "seconds": seconds,
        **more,
    }
