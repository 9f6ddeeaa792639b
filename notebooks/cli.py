"""Runs the crashloop binary for the notebooks, which hold no copy of the model."""

import functools
import io
import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

import pandas as pd

ROOT = Path(__file__).resolve().parent.parent


@functools.cache
def binary() -> str:
    """$CRASHLOOP, or else a release build of this checkout."""
    if given := os.environ.get("CRASHLOOP"):
        return given
    build = ["cargo", "build", "--release", "--message-format=json"]
    messages = subprocess.run(build, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    paths = [json.loads(line).get("executable") for line in messages.splitlines()]
    return str(next(path for path in paths if path))


def run(arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    command = [binary(), *shlex.split(arguments)]
    return subprocess.run(command, cwd=ROOT, input=stdin, capture_output=True, text=True)


def output(arguments: str) -> str:
    done = run(arguments)
    if done.returncode != 0:
        raise RuntimeError(f"crashloop {arguments}\n{done.stderr}")
    return done.stdout


def answer(arguments: str) -> dict[str, Any]:
    """A command's JSON."""
    return dict(json.loads(output(f"{arguments} -o json")))


def table(arguments: str) -> pd.DataFrame:
    """A command's CSV."""
    return pd.read_csv(io.StringIO(output(f"{arguments} -o csv")))
