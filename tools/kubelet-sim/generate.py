"""Cases that mix the features at random."""

import random

from workloads import (
    CAP,
    DECAY,
    INSTANT,
    NEVER,
    RULES,
    Json,
    case,
    container,
    failure_policy,
    hook,
    indexed,
    probe,
    restart_rule,
    sidecar,
)

PROBES = ("livenessProbe", "readinessProbe", "startupProbe")


class Generator(random.Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def probe(self) -> Json:
        delay, period = self.choice([0, 0, 5, 15, 30]), self.choice([2, 5, 10, 10, 20])
        return probe(
            delay, period, self.choice([1, 3, 3, 5]), timeoutSeconds=self.choice([1, 1, 4])
        )

    def troubled(self, name: str) -> Json:
        spec = {kind: self.probe() for kind in PROBES if self.chance(0.3)}
        script: Json = {"shutdown": self.choice([0, 0, 3, NEVER])}
        if spec:
            script["healthyAfter"] = self.choice([0, 7.5, 43, NEVER])
            script["probeHangs"] = self.chance(0.2)
            if script["healthyAfter"] != NEVER and self.chance(0.4):
                script["healthyUntil"] = script["healthyAfter"] + self.choice([27, 64])
        if not spec or self.chance(0.5):
            script["runs"] = [self.choice([INSTANT, 1.5, 4, 17, 52, 130])]
            script["exits"] = [self.choice([1, 1, 42, 0])]
            script["outOfMemory"] = self.chance(0.1)
        if self.chance(0.15):
            moment = self.choice(["preStop", "postStart"])
            spec |= hook(moment, self.choice([3, 12]))
        if self.chance(0.1):
            script["failureRate"] = 0.8
        return container(name, spec, **script)

    def containers(self) -> tuple[list[Json], list[Json]]:
        """The init containers, and the regular ones."""
        app, other = self.troubled("app"), self.troubled("other")
        troubled_sidecar = sidecar("other", other["spec"], **other["script"])
        steady_sidecar = sidecar(shutdown=self.choice([0, 6]))
        init = container("migrate", runs=[self.choice([2, 20])], exits=[self.choice([0, 0, 1])])
        shapes: list[tuple[list[Json], list[Json]]] = [
            *[([], [app])] * 4,
            ([], [app, other]),
            ([init], [app]),
            ([steady_sidecar], [app]),
            ([troubled_sidecar], [self.choice([app, container()])]),
            (self.sample([steady_sidecar, troubled_sidecar], 2), [self.choice([app, container()])]),
            (self.sample([init, troubled_sidecar], 2), [container()]),
        ]
        return self.choice(shapes)

    def job(self, policy: str) -> Json:
        extras: list[Json] = [{}, {}, {"activeDeadlineSeconds": 150}, {"completions": 2}]
        extras += [{"parallelism": 2, "completions": 3}, {"podReplacementPolicy": "Failed"}]
        if policy == "Never":
            action = self.choice(["FailJob", "Ignore", "Count"])
            extras += [failure_policy(action, 42, self.choice(["In", "NotIn"]))] * 2
            if self.chance(0.2):
                return indexed(3, self.choice([1, 2]), 1, maxFailedIndexes=self.choice([1, 3]))
        return {"backoffLimit": self.choice([0, 2, 3, 6])} | self.choice(extras)

    def workload(self) -> Json:
        kind = self.choice(["Pod"] * 5 + ["Job"] * 3 + ["Deployment", "StatefulSet"])
        if kind == "Job":
            policy = self.choice(["Never", "OnFailure"])
            return {"policy": policy, "job": self.job(policy)}
        if kind != "Pod":
            return {"kind": kind}
        deadline = {"activeDeadlineSeconds": 200} if self.chance(0.1) else {}
        return {"policy": self.choice(["Always"] * 4 + ["OnFailure", "Never"]), "pod": deadline}

    def disruption(self) -> Json:
        at = self.choice([47, 113, 208])
        some: list[Json] = [
            {"fixedAt": at},
            {"brokenAt": at, "fixedAt": at + 90},
            {"deletedAt": at},
        ]
        some += [{"kubeletRestartedAt": at}, {"firstPull": self.choice([3.5, 16])}]
        return self.choice(some) if self.chance(0.5) else {}

    def case(self, name: str, release: int) -> Json:
        init, apps = self.containers()
        more = self.workload() | self.disruption()
        if "deletedAt" in more and "pod" in more:
            # The model has someone create a deleted bare pod again, as a StatefulSet does.
            more = {"kind": "StatefulSet", "deletedAt": more["deletedAt"]}
        if "parallelism" in more.get("job", {}):
            # kubelet-sim would delete all of its pods, and the model only the first.
            more.pop("deletedAt", None)
        gates = {}
        if self.chance(0.1):
            gates[DECAY] = True
        if self.chance(0.12):
            gates[CAP], more["maxRestartPeriodSeconds"] = True, self.choice([15, 45, 100])
        if self.chance(0.12):
            action = self.choice(["Restart", "RestartAllContainers"][: 1 + (release >= 36)])
            operator, policy = self.choice(["In", "NotIn"]), self.choice(["Never", "OnFailure"])
            apps[0]["spec"] |= restart_rule(42, action, operator, policy)
            gates[RULES] = True
        return case(name, *apps, init=init, seconds=360, featureGates=gates, **more)


def generated(release: int, count: int, seed: int) -> list[Json]:
    generator = Generator(f"{release} {seed}")
    return [generator.case(f"generated-{seed}-{n}", release) for n in range(count)]
