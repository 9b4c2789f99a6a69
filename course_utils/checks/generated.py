"""Seeded cases, drawn from all that a contract allows. A failure is shrunk to a small input.

A generator builds its case backwards from the answer, so it holds no solution:

    @cases("count_pairs")
    def runs(draw: Draw) -> Case:
        token, length = draw.integer(0, 9), draw.integer(2, 6)
        return lambda probe, hint: probe([token] * length).gives({(token, token): length - 1}, hint)

The public check draws from the whole contract. A hidden test names the aspects that it marks, and has seeds
of its own.
"""

import functools
import random
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from typing import TypeVar

from course_utils.checks.failure import Diagnosis
from course_utils.checks.probe import Probe

T = TypeVar("T")
Case = Callable[[Probe, str], object]  # Takes a probe and a hint, and raises a Diagnosis if the answer fails.
Generator = Callable[["Draw"], Case | None]  # None where the draws made no case.

GENERATORS: dict[str, tuple[Generator, int]] = {}
MAX_SHRINKS = 200
NEW_CASES = 9
# Of each call of `generated` in the running test. The test process reads and clears it.
aspects_tested: list[tuple[str, ...]] = []


class Draw:
    """A generator's only source of chance. The first of any options is the simplest."""

    def __init__(self, source: int | Sequence[int], aspects: Collection[str] | None = None) -> None:
        """`source` is a seed, or the choices to make."""
        self._chance = random.Random(source) if isinstance(source, int) else None
        self._planned = iter(() if isinstance(source, int) else source)
        self.aspects = aspects
        self.choices: list[int] = []

    def integer(self, low: int, high: int) -> int:
        """Both ends included."""
        size = high - low + 1
        choice = int(self._chance.random() * size) if self._chance else min(next(self._planned, 0), size - 1)
        self.choices.append(choice)
        return low + choice

    def one_of(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def maybe(self, aspect: str | None = None) -> bool:
        """True half of the time; but for an aspect, always in a test that names it and never in another."""
        if aspect and self.aspects is not None:
            return aspect in self.aspects
        return self.one_of([False, True])

    def several(self, make: Callable[[], T], least: int, most: int) -> list[T]:
        return [make() for _ in range(self.integer(least, most))]

    def shuffled(self, items: Collection[T]) -> list[T]:
        left = list(items)
        return [left.pop(self.integer(0, len(left) - 1)) for _ in items]

    def batch(self, aspect: str = "batches") -> tuple[int, ...]:
        """Leading dimensions: none, or up to three."""
        return tuple(self.several(lambda: self.integer(1, 3), 1, 3)) if self.maybe(aspect) else ()


def cases(exercise: str, count: int = 60) -> Callable[[Generator], Generator]:
    """Register an exercise's generator, of which the public check draws `count` cases."""

    def register(generator: Generator) -> Generator:
        GENERATORS[exercise] = generator, count
        return generator

    return register


@functools.cache
def drawn_cases(
    generator: Generator, number: int, seed: int = 0, aspects: tuple[str, ...] | None = None
) -> list[tuple[Draw, Case]]:
    return list(islice(_cases_from(generator, seed, aspects), number))


def _cases_from(
    generator: Generator, seed: int, aspects: tuple[str, ...] | None
) -> Iterator[tuple[Draw, Case]]:
    draws = (Draw(seed * 1_000_000 + i, aspects) for i in count())
    return ((draw, case) for draw in draws if (case := generator(draw)))


def generated(probe: Probe, hint: str, *aspects: str, seed: int, count: int = 10) -> None:
    """For a hidden test: the exercise's generated cases with just these aspects. Seed 0 is the public one."""
    generator, _ = GENERATORS[probe.exercise]
    aspects_tested.append(aspects)
    for draw, case in drawn_cases(generator, count, seed, aspects):
        if failure := failure_of(case, probe, hint):
            raise failure if failure.__cause__ else shrunk(probe, draw, hint) or failure


def expect_new_cases_to_pass(probe: Probe, aspects: Iterable[Sequence[str]]) -> None:
    """Raise unless, for each set of aspects, the answer is right on a third of some cases that are new."""
    if probe.exercise in GENERATORS:
        for wanted in sorted({(), *map(tuple, aspects)}):
            drawn = islice(
                _cases_from(GENERATORS[probe.exercise][0], secrets.randbits(64), wanted), NEW_CASES
            )
            right = (case for _, case in drawn if _passes(case, replace(probe, quiet=True)))
            if len(list(islice(right, NEW_CASES // 3))) < NEW_CASES // 3:
                raise AssertionError(f"It fails most new cases with the aspects {wanted}.")


def _passes(case: Case, probe: Probe) -> bool:
    with suppress(Exception):
        case(probe, "")
        return True
    return False


def failure_of(case: Case, probe: Probe, hint: str = "") -> Diagnosis | None:
    try:
        case(probe, hint)
    except Diagnosis as failure:
        return failure
    return None


def shrunk(probe: Probe, draw: Draw, hint: str = "") -> Diagnosis | None:
    """The failure of the simplest case found that fails with the symptom that this one has."""
    (generator, _), quiet = GENERATORS[probe.exercise], replace(probe, quiet=True)

    def symptom(attempt: Draw) -> str | None:
        failure = (case := generator(attempt)) and failure_of(case, quiet)
        return failure.cause if failure else None

    best, tries = draw.choices, iter(range(MAX_SHRINKS))
    wanted = symptom(Draw(best, draw.aspects))
    candidates = _simpler(best, 0)
    while wanted is not None and next(tries, None) is not None and (candidate := next(candidates, None)):
        position, attempt = candidate[0], Draw(candidate[1], draw.aspects)
        if symptom(attempt) == wanted and (len(attempt.choices), attempt.choices) < (len(best), best):
            best, candidates = attempt.choices, _simpler(attempt.choices, position)
    case = generator(Draw(best, draw.aspects))
    return failure_of(case, probe, hint) if case else None


def _simpler(choices: list[int], start: int) -> Iterator[tuple[int, list[int]]]:
    """Each with the position that it changes. A lower count goes with the choices of one item left out."""
    for i in [*range(start, len(choices)), *range(start)]:
        before, choice, after = choices[:i], choices[i], choices[i + 1 :]
        for lower in sorted({0, choice // 2, choice - 1} - {-1, choice}):
            yield i, [*before, lower, *after]
        if choice:
            yield from ((i, [*before, choice - 1, *after[skipped:]]) for skipped in (1, 2))
