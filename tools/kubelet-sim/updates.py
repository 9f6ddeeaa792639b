"""Rollouts that mix kinds, strategies and faults at random, and what is kept of each."""

import math
import random

from simulator import Simulator
from workloads import INSTANT, NEVER, Json, case, container, hook, probe, sidecar

COPIES = 6
TOOLS = ("kubectl", "helm3", "kstatus")
MAX_UNAVAILABLE = "MaxUnavailableStatefulSet"
LONGEST = 720


class Generator(random.Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def app(self, is_bad: bool) -> Json:
        spec: Json = {}
        script: Json = {"shutdown": self.choice([0, 0, 4, NEVER])}
        if self.chance(0.85):
            delay, period = self.choice([0, 0, 5, 15]), self.choice([3, 5, 10, 10])
            spec["readinessProbe"] = probe(delay, period, self.choice([1, 3, 3]))
            script["healthyAfter"] = self.choice([0, 7.5, 13.5, 23.5, 43.5])
        if self.chance(0.15):
            spec["startupProbe"] = probe(0, self.choice([5, 10]), 12)
        if self.chance(0.2):
            spec |= hook(self.choice(["preStop", "preStop", "postStart"]), self.choice([3, 8]))
        faults: list[tuple[Json, Json]] = [
            ({}, {"fails": "pull"}),
            ({}, {"fails": "config"}),
            ({}, {"runs": [self.choice([INSTANT, 4])]}),
            ({}, {"runs": [self.choice([17, 52])]}),
            ({}, {"runs": [self.choice([52, 130])], "outOfMemory": True}),
            ({"readinessProbe": probe()}, {"healthyAfter": NEVER}),
            ({"livenessProbe": probe()}, {"healthyAfter": 65}),
            ({"livenessProbe": probe()}, {"healthyAfter": 7.5, "healthyUntil": 53.5}),
            ({"readinessProbe": probe(0, 5)}, {"healthyAfter": 7.5, "healthyUntil": 38.5}),
        ]
        more_spec, more_script = self.choice(faults) if is_bad else ({}, {})
        return container("app", spec | more_spec, **script | more_script)

    def deployment(self) -> Json:
        limits: list[tuple[int | str, int | str]] = [(1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 1)]
        limits += [("50%", 0), ("100%", 0), (0, "50%"), ("10%", "10%"), (0, "10%"), (0, "100%")]
        surge, unavailable = self.choice(limits)
        rolling = {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
        return {
            "replicas": self.choice([1, 2, 3, 3, 4, 5, 7]),
            "strategy": self.choice([{}, {}, rolling, rolling, rolling, {"type": "Recreate"}]),
            "progressDeadlineSeconds": self.choice([40, 90, 90, 180, 180, 600]),
        }

    def stateful_set(self) -> Json:
        replicas = self.choice([1, 2, 3, 3, 4, 5])
        strategies: list[Json] = [
            *[{}] * 3,
            {"type": "RollingUpdate"},
            {"type": "OnDelete"},
            *[{"rollingUpdate": {"partition": self.randint(1, replicas)}}] * 2,
            *[{"rollingUpdate": {"maxUnavailable": self.choice([2, 3, "50%"])}}] * 3,
        ]
        return {
            "replicas": replicas,
            "podManagementPolicy": self.choice(["OrderedReady", "OrderedReady", "Parallel"]),
            "updateStrategy": self.choice(strategies),
        }

    def daemon_set(self) -> Json:
        strategies: list[Json] = [
            *[{}] * 3,
            {"type": "OnDelete"},
            *[{"rollingUpdate": {"maxUnavailable": self.choice([2, "30%", "100%"])}}] * 3,
            *[{"rollingUpdate": {"maxSurge": self.choice([1, 2, "30%"]), "maxUnavailable": 0}}] * 4,
        ]
        return {"updateStrategy": self.choice(strategies)}

    def case(self, name: str) -> Json:
        kind = self.choice(["Deployment", "Deployment", "StatefulSet", "DaemonSet"])
        more: Json = {}
        if kind == "Deployment":
            controller = self.deployment()
        elif kind == "StatefulSet":
            controller = self.stateful_set()
            more["featureGates"] = {MAX_UNAVAILABLE: True} if self.chance(0.5) else {}
        else:
            controller = self.daemon_set()
            more["nodes"] = self.choice([2, 3, 4])
        controller["minReadySeconds"] = self.choice([0, 0, 0, 10, 30])
        is_bad = self.chance(0.4)
        app = self.app(is_bad)
        helpers = [container("migrate", runs=[9], exits=[0]), sidecar(shutdown=self.choice([0, 6]))]
        init = [self.choice(helpers)] if self.chance(0.2) else []
        if self.chance(0.15):
            more["firstPull"] = self.choice([3.5, 16])
        if is_bad and self.chance(0.15):
            more["fixedAt"] = self.choice([47, 113])
        pod = {"terminationGracePeriodSeconds": self.choice([10, 30, 30])}
        made = case(name, app, init=init, pod=pod, kind=kind, **more)
        made["manifest"]["spec"] |= controller

        pods = more.get("nodes") or controller["replicas"]
        is_first_install = self.chance(0.1)
        made["oldFor"] = 0 if is_first_install else (pods if kind == "StatefulSet" else 1) * 75 + 15
        each = max(app["script"].get("healthyAfter", 0), 15) + controller["minReadySeconds"] + 45
        failing = controller.get("progressDeadlineSeconds", 120) + 150 if is_bad else 0
        return made | {"seconds": min(max(math.ceil(pods * each), failing), LONGEST)}


def generated(release: int, count: int, seed: int) -> list[Json]:
    generator = Generator(f"updates {release} {seed}")
    return [generator.case(f"update-{seed}-{n}") for n in range(count)]


def record(simulator: Simulator, case: Json) -> Json:
    copies = simulator.run_copies(case, case.get("copies", COPIES))
    return simulator.definition(case) | {"traces": [trace(case, records) for records in copies]}


def trace(case: Json, records: list[Json]) -> Json:
    verdicts = [r for r in records if r["kind"] == "verdicts" and not r["isOld"]]

    def first(tool: str, verdict: str) -> float | None:
        return next((round(r["seconds"], 1) for r in verdicts if r[tool] == verdict), None)

    counts = pod_counts([r for r in records if r["kind"] == "row"])
    wanted = case.get("nodes") or case["manifest"]["spec"]["replicas"]
    if case["oldFor"] and counts[0][1] != wanted:
        raise ValueError(f"{case['name']}: the old pods were not all Ready at the update")
    return {
        "success": {tool: first(tool, "done") for tool in TOOLS},
        "failure": first("kubectl", "failed"),
        "pods": counts,
    }


def pod_counts(writes: list[Json]) -> list[list[float]]:
    """From time zero, each change of: old and new pods that serve, old and new pods listed."""
    listed: dict[str, Json] = {}
    changes: list[list[float]] = [[0, 0, 0, 0, 0]]
    for write in writes:
        listed[write["uid"]] = write
        if write["verb"] == "DELETED":
            del listed[write["uid"]]
        pods = list(listed.values())
        serving = [p for p in pods if "Ready=True" in p["conditions"] and not p["isDeleted"]]
        counts = [
            sum(p["isOld"] == is_old for p in some)
            for some in (serving, pods)
            for is_old in (True, False)
        ]
        if write["seconds"] < 0:
            changes[0] = [0, *counts]
        elif counts != changes[-1][1:]:
            changes.append([round(write["seconds"], 1), *counts])
    return changes
