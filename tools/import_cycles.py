#!/usr/bin/env python3
"""Fails if two Rust source files import each other. A bare re-export is no import."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

USE = re.compile(r"^(?:pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)
COMMENT_OR_TEXT = re.compile(r'//.*|"(?:[^"\\]|\\[\s\S])*"')


def paths(tree: str) -> Iterator[list[str]]:
    """Each path of a `use`, with its braces multiplied out."""
    stems: list[list[str]] = [[]]
    path: list[str] = []
    for token in [*re.findall(r"\bas \w+|\w+|[{},*]", tree), ","]:
        if token == "{":
            stems.append(stems[-1] + path)
        elif token in ",}":
            if path:
                yield stems[-1] + path
            if token == "}":
                stems.pop()
        elif not token.startswith("as "):
            path.append(token)
            continue
        else:
            continue
        path = []


class Crate:
    def __init__(self, source: Path) -> None:
        self.files: dict[tuple[str, ...], Path] = {}
        for file in source.rglob("*.rs"):
            parts = file.relative_to(source).with_suffix("").parts
            self.files[parts[:-1] if parts[-1] in ("mod", "lib") else parts] = file
        self.code = {
            module: COMMENT_OR_TEXT.sub("", file.read_text().replace("'\"'", ""))
            for module, file in self.files.items()
        }
        self.uses = {
            module: [path for tree in USE.findall(code) for path in paths(tree)]
            for module, code in self.code.items()
        }

    def home(self, module: tuple[str, ...], path: list[str]) -> tuple[str, ...] | None:
        """The module that defines what `path` names, seen from `module`. None if it is outside."""
        if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in self.files:
            return None
        for name in path:
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif (*module, name) in self.files:
                module = (*module, name)
            elif name != "self":
                passed_on = (used for used in self.uses[module] if used[-1] == name)
                return next((self.home(module, used) for used in passed_on), module)
        return module

    def imported(self, module: tuple[str, ...]) -> Iterator[list[str]]:
        """The paths that a file's own code names, by a `use` or in full."""
        body = USE.sub("", self.code[module])
        words = set(re.findall(r"\w+", body))
        yield from (path for path in self.uses[module] if path[-1] in words)
        yield from (path.split("::") for path in re.findall(r"(?<![:\w])\w+(?:::\w+)+", body))

    def mutual_imports(self) -> Iterator[tuple[Path, Path]]:
        imports = {
            (module, home)
            for module in self.files
            for path in self.imported(module)
            if (home := self.home(module, path)) is not None
        }
        for one, other in sorted(imports):
            if one < other and (other, one) in imports:
                yield self.files[one], self.files[other]


def main() -> int:
    sources = sorted(Path("crates").glob("*/src"))
    pairs = [pair for source in sources for pair in Crate(source).mutual_imports()]
    for one, other in pairs:
        print(f"{one} and {other} import each other")
    return 1 if pairs else 0


if __name__ == "__main__":
    sys.exit(main())
