"""What the benchmark scripts share."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(binary: str) -> Path:
    """Builds a release binary, and returns its path."""
    # With the whole workspace's features, every binary shares one build of the libraries.
    output("cargo", "build", "--release", "--locked", "--workspace", "--bin", binary)
    metadata = json.loads(output("cargo", "metadata", "--no-deps", "--format-version=1"))
    return Path(metadata["target_directory"]) / "release" / binary
