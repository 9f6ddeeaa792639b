"""Starts and outages at the edge of what probes and Jobs allow, to hold `crashloop check` to."""

from simulator import Simulator
from workloads import (
    INSTANT,
    Json,
    app,
    case,
    container,
    hook,
    indexed,
    liveness,
    sidecar,
    startup,
)

COPIES = 20
HANGS_AT = 100.0


def record(simulator: Simulator) -> list[Json]:
    return [
        starts(simulator, "default", liveness(), 20),
        starts(simulator, "delay", liveness(30), 50),
        starts(simulator, "short-period", liveness(5, 3), 11),
        starts(simulator, "long-period", liveness(15, 30, 2, timeoutSeconds=3), 45),
        starts(simulator, "one-failure", liveness(12, 5, 1), 12),
        starts(simulator, "long-timeout", liveness(0, 5, 3, timeoutSeconds=10), 10),
        starts(simulator, "startup", startup(0, 5, 8) | liveness(0, 2, 1), 35),
        starts(simulator, "startup-delay", startup(10, 10, 4) | liveness(), 40),
        starts(simulator, "post-start", liveness() | hook("postStart", 15), 35),
        outages(simulator, "never", {}, [629, 700]),
        outages(simulator, "never-1", {"backoffLimit": 1}, [9, 20]),
        outages(simulator, "never-3", {"backoffLimit": 3}, [69, 90]),
        outages(simulator, "on-failure", {}, [150, 260], "OnFailure"),
        outages(simulator, "on-failure-3", {"backoffLimit": 3}, [10, 25], "OnFailure"),
        outages(simulator, "deadline", {"activeDeadlineSeconds": 120}, [69, 90], run=20),
        outages(simulator, "deadline-near", {"activeDeadlineSeconds": 155}, [69, 100]),
        outages(
            simulator, "on-failure-deadline", {"activeDeadlineSeconds": 180}, [70, 130], "OnFailure"
        ),
        outages(simulator, "parallel", {"parallelism": 3, "completions": 3}, [359, 400]),
        outages(
            simulator,
            "on-failure-parallel",
            {"parallelism": 2, "backoffLimit": 8},
            [30, 70],
            "OnFailure",
        ),
        outages(simulator, "per-index", indexed(4, 2, 2), [29, 50]),
        outages(simulator, "init-and-sidecar", {"backoffLimit": 2}, [29, 50], helpers=True),
    ]


def starts(simulator: Simulator, name: str, spec: Json, edge: int) -> Json:
    """In how many pods each start near `edge` is killed, and how long hangs go unnoticed."""
    period = (spec.get("startupProbe") or spec["livenessProbe"])["periodSeconds"]
    steps = max(period, 10)
    pulls = [1 + period * step / steps for step in range(steps)]
    seconds = edge + 3 * period + 10
    tried = range(edge - 2, edge + 4)
    cases = [
        case(
            f"s{start}-{n}",
            app(spec, healthyAfter=start),
            seconds=seconds,
            firstPull=pull,
            copies=2,
        )
        for start in tried
        for n, pull in enumerate(pulls)
    ]
    hanging = app(spec, healthyUntil=HANGS_AT, probeHangs=True)
    cases += [
        case(f"hang-{n}", hanging, seconds=HANGS_AT + 120, firstPull=pull, copies=2)
        for n, pull in enumerate(pulls)
    ]
    runs = first_runs(simulator.run({}, cases))
    return {
        "name": name,
        "manifest": cases[0]["manifest"],
        "pods": 2 * steps,
        "killed": {start: sum(of.startswith(f"s{start}-") for of, _ in runs) for start in tried},
        "hangs": sorted(round(ran - HANGS_AT, 1) for of, ran in runs if of.startswith("hang")),
    }


def first_runs(records: list[Json]) -> list[tuple[str, float]]:
    """The case and the length of each first run that ended."""
    times: dict[str, dict[tuple[str, int], float]] = {"start": {}, "exit": {}}
    for one in records:
        times.get(one["kind"], {}).setdefault((one["case"], one["copy"]), one["seconds"])
    return [(pod[0], end - times["start"][pod]) for pod, end in times["exit"].items()]


def outages(
    simulator: Simulator,
    name: str,
    job: Json,
    lengths: list[int],
    policy: str = "Never",
    run: int = 5,
    helpers: bool = False,
) -> Json:
    """How many Jobs fail, and how many complete, in an outage of each length."""
    init = [container("setup", runs=[INSTANT], exits=[0]), sidecar()] if helpers else []
    failing = app(runs=[INSTANT], runWhenFixed=run)
    cases = [
        case(
            f"o{length}",
            failing,
            init=init,
            policy=policy,
            job=job,
            seconds=length + 400,
            fixedAt=length,
            copies=COPIES,
        )
        for length in lengths
    ]
    writes = [one for one in simulator.run({}, cases) if one["kind"] == "job"]

    def count(length: int, condition: str) -> int:
        own = (write for write in writes if write["case"] == f"o{length}")
        return len(
            {w["copy"] for w in own if any(c.startswith(condition) for c in w["conditions"])}
        )

    return {
        "name": name,
        "manifest": cases[0]["manifest"],
        "run": run,
        "failed": {length: count(length, "Failed=True") for length in lengths},
        "complete": {length: count(length, "Complete=True") for length in lengths},
    }
