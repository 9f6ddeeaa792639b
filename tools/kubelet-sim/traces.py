"""Records a case, and keeps of each copy what crates/kube/tests/kubelet_sim compares."""

import re
from collections import Counter

from simulator import Simulator
from workloads import Json

COPIES = 20
UNITS = {"s": 1, "m": 60, "h": 3600}
OUTCOMES = re.compile(r"(Complete)=True.*|(FailureTarget|Failed)=True(:.+)|Progressing=False:(.+)")


def record(simulator: Simulator, case: Json) -> Json:
    copies = case.get("copies", COPIES)
    # What strikes the whole node meets its timers at one phase, so it needs several processes.
    # Any other process is kept small too, since its cost grows faster than its pods.
    most = 2 if "nodeLostAt" in case else 5 if "kubeletRestartedAt" in case else COPIES
    traces: list[Json] = []
    description = None
    while (at_once := min(most, copies - len(traces))) > 0:
        batch = simulator.run_copies(case | {"lookAt": [case["seconds"] - 0.5]}, at_once)
        traces += [trace(records, case["seconds"]) for records in batch]
        looks = (r["describe"] for records in batch for r in records if r["kind"] == "look")
        description = next(looks, None)
    return simulator.definition(case) | {"traces": traces, "description": description}


def trace(records: list[Json], end: float) -> Json:
    writes = [r for r in records if r["kind"] == "row"]
    pods = list(dict.fromkeys(write["uid"] for write in writes))
    newest = [write for write in writes if write["uid"] == pods[-1]]
    is_listed = newest[-1]["verb"] != "DELETED"
    return {
        "rows": rows(writes, pods),
        "outcomes": outcomes(records),
        "conditions": conditions(writes, pods, end),
        "events": events(records, pods[-1]) if is_listed else {},
    }


def rows(writes: list[Json], pods: list[str]) -> list[list[object]]:
    """Each change of READY, STATUS or RESTARTS, with the seconds of its "(X ago)"."""
    changes: list[list[object]] = []
    latest: dict[str, list[object]] = {}
    for write in writes:
        count, _, ago = write["restarts"].partition(" ")
        status = "Deleted" if write["verb"] == "DELETED" else write["status"]
        cells = [pods.index(write["uid"]), write["ready"], status, int(count)]
        if latest.get(write["uid"]) != cells:
            latest[write["uid"]] = cells
            seconds = sum(int(n) * UNITS[unit] for n, unit in re.findall(r"(\d+)([smh])", ago))
            changes.append([round(write["seconds"], 1), *cells, seconds if ago else None])
    return changes


def outcomes(records: list[Json]) -> dict[str, float]:
    """When the Job or the Deployment first had each final condition."""
    first: dict[str, float] = {}
    for write in (r for r in records if r["kind"] in ("job", "deployment")):
        for match in filter(None, map(OUTCOMES.fullmatch, write["conditions"])):
            first.setdefault("".join(match.groups("")), round(write["seconds"], 1))
    return first


def conditions(writes: list[Json], pods: list[str], end: float) -> dict[str, int]:
    """For how many seconds the newest pod has each condition, while it is listed."""
    followed: list[Json] = []
    for write in writes:
        if not followed or pods.index(write["uid"]) >= pods.index(followed[-1]["uid"]):
            followed.append(write)
    seconds: Counter[str] = Counter()
    for write, until in zip(followed, [w["seconds"] for w in followed[1:]] + [end], strict=True):
        if write["verb"] != "DELETED":
            seconds.update(dict.fromkeys(write["conditions"], until - write["seconds"]))
    return {condition: round(seconds[condition]) for condition in sorted(seconds)}


def events(records: list[Json], pod: str) -> dict[str, int]:
    """The counts of the kubelet's events about a pod, as the API server holds them at the end."""
    latest = {r["name"]: r for r in records if r["kind"] == "event" and r["uid"] == pod}
    counts: Counter[str] = Counter()
    for event in latest.values():
        if event["from"] == "kubelet":
            counts[f"{event['type']} {event['reason']}"] += event["count"]
    return dict(sorted(counts.items()))
