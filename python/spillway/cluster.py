"""Runs the points of a sweep or a search on Dask workers, which share no disk with the client."""

from __future__ import annotations

import os
import tempfile
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from spillway.program import Result, SpillwayError, call
from spillway.server import serving
from spillway.sweeps import Place

if TYPE_CHECKING:
    from distributed import Client, Future


@dataclass(frozen=True)
class Parcel:
    """Holds everything that a worker needs. The paths are absolute paths on the client."""

    files: dict[str, bytes]
    sweep_file: str
    start: str
    build: str


def keep(parcel: Parcel) -> Parcel:
    """Makes the parcel a task's result, which Dask sends again if all its holders die."""
    return parcel


def send_parcel(client: Client, needs: Result, place: Place) -> Future[Parcel]:
    """`needs` is what the program says of the build and the files that the points need."""
    paths = [*needs["sweep_files"], *(os.path.join(place.start, name) for name in needs["files"])]
    files = {path: Path(path).read_bytes() for path in paths if os.path.isfile(path)}
    parcel = Parcel(files, str(place.file), str(place.start), needs["build"])
    future: Future[Parcel] = client.submit(keep, parcel, pure=False)
    return future


def threads_of(client: Client) -> int:
    return max(int(sum(client.nthreads().values())), 1)


def run_unpacked(parcel: Parcel, run: Callable[[list[str]], Result]) -> bytes:
    """Calls `run` with the words for the parcel's sweep, and returns the journal that it leaves."""
    with tempfile.TemporaryDirectory(prefix="spillway-") as scratch:
        mirror, output = f"{scratch}/inputs", Path(scratch, "output")
        os.makedirs(mirror + parcel.start)
        for path, content in parcel.files.items():
            os.makedirs(os.path.dirname(mirror + path), exist_ok=True)
            Path(mirror + path).write_bytes(content)
            os.chmod(mirror + path, 0o700)  # The file may be a planner's program.
        place = Place(Path(parcel.sweep_file), Path(mirror + parcel.start), output)
        if run([*place.words(), "-j", "1", "--mirror", mirror])["build"] != parcel.build:
            raise SpillwayError("a worker has another build of spillway; install one wheel on all")
        return b"".join(file.read_bytes() for file in (output / "points").iterdir())


def run_points(parcel: Parcel, points: list[int]) -> bytes:
    """Runs these points on a worker, and returns the lines that they add to the sweep's journal."""
    numbers = ",".join(map(str, points))
    return run_unpacked(parcel, lambda words: call(["sweep", *words, "--points", numbers]))


def run_cells(parcel: Parcel, cells: list[int]) -> bytes:
    """Does the same for the cells of the grid that a search has chosen."""

    def run(words: list[str]) -> Result:
        with serving(words) as server:
            server.run(cells)
            return server.about

    return run_unpacked(parcel, run)


def lines_from_cluster(client: Client, parcel: Future[Parcel], cells: list[int]) -> list[str]:
    """Shares a batch of a search among the workers, and returns the lines of their journals."""
    from distributed import KilledWorker

    shares = min(threads_of(client), len(cells))
    tasks = [client.submit(run_cells, parcel, cells[i::shares], pure=False) for i in range(shares)]
    lines = []
    try:
        for task in tasks:
            with suppress(KilledWorker):  # The client will run the points that are still missing.
                lines += [line.decode() for line in task.result().splitlines()]
    finally:
        client.cancel(tasks)
    return lines


def run_on_cluster(client: Client, dry_run: Result, place: Place) -> None:
    """Saves each batch of points as it arrives. A later local run of the sweep merges them."""
    from distributed import KilledWorker, as_completed

    pending, output = dry_run["pending"], place.output
    if not pending:
        return
    parcel = send_parcel(client, dry_run, place)
    # Small batches lose little work when a worker dies, and large ones unpack the parcel less
    # often. Eight batches for each thread, of at most 50 points, is a compromise chosen by hand.
    size = min(max(len(pending) // (8 * threads_of(client)), 1), 50)
    tasks = [
        client.submit(run_points, parcel, pending[first : first + size], pure=False)
        for first in range(0, len(pending), size)
    ]
    (output / "points").mkdir(parents=True, exist_ok=True)
    try:
        with open(output / "points" / f"{uuid.uuid4().hex}.jsonl", "wb") as journal:
            for task in as_completed(tasks):
                try:
                    journal.write(task.result())
                    journal.flush()
                except KilledWorker:
                    pass  # The local run that merges the results will run these points.
                task.release()
    finally:
        client.cancel([*tasks, parcel])
