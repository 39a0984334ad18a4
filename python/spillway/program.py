"""Finds the `spillway` program, turns keyword arguments into its flags, and reads its JSON."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

Result = dict[str, Any]
"""A result is the object that `--json` prints."""

StrPath = str | os.PathLike[str]

Platform = StrPath | Mapping[str, Any]
"""A platform is a built-in's name, a file, or a mapping with the keys of such a file."""


class SpillwayError(RuntimeError):
    """The program is missing, or has failed."""


class BadInput(SpillwayError, ValueError):
    """A file or a flag is at fault."""


def find_program() -> str:
    """Returns the program that `SPILLWAY` names, or else the package's own, or one on the PATH."""
    if named := os.environ.get("SPILLWAY"):
        return os.path.abspath(shutil.which(named) or named)
    try:
        files = metadata.files("spillway") or []
    except metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.name == "spillway" and os.path.isfile(path := str(file.locate())):
            return path
    if found := shutil.which("spillway"):
        return found
    raise SpillwayError("the spillway program is not installed; SPILLWAY can name it")


def call(words: Sequence[StrPath], cwd: StrPath | None = None) -> Result:
    """Runs the program and returns its result, even if the verdict is `fail`.

    On a terminal, a sweep's progress is shown to the user.
    """
    shows_progress = words[0] == "sweep" and "--dry-run" not in words and sys.stderr.isatty()
    try:
        done = subprocess.run(
            [find_program(), words[0], "--json", *words[1:]],
            stdout=subprocess.PIPE,
            stderr=None if shows_progress else subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            cwd=cwd,
        )
    except OSError as error:
        raise SpillwayError(f"cannot start the spillway program: {error}") from error
    if done.returncode not in (0, 1):
        raise error_for(done.returncode, done.stderr or "")
    result: Result = json.loads(done.stdout)
    return result


def error_for(status: int, printed: str) -> SpillwayError:
    message = printed.strip().removeprefix("spillway: ")
    kind = BadInput if status == 2 else SpillwayError
    return kind(message or f"spillway exits with status {status}")


def as_yaml(value: object) -> str:
    return json.dumps(value, default=plain_value, ensure_ascii=False)


def plain_value(value: Any) -> object:
    """Converts the values that JSON lacks: paths, ranges, and NumPy's arrays and numbers."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else list(value)


def words_for(name: str, value: Any) -> list[str]:
    flag = {"m": "memory", "f": "flash", "c": "compress", "p": "platform"}.get(name, name)
    flag = "--" + flag.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, Mapping):
        if flag == "--platform":
            return [flag, as_yaml(value)]
        if name == "set":
            return [f"--set={key}={as_yaml(item)}" for key, item in value.items()]
        if name == "input_shape":
            return [f"{flag}={key}:{as_shape(item)}" for key, item in value.items()]
        return [f"{flag}={key}={item}" for key, item in value.items()]
    items = value if isinstance(value, list | tuple) else [value]
    return [word for item in items for word in (flag, str(item))]


def as_shape(shape: str | Sequence[int]) -> str:
    return shape if isinstance(shape, str) else "x".join(map(str, shape))


def ask(command: str, model: StrPath, flags: Mapping[str, Any]) -> Result:
    words = [word for name, value in flags.items() for word in words_for(name, value)]
    name = os.fspath(model)
    return call([command, os.path.join(".", name) if name.startswith("-") else name, *words])


def run(model: StrPath, platform: Platform | None = None, **flags: Any) -> Result:
    """Plans, checks and simulates.

    Each keyword is a flag, with `_` for `-`: `memory="64K+8M"`, `exact=True`,
    `set={"memories.psram.clock": "40 MHz"}`. A list repeats its flag. The paths in a platform that
    is a mapping are relative to the working folder.
    """
    return ask("run", model, {"platform": platform, **flags})


def analyze(model: StrPath, platform: Platform | None = None, **flags: Any) -> Result:
    """Plans and checks. Keywords are as for `run`."""
    return ask("analyze", model, {"platform": platform, **flags})


def inspect(model: StrPath, **flags: Any) -> Result:
    """Describes a model. Keywords are as for `run`."""
    return ask("inspect", model, flags)
