"""Measures crashloop beside its peers, and prints the tables of docs/performance.md.

The contenders take turns, so that a slow spell of the machine falls on all of them. Each figure is
the best of five. It needs Linux or macOS, and SimPy.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tooling import ROOT, build, output

ROUNDS = 5
# For each loop: its name in simpy_fleet.py, and crashloop's flags.
LOOPS = {
    "One container that exits": ("plain", "--pods 150000 --run 5s"),
    "A failing liveness probe": ("liveness", "--pods 15000 --liveness default"),
    "Two containers that exit": ("two", "--pods 15000 --run a=5s --run b=45s"),
}


@dataclass(frozen=True)
class Process:
    stdout: str
    seconds: float
    megabytes: float


def run(binary: Path, arguments: str) -> Process:
    """Runs a whole process. A long output is cut, or it would count in the next one's memory."""
    with tempfile.TemporaryFile("w+") as out:
        began = time.perf_counter()
        child = subprocess.Popen(
            [binary, *arguments.split()], cwd=ROOT, stdout=out, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            sys.exit(f"{binary.name} {arguments} exited {child.returncode}")
        out.seek(0)
        unit = 1 if sys.platform == "darwin" else 1024
        return Process(out.read(100_000), seconds, usage.ru_maxrss * unit / 1e6)


def peer_rate(*command: str | Path) -> float:
    restarts, seconds = output(*command).split()
    return int(restarts) / float(seconds)


def fleet_rate(crashloop: Path, flags: str, threads: int) -> float:
    process = run(crashloop, f"fleet {flags} --until 24h -o json --threads {threads}")
    return int(json.loads(process.stdout)["total_restarts"]) / process.seconds


def best_rates(contenders: dict[str, Callable[[], float]]) -> dict[str, float]:
    best = dict.fromkeys(contenders, 0.0)
    for _ in range(ROUNDS):
        for name, rate in contenders.items():
            best[name] = max(best[name], rate())
    return best


def compare_with_simpy(crashloop: Path) -> None:
    print("| Loop | SimPy | crashloop | Ratio |\n|---|--:|--:|--:|")
    for name, (case, flags) in LOOPS.items():
        simpy, ours = best_rates(
            {
                "simpy": partial(peer_rate, sys.executable, "benches/simpy_fleet.py", case, "300"),
                "ours": partial(fleet_rate, crashloop, flags, 1),
            }
        ).values()
        print(f"| {name} | {round(simpy, -3):,.0f} | {round(ours, -3):,.0f} | {ours / simpy:.0f} |")


def compare_with_rust(crashloop: Path, peer: Path) -> None:
    ours, (_, flags) = "crashloop, one thread", next(iter(LOOPS.values()))
    best = best_rates(
        {
            "simcore, 1,000 pods": partial(peer_rate, peer, "simcore", "1000"),
            "simcore, each pod apart": partial(peer_rate, peer, "simcore-apart", "10000"),
            ours: partial(fleet_rate, crashloop, flags, 1),
            "crashloop, two threads": partial(fleet_rate, crashloop, flags, 2),
            "A Rust loop for this case alone": partial(peer_rate, peer, "loop", "150000"),
        }
    )
    print("\n| | Restarts a second | Against crashloop |\n|---|--:|--:|")
    for name, fastest in best.items():
        print(f"| {name} | {round(fastest, -3):,.0f} | {fastest / best[ours]:.3g} |")


def write_rows(path: Path, count: int) -> None:
    """Rows at the cap, nearly all different, of pods up to three hours old."""
    rng = random.Random(count)
    with path.open("w") as rows:
        for index in range(count):
            restarts, ago, run = rng.randint(6, 30), rng.randint(20, 119), rng.uniform(1, 60)
            age = (345 + (restarts - 6) * 308 + (restarts + 1) * run + ago) // 60
            rows.write(f"pod-{index} 0/1 CrashLoopBackOff {restarts} ({ago}s ago) {age:.0f}m\n")


def write_release(path: Path, count: int) -> None:
    """The release of the `check` workloads in src/lib.rs."""
    samples = ROOT / "data/samples/release"
    job, deployment = ((samples / name).read_text() for name in ("migrate.yaml", "orders.yaml"))

    def workload(index: int) -> str:
        if index % 4 == 0:
            named = job.replace("migrate", f"migrate-{index}")
            return named.replace("backoffLimit: 3", f"backoffLimit: {index % 11}")
        named = deployment.replace("orders", f"orders-{index}")
        return named.replace("initialDelaySeconds: 10", f"initialDelaySeconds: {index % 1000}")

    path.write_text("---\n".join(map(workload, range(count))))


def time_commands(crashloop: Path) -> None:
    print("\n| Command | Time | Memory |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            arguments: f"`{arguments}`"
            for arguments in [
                "when 10 --run 5s",
                "when 1000000000 --run 5s",
                "at 24h --startup default --liveness default --readiness default --healthy-after 0",
                "alert --rules data/samples/rules.yaml --run 5s",
                "fleet --pods 150000 --run 5s --until 24h",
            ]
        }
        for count in (1, 1000, 100_000):
            write_rows(Path(folder) / str(count), count)
            commands[f"explain {folder}/{count}"] = f"`explain`, rows: {count:,}"
        for count in (1000, 10_000):
            write_release(release := Path(folder) / f"{count}.yaml", count)
            arguments = f"check {release} --start-time 45s --outage 5m --fail-on never"
            commands[arguments] = f"`check`, workloads: {count:,}"
        for arguments, name in commands.items():
            runs = [run(crashloop, arguments) for _ in range(ROUNDS)]
            seconds, megabytes = min(r.seconds for r in runs), max(r.megabytes for r in runs)
            print(f"| {name} | {1000 * seconds:,.0f} ms | {megabytes:.0f} MB |")


def main() -> None:
    crashloop = build("crashloop")
    compare_with_simpy(crashloop)
    compare_with_rust(crashloop, build("peer"))
    time_commands(crashloop)


if __name__ == "__main__":
    main()
