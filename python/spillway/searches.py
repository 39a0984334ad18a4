"""Searches a sweep's space within a budget of runs, and returns the points that it tried.

A search keeps no state but the sweep's saved points. Its choices follow from the seed, the size of
a batch and the results so far. So a second call makes the same choices, finds those points saved,
and goes on from where the first stopped.
"""

from __future__ import annotations

import importlib.util
import operator
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spillway import cluster
from spillway.grid import Claim, Grid
from spillway.program import BadInput, SpillwayError, StrPath
from spillway.server import PointServer, serving
from spillway.sweeps import frame_of, placed

if TYPE_CHECKING:
    import pandas
    from distributed import Client

LEAST_BATCH = 8


def search(
    spec: StrPath | Mapping[str, Any],
    output: StrPath | None = None,
    *,
    runs: int = 200,
    seed: int = 0,
    jobs: int | None = None,
    client: Client | None = None,
    batch: int | None = None,
) -> pandas.DataFrame:
    """Runs at most `runs` points of a sweep, which Optuna chooses.

    The `pareto` columns are the objectives, and `require` gives the constraints. The other
    arguments and the frame are as for `sweep`, and the column `search.run` counts the points in the
    order in which they were chosen. A saved point counts as a run too, so a second call with the
    same `output` and `seed` resumes, and a larger budget extends the search. `batch` points are
    chosen at a time: by default 8, or more to keep more workers busy.
    """
    runs, seed = whole_number("runs", runs, 1), whole_number("seed", seed, 0)
    batch = None if batch is None else whole_number("batch", batch, 1)
    if importlib.util.find_spec("optuna") is None:
        raise SpillwayError("a search needs Optuna; install spillway with the extra [search]")
    with ExitStack() as stack:
        place = stack.enter_context(placed(spec, output))
        words = place.words() if jobs is None else [*place.words(), "-j", str(jobs)]
        server = stack.enter_context(serving(words))
        workers, parcel = server.about["workers"], None
        if client is not None:
            workers = cluster.threads_of(client)
            parcel = cluster.send_parcel(client, server.about, place)
            stack.callback(client.cancel, [parcel])

        def run_elsewhere(cells: list[int]) -> list[str]:
            if client is None or parcel is None:
                return []
            return cluster.lines_from_cluster(client, parcel, cells)

        stack.callback(show_progress, "")
        size = batch_size(place.output, batch, workers, runs)
        tried: list[int] = []
        for cells in run_batches(server, runs, seed, size, run_elsewhere):
            tried += cells
            show_progress(f"{len(tried):,} of {runs:,} runs")
        frame = frame_of(place, server.finish())
    # The rows are in the order of their cells.
    frame["search.run"] = sorted(range(1, len(tried) + 1), key=lambda run: tried[run - 1])
    return frame


def whole_number(name: str, value: Any, least: int) -> int:
    with suppress(TypeError):
        if (number := operator.index(value)) >= least:
            return number
    raise BadInput(f"{name}: expected a whole number of at least {least}, not {value!r}")


def batch_size(output: Path, given: int | None, workers: int, runs: int) -> int:
    """The folder keeps the size, so that a search resumes alike on another number of workers."""
    note = output / "points" / "search-batch.txt"
    if given is None:
        with suppress(OSError, ValueError):
            return max(int(note.read_text()), 1)
    # A search learns only between batches, so it should have at least ten of them.
    size = given or max(LEAST_BATCH, min(workers, runs // 10))
    note.write_text(f"{size}\n")
    return size


def run_batches(
    server: PointServer,
    runs: int,
    seed: int,
    size: int,
    run_elsewhere: Callable[[list[int]], list[str]],
) -> Iterator[list[int]]:
    """Yields each batch's cells once they have run, until the budget or the grid is used up."""
    from spillway.optimiser import Optimiser, score_of

    grid = Grid(server, seed)
    if runs < grid.workloads:
        raise BadInput(f"runs: {runs} is too few to try one design on {grid.workloads} workloads")
    about = server.about
    optimiser = Optimiser(grid.axes, about["objectives"], about["requirements"] > 0, seed)
    while True:
        claims: list[Claim] = []
        cells: list[int] = []
        while len(cells) < size and runs >= grid.workloads:
            if (claim := grid.claim_near(optimiser.ask())) is None:
                break
            claims.append(claim)
            cells += claim.cells
            runs -= len(claim.cells)
        if not claims:
            return
        lines = run_elsewhere([cell for claim in claims for cell in claim.unsaved])
        points = dict(zip(cells, server.run(cells, lines), strict=True))
        optimiser.tell(
            {
                claim.design: score_of([points[cell] for cell in claim.cells], grid.workloads)
                for claim in claims
            }
        )
        yield cells


def show_progress(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
