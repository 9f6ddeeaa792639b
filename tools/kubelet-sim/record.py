#!/usr/bin/env python3
"""Records Kubernetes' own code. With no arguments it makes all of data/reference/kubelet again."""

import argparse
import gzip
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import boundaries
import cases
import cronjobs
import looks
import refusals
import traces
import updates
from generate import generated
from simulator import Simulator
from workloads import Json

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
ALL, ENDS = (34, 35, 36, 37), (34, 37)
RELEASES = {
    "loops": ALL,
    "refusals": ALL,
    "behaviours": ENDS,
    "generated": ENDS,
    "updates": ENDS,
    "cronjobs": ENDS,
    "looks": ENDS,
    "boundaries": ENDS,
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sets", nargs="*", metavar="SET", help=f"{', '.join(RELEASES)}, or a JSON file of cases")
    add("--release", type=int, choices=ALL, action="append", help="only this one")
    add(
        "--only",
        nargs="+",
        default=["*"],
        metavar="PATTERN",
        help="keep the other cases as they are",
    )
    add("--resume", action="store_true", help="only the cases that are new or changed")
    add("--copies", type=int, help="of each case")
    add("--count", type=int, help="of generated cases for each release")
    add("--seed", type=int, default=1, help="of generated cases")
    add("--latency", nargs="+", default=[], metavar="CALL=SECONDS", help="such as exit=0.2")
    add("--jobs", type=int, default=os.cpu_count(), help="how many processes run at once")
    add("--binary", help="a build to use, with {} for its minor version")
    add("--out", type=Path, default=ROOT / "data/reference/kubelet", metavar="FOLDER")
    return parser.parse_args()


def binary(release: int, pattern: str | None) -> Path:
    if pattern:
        return Path(pattern.format(release))
    built = ROOT / f"target/kubelet-sim/1.{release}"
    subprocess.run([HERE / "build", str(release), built], check=True)
    return built


def cases_of(name: str, release: int, args: argparse.Namespace) -> list[Json]:
    match name:
        case "loops":
            return cases.loops()
        case "behaviours":
            return cases.behaviours(release)
        case "generated":
            return generated(release, args.count or 100, args.seed)
        case "updates":
            return updates.generated(release, args.count or 100, args.seed)
        case "cronjobs":
            return cronjobs.generated(release, args.count or 60, args.seed)
    return list(json.loads(Path(name).read_text()))


def save(file: Path, recording: list[Json]) -> None:
    text = json.dumps(recording, separators=(",", ":"))
    partly = file.with_name(f".{file.name}")
    partly.write_bytes(gzip.compress(text.encode(), mtime=0))
    partly.replace(file)


def record(simulator: Simulator, case: Json) -> Json:
    """Each sort of case keeps what its tests compare."""
    if case["manifest"]["kind"] == "CronJob":
        return cronjobs.record(simulator, case)
    if "oldFor" in case:
        return updates.record(simulator, case)
    return traces.record(simulator, case)


def record_cases(
    listed: list[Json], simulator: Simulator, file: Path, args: argparse.Namespace
) -> None:
    """Saves after each case, so that --resume can go on from there."""
    earlier = json.loads(gzip.decompress(file.read_bytes())) if file.exists() else []
    latest = {one["name"]: one for one in earlier}

    def is_wanted(one: Json) -> bool:
        is_there = simulator.definition(one).items() <= latest.get(one["name"], {}).items()
        return any(fnmatch(one["name"], p) for p in args.only) and not (args.resume and is_there)

    copies = {"copies": args.copies} if args.copies else {}
    chosen = [one | copies for one in listed if is_wanted(one)]
    with ThreadPoolExecutor(args.jobs) as pool:
        for recorded in pool.map(partial(record, simulator), chosen):
            latest[recorded["name"]] = recorded
            save(file, [latest[one["name"]] for one in listed if one["name"] in latest])


def main() -> None:
    args = arguments()
    latency = {call: float(time) for call, time in (item.split("=") for item in args.latency)}
    args.out.mkdir(parents=True, exist_ok=True)
    for name in args.sets or RELEASES:
        for release in args.release or RELEASES.get(name, ENDS):
            simulator = Simulator(binary(release, args.binary), release, latency)
            file = args.out / f"{Path(name).stem}-1.{release}.json.gz"
            if name == "refusals":
                save(file, refusals.record(simulator))
            elif name == "boundaries":
                save(file, boundaries.record(simulator))
            elif name == "looks":
                save(
                    file,
                    [it for one in looks.subjects(release) for it in looks.record(simulator, one)],
                )
            else:
                record_cases(cases_of(name, release, args), simulator, file, args)
            print(file, flush=True)


if __name__ == "__main__":
    main()
