"""CronJobs that mix schedules, policies and faults at random, and what is kept of each."""

import random

from simulator import Simulator
from workloads import INSTANT, NEVER, Json, case, container, sidecar

COPIES = 3
# Each schedule, with the mean time between two of its runs and the time after which it repeats.
SCHEDULES = [
    ("* * * * *", 60, 60),
    ("*/2 * * * *", 120, 120),
    ("*/3 * * * *", 180, 180),
    ("*/5 * * * *", 300, 300),
    ("1-59/4 * * * *", 240, 240),
    ("0,1,5,15,16,20,30,31,35,45,46,50 * * * *", 300, 900),
]
RUNS = 8


class Generator(random.Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def script(self, period: int) -> Json:
        run = round(period * self.choice([0.2, 0.7, 1.15, 1.4, 2.3, 3.6]))
        scripts: list[Json] = [
            *[{"runs": [run], "exits": [0]}] * 6,
            *[{"runs": [self.choice([INSTANT, 4, 17])], "runWhenFixed": 20}] * 3,
            {"runs": [run]},
            {},
            {"fails": "pull", "runs": [20], "exits": [0]},
        ]
        return self.choice(scripts) | {"shutdown": self.choice([0, 0, 4, NEVER])}

    def job(self, period: int) -> Json:
        job: Json = {"backoffLimit": self.choice([0, 1, 3, 6])}
        if self.chance(0.3):
            job["activeDeadlineSeconds"] = round(period * self.choice([0.5, 1.6, 2.8]))
        if self.chance(0.15):
            job |= self.choice([{"completions": 2}, {"parallelism": 2, "completions": 2}])
        return job

    def case(self, name: str) -> Json:
        schedule, period, cycle = self.choice(SCHEDULES)
        spec: Json = {
            "schedule": schedule,
            "concurrencyPolicy": self.choice(["Allow", "Forbid", "Forbid", "Replace"]),
        }
        if self.chance(0.35):
            spec["startingDeadlineSeconds"] = self.choice([15, 45, 100, 400])
        if self.chance(0.25):
            spec["successfulJobsHistoryLimit"] = self.choice([0, 1, 5])
            spec["failedJobsHistoryLimit"] = self.choice([0, 2])
        if self.chance(0.03):
            spec["suspend"] = True
        script = self.script(period)
        more: Json = {"createdWithin": cycle, "seconds": RUNS * period}
        if ("runWhenFixed" in script or "fails" in script) and self.chance(0.4):
            more["fixedAt"] = round(period * 3.3)
        made = case(
            name,
            container(**script),
            init=[sidecar(shutdown=6)] if self.chance(0.1) else [],
            policy=self.choice(["Never", "Never", "OnFailure"]),
            job=self.job(period),
            **more,
        )
        job = made["manifest"]
        made["manifest"] = job | {
            "kind": "CronJob",
            "spec": spec | {"jobTemplate": {"spec": job["spec"]}},
        }
        return made


def generated(release: int, count: int, seed: int) -> list[Json]:
    generator = Generator(f"cronjobs {release} {seed}")
    return [generator.case(f"cronjob-{seed}-{n}") for n in range(count)]


def record(simulator: Simulator, case: Json) -> Json:
    copies = simulator.run_copies(case, case.get("copies", COPIES))
    return simulator.definition(case) | {"traces": [trace(records) for records in copies]}


def trace(records: list[Json]) -> Json:
    created = next(r["unixSeconds"] for r in records if r["kind"] == "created")
    jobs: dict[str, Json] = {}
    for write in (r for r in records if r["kind"] == "job"):
        at = round(write["seconds"], 1)
        due = int(write["name"].rpartition("-")[2]) * 60  # A Job is named after its due minute.
        job = jobs.setdefault(write["name"], {"due": round(due - created, 1), "created": at})
        for condition, outcome in (("Complete=True", "succeeded"), ("Failed=True", "failed")):
            if any(c.startswith(condition) for c in write["conditions"]):
                job.setdefault(outcome, at)
        if write["verb"] == "DELETED":
            job["deleted"] = at
    pods = [r for r in records if r["kind"] == "row"]
    for name, job in jobs.items():
        job["pods"] = len({r["uid"] for r in pods if r["pod"].startswith(f"{name}-")})
    listed = {r["uid"] for r in pods} - {r["uid"] for r in pods if r["verb"] == "DELETED"}
    return {"createdAt": created, "jobs": list(jobs.values()), "podsAtEnd": len(listed)}
