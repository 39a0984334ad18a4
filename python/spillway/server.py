"""Talks to `spillway sweep --serve`, which runs the cells of a grid that it is asked for.

The messages are described in sim/sweep/point_server.h.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from spillway.program import Result, SpillwayError, error_for, find_program


class PointServer:
    def __init__(self, process: "subprocess.Popen[bytes]", errors: IO[bytes]) -> None:
        assert process.stdin is not None and process.stdout is not None
        self._process, self._errors = process, errors
        self._requests, self._replies = process.stdin, process.stdout
        self.about: Result = self._receive()

    def look(self, cells: Sequence[int]) -> list[Result | None]:
        self._send({"look": cells})
        return list(self._receive())

    def run(self, cells: Sequence[int], lines: Sequence[str] = ()) -> list[Result]:
        self._send({"run": cells, "lines": lines})
        return list(self._receive())

    def finish(self) -> Result:
        """Writes the tables of the cells that have been run, and returns their summary."""
        self._send({"finish": True})
        printed = self._replies.read()
        if self._process.wait() not in (0, 1):
            raise self._error()
        summary: Result = json.loads(printed)
        return summary

    def _send(self, request: Result) -> None:
        try:
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
        except BrokenPipeError:
            raise self._error() from None

    def _receive(self) -> Any:
        line = self._replies.readline()
        if not line.endswith(b"\n"):
            raise self._error()
        return json.loads(line)

    def _error(self) -> SpillwayError:
        status = self._process.wait()
        self._errors.seek(0)
        return error_for(status, self._errors.read().decode(errors="replace"))


@contextmanager
def serving(words: Sequence[str]) -> Iterator[PointServer]:
    """Starts a server for the sweep that the words name. It saves each point as that ends."""
    # A pipe would fill up with messages that nobody reads until the end.
    with tempfile.TemporaryFile() as errors:
        command = [find_program(), "sweep", "--json", "--serve", *words]
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors)
        except OSError as error:
            raise SpillwayError(f"cannot start the spillway program: {error}") from error
        try:
            yield PointServer(process, errors)
        finally:
            process.kill()
            with suppress(BrokenPipeError):
                process.communicate()
