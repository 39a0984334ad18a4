"""Parses each source alone, since a unity build would hide a missing include: check_alone.py BUILD

Most of the time would go into a few heavy headers. So those that a source includes anyway, however
indirectly, are precompiled once for all the sources that include the same ones.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEAVY_HEADERS = (
    "support/units.h",
    "workloads/graph/graph.h",
    "models/spec/platform.h",
    "sim/study/result.h",
    "tests/fixtures/catch.h",
    "nlohmann/json.hpp",
    "systemc",
)
# Precompiling costs about as much as it saves on this many sources.
MIN_SHARERS = 3


@cache
def headers_of(path: Path) -> frozenset[str]:
    """All that a file includes. Only the project's own headers are followed."""
    names = re.findall(r'^#include ["<](.*)[">]', path.read_text(), re.M)
    return frozenset(names).union(
        *(headers_of(ROOT / name) for name in names if (ROOT / name).is_file())
    )


def heavy_headers_of(source: Path) -> tuple[str, ...]:
    # A macro may change what a header declares.
    if re.search("^#define", source.read_text(), re.M):
        return ()
    return tuple(name for name in HEAVY_HEADERS if name in headers_of(source))


def faults_of(command: list[str]) -> str:
    done = subprocess.run([*command, "-w"], capture_output=True, text=True)
    return "" if done.returncode == 0 else done.stderr or shlex.join(command)


def main(build: Path) -> str | None:
    groups: dict[tuple[tuple[str, ...], bool], list[list[str]]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        words = shlex.split(entry["command"])
        if build not in source.parents:
            command = [*words[: words.index("-o")], "-fsyntax-only", str(source)]
            groups[heavy_headers_of(source), "-pthread" in words].append(command)

    precompiling = []
    for number, ((headers, _), commands) in enumerate(groups.items()):
        if headers and len(commands) >= MIN_SHARERS:
            header = build / f"heavy_{number}.hpp"
            header.write_text("".join(f"#include <{name}>\n" for name in headers))
            output = str(header.with_suffix(".pch"))
            compiler = commands[0][:-2]
            precompiling.append(
                [*compiler, "-fpch-instantiate-templates", str(header), "-o", output]
            )
            for command in commands:
                command += ["-include-pch", output]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = "".join(pool.map(faults_of, precompiling))
        checks = [command for commands in groups.values() for command in commands]
        return faults or "".join(pool.map(faults_of, checks)) or None


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
