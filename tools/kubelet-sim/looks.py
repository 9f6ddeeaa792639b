"""What kubectl prints of looping pods at random moments, with what `explain` must find."""

import random

import cases
from simulator import Simulator
from workloads import Json, app, case, liveness

MOMENTS = 6
LONGEST_CYCLE = 750
TRUTHS = {
    "crash": """instant-exit run-0.3s run-5s run-60s-exit-0 run-400s start-error readiness-then-exit
        beside-a-steady-one init-crashes sidecar-crashes out-of-memory varying-runs mostly-failing
        kubelet-restart kubelet-restart-mid-run""",
    "probe-kill": """liveness liveness-delay-45 liveness-ignores-term liveness-hangs startup
        liveness-and-readiness sidecar-liveness hang hang-times-out late-hang
        pre-stop kubelet-restart-liveness""",
    "several-containers": "two-containers",
}


def subjects(release: int) -> list[Json]:
    runs = random.Random(0).choices(range(2, 60), k=30)
    further = [
        case("varying-runs", app(runs=runs)),
        case("mostly-failing", app(runs=[8], failureRate=0.9)),
        case("late-hang", app(liveness(), healthyUntil=183)),
    ]
    known = {one["name"]: one for one in cases.loops() + cases.behaviours(release) + further}
    return [known[name] | {"truth": truth} for truth in TRUTHS for name in TRUTHS[truth].split()]


def record(simulator: Simulator, subject: Json) -> list[Json]:
    earliest = subject.get("kubeletRestartedAt", 100) + 10
    moments = [earliest * (1800 / earliest) ** random.random() for _ in range(MOMENTS)]
    copies = [
        subject | {"name": str(n), "copies": 1, "lookAt": [at], "seconds": at + LONGEST_CYCLE}
        for n, at in enumerate(moments)
    ]
    records = simulator.run(subject, copies)

    def entry(look: Json) -> Json:
        starts = (
            r["seconds"] for r in records if (r["kind"], r["case"]) == ("start", look["case"])
        )
        waits = (round(start - look["seconds"], 1) for start in starts if start > look["seconds"])
        return {
            "case": subject["name"],
            "truth": subject["truth"],
            "row": "   ".join(look["row"]),
            "describe": look["describe"],
            "next_restart_seconds": next(waits, None),
        }

    return [entry(r) for r in records if r["kind"] == "look"]
