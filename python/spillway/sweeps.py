"""Runs a sweep, and returns its results as a pandas DataFrame."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spillway.program import Result, StrPath, as_yaml, call

if TYPE_CHECKING:
    import pandas
    from distributed import Client


def sweep(
    spec: StrPath | Mapping[str, Any],
    output: StrPath | None = None,
    *,
    jobs: int | None = None,
    client: Client | None = None,
) -> pandas.DataFrame:
    """Runs a sweep file, or a mapping with the same keys and paths relative to the working folder.

    `output` keeps `results.csv`, `report.html` and the finished points, so that a second call
    resumes. With a Dask `client` the points run on its workers, and otherwise in `jobs` processes
    here. The frame's `attrs["summary"]` has the fronts and the cheapest points. A varied key with
    a unit also has a column of numbers, such as `pools.fast.size_bytes`.
    """
    with placed(spec, output) as place:
        words = ["sweep", *place.words()]
        if client is not None:
            from spillway.cluster import run_on_cluster

            run_on_cluster(client, call([*words, "--dry-run"]), place)
        return frame_of(place, call(words if jobs is None else [*words, "-j", str(jobs)]))


@dataclass(frozen=True)
class Place:
    """Says where a sweep's file is, where its paths start, and where its results go."""

    file: Path
    start: Path
    output: Path

    def words(self) -> list[str]:
        return [str(self.file), "-o", str(self.output), "--relative-to", str(self.start)]


@contextmanager
def placed(spec: StrPath | Mapping[str, Any], output: StrPath | None) -> Iterator[Place]:
    """Lends a file to a sweep that is a mapping, and a folder to one that has no `output`."""
    with tempfile.TemporaryDirectory(prefix="spillway-") as scratch:
        folder = Path(scratch if output is None else output).absolute()
        if isinstance(spec, Mapping):
            file = Path(scratch, "sweep.yaml")
            file.write_text(as_yaml(spec), encoding="utf-8")
            yield Place(file, Path.cwd(), folder)
        else:
            file = Path(spec).absolute()
            yield Place(file, file.parent, folder)


def frame_of(place: Place, summary: Result) -> pandas.DataFrame:
    """Reads `results.csv`, and adds a column of numbers for each varied key that has a unit."""
    table = place.output / "results.csv"
    frame = read_results(table, dtype={"workload": str, "platform": str})
    keys = [key for axis in summary.pop("varied") for key in axis if key.get("unit")]
    if keys:
        typed = read_results(table, dtype=str, usecols=[key["name"] for key in keys])
    for key in keys:
        if (column := f"{key['name']}_{key['unit']}") not in frame:
            amounts = dict(zip(key["labels"], key["amounts"], strict=True))
            numbers = typed[key["name"]].map(amounts).astype(float)
            is_whole = key["unit"] == "bytes" and numbers.notna().all()
            frame[column] = numbers.astype(int) if is_whole else numbers
    frame.attrs["summary"] = summary
    return frame


def read_results(path: Path, **options: Any) -> pandas.DataFrame:
    import pandas

    # Only an empty cell counts as missing, because a real value may be 'null' or 'NA'.
    frame: pandas.DataFrame = pandas.read_csv(
        path,
        keep_default_na=False,
        na_values=[""],
        engine="python",  # This engine reads each number back exactly.
        **options,
    )
    # The file puts an apostrophe before text that a spreadsheet would take for a formula. The copy
    # joins the columns' blocks, since pandas warns when a column is added to a frame of many.
    return frame.replace(r"^'(?=\s*[=+@-])", "", regex=True).copy()
