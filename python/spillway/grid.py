"""The grid of a sweep as a search sees it: designs, the order of values, and what is untried."""

import math
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spillway.program import Result
from spillway.server import PointServer

Design = tuple[int, ...]
"""A design has a position along each axis but that of the workloads, and is run on them all."""

NUMBER = re.compile(r"(\d+(?:\.\d+)?)([KMG]?)")
SCALES = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}


@dataclass(frozen=True)
class Axis:
    values: list[int]  # For each position, this is the value's place in the sweep's file.
    is_ordered: bool


def ranks_of(key: Result) -> list[tuple[float, ...]] | None:
    """Returns what a key's values can be sorted by, if they have an order. A null comes first.

    Amounts have an order, and so do texts that differ only in numbers, such as 16K+8M and 1M+8M.
    """
    if "amounts" in key:
        return [() if amount is None else (amount,) for amount in key["amounts"]]
    if len({NUMBER.sub("0", label) for label in key["labels"] if label != "null"}) > 1:
        return None
    return [
        tuple(float(digits) * SCALES[scale] for digits, scale in NUMBER.findall(label))
        for label in key["labels"]
    ]


def axis_of(keys: Sequence[Result]) -> Axis:
    """Keys that change together are sorted by those of them that have an order."""
    ranks = [own for key in keys if (own := ranks_of(key)) is not None and len(set(own)) > 1]
    values = sorted(range(len(keys[0]["labels"])), key=lambda value: [own[value] for own in ranks])
    return Axis(values, is_ordered=bool(ranks))


@dataclass(frozen=True)
class Claim:
    """A design that is to be run."""

    design: Design
    cells: list[int]  # There is one for each workload that is not excluded.
    unsaved: list[int]


class Grid:
    """Hands out each design once. Designs that differ only in keys of a removed part are one."""

    def __init__(self, server: PointServer, seed: int) -> None:
        workloads, *others = server.about["axes"]
        self.workloads = len(workloads[0]["labels"])
        self.axes = [axis_of(keys) for keys in others]
        self.designs = math.prod(len(axis.values) for axis in self.axes)
        self._server = server
        self._random = random.Random(seed)
        self._seen: set[Design] = set()
        self._claimed_runs: set[tuple[str, ...]] = set()
        self._scattered = self._all_designs()

    def claim_near(self, wish: Design) -> Claim | None:
        """Claims this design, or another if it is excluded or taken. None means that all are."""
        for designs in (self._walks_from(wish), self._scattered):
            for design in designs:
                if claim := self._claim(design):
                    return claim
        return None

    def _claim(self, design: Design) -> Claim | None:
        if design in self._seen:
            return None
        self._seen.add(design)
        first = 0
        for axis, position in zip(self.axes, design, strict=True):
            first = first * len(axis.values) + axis.values[position]
        cells = [first + workload * self.designs for workload in range(self.workloads)]
        looks = zip(cells, self._server.look(cells), strict=True)
        points = {cell: point for cell, point in looks if point is not None}
        runs = tuple(point["id"] for point in points.values())
        if not runs or runs in self._claimed_runs:
            return None
        self._claimed_runs.add(runs)
        return Claim(design, [*points], [cell for cell in points if not points[cell]["is_saved"]])

    def _walks_from(self, wish: Design) -> Iterator[Design]:
        """Yields the wish, and then the ends of ever longer random walks from it."""
        yield wish
        movable = [number for number, axis in enumerate(self.axes) if len(axis.values) > 1]
        # These limits are chosen by hand. They only bound the time before we look further off.
        for steps in range(1, 16) if movable else ():
            for _ in range(4 * len(movable)):
                design = list(wish)
                for number in self._random.choices(movable, k=steps):
                    design[number] = self._step(self.axes[number], design[number])
                yield tuple(design)

    def _step(self, axis: Axis, position: int) -> int:
        if not axis.is_ordered:
            return self._random.randrange(len(axis.values))
        return min(max(position + self._random.choice((-1, 1)), 0), len(axis.values) - 1)

    def _all_designs(self) -> Iterator[Design]:
        """Yields every design once, by a stride that scatters them and needs no list of them."""
        stride = int(0.618 * self.designs) + 1
        while math.gcd(stride, self.designs) != 1:
            stride += 1
        start = self._random.randrange(self.designs)
        for visit in range(self.designs):
            rest, design = (start + visit * stride) % self.designs, []
            for axis in self.axes:
                rest, position = divmod(rest, len(axis.values))
                design.append(position)
            yield tuple(design)
