"""Runs a build of kubelet-sim, never with privileges."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from workloads import Json

NOBODY = 65534
UNPRIVILEGED = f"unshare -n setpriv --reuid {NOBODY} --regid {NOBODY} --clear-groups".split()
FRAME = re.compile(rb"\0\0PB.{12}", re.DOTALL)  # The virtual clock puts one before each write.
LATENCY = {"sandbox": 0.7, "pull": 0.15, "create": 0.05, "start": 0.1, "exit": 0.05}
NODE_FIELDS = (
    "featureGates",
    "maxRestartPeriodSeconds",
    "syncFrequencySeconds",
    "nodes",
    "createdWithin",
    "kubeletRestartedAt",
    "nodeLostAt",
)


class Simulator:
    def __init__(self, binary: Path, release: int, latency: dict[str, float]) -> None:
        self.release, self.latency = release, LATENCY | latency
        self.folder = tempfile.TemporaryDirectory()
        self.command = [str(binary.resolve())]
        if os.geteuid() == 0:
            # A copy, since the way to the binary may be closed to another user.
            self.command = [*UNPRIVILEGED, shutil.copy(binary, self.folder.name)]
            os.chown(self.folder.name, NOBODY, NOBODY)

    def run(self, node: Json, cases: list[Json]) -> list[Json]:
        """The records of one process, on a node with the settings that `node` holds."""
        settings = {field: node[field] for field in NODE_FIELDS if field in node}
        with tempfile.NamedTemporaryFile("w", dir=self.folder.name) as given:
            json.dump({**settings, "latency": self.latency, "cases": cases}, given)
            given.flush()
            os.chmod(given.name, 0o644)
            taken = Path(f"{given.name}.jsonl")
            done = subprocess.run([*self.command, given.name, taken], capture_output=True)
        if done.returncode:
            raise RuntimeError(FRAME.sub(b"", done.stderr).decode(errors="replace")[:4000])
        records = [json.loads(line) for line in taken.read_text().splitlines()]
        taken.unlink()
        return records

    def run_copies(self, case: Json, copies: int) -> list[list[Json]]:
        """The records of each copy of a case, from one process."""
        records = self.run(case, [case | {"copies": copies}])
        if refusal := next((r for r in records if r["kind"] == "refused"), None):
            raise ValueError(f"{case['name']}: {refusal['message']}")
        return [[r for r in records if r["copy"] == copy] for copy in range(copies)]

    def definition(self, case: Json) -> Json:
        """All that a recording of the case depends on."""
        fields = {key: value for key, value in case.items() if key != "copies"}
        return fields | {"kubernetes": f"1.{self.release}", "latency": self.latency}
