"""Counts each workload's instructions with callgrind, and holds them to the committed baseline.

`instructions.py` checks; `instructions.py --update` rewrites the baseline.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tooling import ROOT, build, output

BASELINE = ROOT / "benches" / "instructions.json"
TOLERANCE = 0.05


def compiler() -> str:
    """The version and the target: with another of either, the counts differ."""
    facts = dict(re.findall(r"^(\w+): (.*)$", output("rustc", "-vV"), re.MULTILINE))
    return f"rustc {facts['release']} {facts['host']}"


def count(binary: Path, workload: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder) / "profile"
        options = ["--toggle-collect=*counted_work*", f"--callgrind-out-file={profile}"]
        output("valgrind", "--quiet", "--tool=callgrind", *options, binary, workload)
        total = re.search(r"^totals: (\d+)", profile.read_text(), re.MULTILINE)
    if total is None or int(total[1]) == 0:
        sys.exit(f"callgrind counted nothing for {workload}")
    return int(total[1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="rewrite the baseline")
    update = parser.parse_args().update

    binary = build("workload")
    names = output(binary).split()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts = dict(zip(names, pool.map(lambda name: count(binary, name), names), strict=True))
    if update:
        record = {"compiler": compiler(), "instructions": counts}
        BASELINE.write_text(json.dumps(record, indent=2) + "\n")

    baseline = json.loads(BASELINE.read_text())
    if counts.keys() != baseline["instructions"].keys():
        print("The workloads differ from the baseline's; run benches/instructions.py --update.")
        return 1
    changes = {name: counts[name] / baseline["instructions"][name] - 1 for name in names}
    slower = [name for name in names if changes[name] > TOLERANCE]
    for name in names:
        print(f"{name:24}{counts[name]:>16,}{changes[name]:>+9.1%}")
    if baseline["compiler"] != compiler():
        print(f"Reported only: the baseline is from {baseline['compiler']}, this is {compiler()}.")
        return 0
    if slower:
        print(f"Over the baseline by more than {TOLERANCE:.0%}: {', '.join(slower)}.")
        print("If that is meant, run benches/instructions.py --update.")
    return 1 if slower else 0


if __name__ == "__main__":
    sys.exit(main())
