"""Asks Optuna which designs to try, and tells it how they did."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from spillway.grid import Axis, Design
from spillway.program import Result


@dataclass(frozen=True)
class Score:
    objectives: list[float]  # Each is to be minimised.
    violation: float  # This is 0 for a design that passes and meets every requirement.


def score_of(points: Sequence[Result], workloads: int) -> Score:
    """A design is as good as it is on its worst workload, as in a sweep's answer for them all."""
    violation = sum(sum(point["violations"]) for point in points) + workloads - len(points)
    columns = list(zip(*(point["objectives"] for point in points), strict=True))
    # Optuna needs a number for a missing column, but ranks a design with a violation by that alone.
    return Score(
        [0 if None in column else max(column) for column in columns],
        violation + sum(None in column for column in columns),
    )


def distribution_of(axis: Axis) -> BaseDistribution:
    if axis.is_ordered:
        return IntDistribution(0, len(axis.values) - 1)
    return CategoricalDistribution(range(len(axis.values)))


def new_study(objectives: int, seed: int) -> optuna.Study:
    # A chip's sizes and clocks matter together, so the estimator is a joint one. It is also
    # several times quicker than one for each key.
    sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, n_startup_trials=16)
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        return optuna.create_study(directions=["minimize"] * objectives, sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)


class Optimiser:
    """Has a study of all the objectives, which seeks the front.

    A sweep with requirements also names a best point, by the first objective. That is one end of
    the front, to which such a study gives few trials. So a second study, of that objective alone,
    takes every other turn. Each study hears of every result.
    """

    def __init__(self, axes: Sequence[Axis], objectives: int, names_a_best: bool, seed: int):
        self._space = {str(number): distribution_of(axis) for number, axis in enumerate(axes)}
        counts = [objectives, 1] if objectives > 1 and names_a_best else [objectives]
        self._studies = [new_study(n, (2 * seed + i) % 2**32) for i, n in enumerate(counts)]
        self._turns = itertools.cycle(self._studies)
        self._open: list[tuple[optuna.Study, optuna.Trial]] = []

    def ask(self) -> Design:
        """The trial stays open until `tell`, which keeps the rest of its batch away from it."""
        study = next(self._turns)
        trial = study.ask(self._space)
        self._open.append((study, trial))
        return tuple(trial.params[name] for name in self._space)

    def tell(self, scores: dict[Design, Score]) -> None:
        """Ends a batch. The designs that ran may not be those asked for, so they replace them."""
        for study, trial in self._open:
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
        self._open.clear()
        for study, (design, score) in itertools.product(self._studies, scores.items()):
            study.add_trial(
                optuna.trial.create_trial(
                    params=dict(zip(self._space, design, strict=True)),
                    distributions=self._space,
                    values=score.objectives[: len(study.directions)],
                    constraints={"violation": score.violation},
                )
            )
