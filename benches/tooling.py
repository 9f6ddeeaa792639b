"""What the benchmark scripts share."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(package: str, binary: str) -> Path:
    """Builds a release binary, and returns its path."""
    output("cargo", "build", "--release", "--locked", "-p", package, "--bin", binary)
    metadata = json.loads(output("cargo", "metadata", "--no-deps", "--format-version=1"))
    return Path(metadata["target_directory"]) / "release" / binary
