"""Property-based tests: random cases from a seed, and shrinking of a failing case to a small one.

A generator builds its case backwards from the expected result, so it holds no solution:

    @cases("count_pairs")
    def runs(draw: Draw) -> Case:
        token, length = draw.integer(0, 9), draw.integer(2, 6)
        return lambda probe, hint: probe([token] * length).gives({(token, token): length - 1}, hint)

An aspect is a named part of the exercise's contract, such as "batches". The public check mixes all aspects.
A hidden test names the aspects that it marks, and has its own seeds.
"""

import functools
import math
import random
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from typing import Any, TypeVar

import torch
from torch import Tensor

from course_utils.checks.failure import Diagnosis
from course_utils.checks.probe import Probe

T = TypeVar("T")
Case = Callable[[Probe, str], object]  # It takes a probe and a hint, and raises a Diagnosis on failure.
CaseGenerator = Callable[["Draw"], Case | None]  # It returns None if the values drawn make no valid case.
Aspects = Collection[str] | None  # None stands for the public check's mix.

GENERATORS: dict[str, tuple[CaseGenerator, int]] = {}  # By exercise, with the number of public cases.
MAX_SHRINKS = 200
NEW_CASES = 9
ATOL = {torch.float32: 1e-4, torch.float64: 1e-12}  # The usual allowance for rounding in a generated case.
# The aspects of each call of `generated` in the running test. The test process reads and clears the list.
aspects_tested: list[tuple[str, ...]] = []


class Draw:
    """A generator's only source of randomness. It records its choices, so that a case can be shrunk.

    `source` is a seed, or choices to replay. Shrinking lowers the choices, so list simple options first.
    """

    def __init__(self, source: int | Sequence[int], aspects: Aspects = None) -> None:
        self._random = random.Random(source) if isinstance(source, int) else None
        self._replay = iter(() if isinstance(source, int) else source)
        self.aspects = aspects
        self.choices: list[int] = []

    def integer(self, low: int, high: int) -> int:
        """Draw an integer from `low` to `high`, both included."""
        size = high - low + 1
        choice = int(self._random.random() * size) if self._random else min(next(self._replay, 0), size - 1)
        self.choices.append(choice)
        return low + choice

    def one_of(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def maybe(self, aspect: str | None = None) -> bool:
        """Return True half of the time. For an aspect in a hidden test, return whether the test names it."""
        if aspect and self.aspects is not None:
            return aspect in self.aspects
        return self.one_of([False, True])

    def usually(self, aspect: str) -> bool:
        """Work like `maybe`, but return True in three public cases out of four."""
        return self.maybe(aspect) or self.maybe(aspect)

    def rarely(self, aspect: str) -> bool:
        """Work like `maybe`, but return True in one public case out of four."""
        return self.maybe(aspect) and self.maybe(aspect)

    def several(self, make: Callable[[], T], least: int, most: int) -> list[T]:
        return [make() for _ in range(self.integer(least, most))]

    def sample(self, items: Collection[T], size: int) -> list[T]:
        """Draw `size` items without replacement."""
        left = list(items)
        return [left.pop(self.integer(0, len(left) - 1)) for _ in range(size)]

    def shuffled(self, items: Collection[T]) -> list[T]:
        return self.sample(items, len(items))

    def substring(self, text: str) -> str:
        start = self.integer(0, len(text) - 1)
        return text[start : start + self.integer(1, 4)]

    def batch(self) -> tuple[int, ...]:
        """Draw the shape of up to three leading batch dimensions."""
        return tuple(self.several(lambda: self.integer(1, 3), 1, 3)) if self.maybe("batches") else ()

    def dtype(self) -> torch.dtype:
        return torch.float64 if self.maybe("float64") else torch.float32

    def probabilities(self, size: int) -> list[float]:
        weights = [self.integer(1, 9) for _ in range(size)]
        return [weight / sum(weights) for weight in weights]

    def tensor(self, shape: tuple[int, ...], dtype: torch.dtype) -> Tensor:
        """Draw a tensor of small whole numbers, of both signs."""
        entries = [self.one_of([1, 2, -1, 3, 0, -2]) for _ in range(math.prod(shape))]
        return torch.tensor(entries, dtype=dtype).reshape(shape)


def stack_rows(batch: tuple[int, ...], row: Callable[[], Sequence[Any]], dtype: torch.dtype) -> list[Tensor]:
    """Call `row` for each place in a batch, and make a tensor of each of its parts. Only floats get `dtype`.

    >>> stack_rows((2,), lambda: (0.5, 1), torch.float32)
    [tensor([0.5000, 0.5000]), tensor([1, 1])]
    """
    parts = []
    for rows in zip(*(row() for _ in range(math.prod(batch))), strict=True):
        part = torch.tensor(rows, dtype=dtype if torch.tensor(rows).is_floating_point() else None)
        parts.append(part.reshape((*batch, *part.shape[1:])))
    return parts


def cases(exercise: str, count: int = 60) -> Callable[[CaseGenerator], CaseGenerator]:
    """Register an exercise's generator. The public check draws `count` cases from it."""

    def register(generator: CaseGenerator) -> CaseGenerator:
        GENERATORS[exercise] = generator, count
        return generator

    return register


@functools.cache
def drawn_cases(
    generator: CaseGenerator, number: int, seed: int = 0, aspects: Aspects = None
) -> list[tuple[Draw, Case]]:
    """Return a generator's first `number` cases for a seed, each with its draw."""
    return list(islice(_all_cases(generator, seed, aspects), number))


def _all_cases(generator: CaseGenerator, seed: int, aspects: Aspects) -> Iterator[tuple[Draw, Case]]:
    draws = (Draw(seed * 1_000_000 + i, aspects) for i in count())
    return ((draw, case) for draw in draws if (case := generator(draw)))


def generated(probe: Probe, hint: str, *aspects: str, seed: int, count: int = 10) -> None:
    """Run, in a hidden test, generated cases that have just these aspects. Seed 0 is the public one."""
    generator, _ = GENERATORS[probe.exercise]
    aspects_tested.append(aspects)
    for draw, case in drawn_cases(generator, count, seed, aspects):
        if failure := run_case(case, probe, hint):
            raise failure if failure.__cause__ else shrink(probe, draw, hint) or failure


def expect_new_cases_to_pass(probe: Probe, aspects: Iterable[Sequence[str]]) -> None:
    """Draw new cases from a secret seed, for each set of aspects, and assert that a third of them pass.

    An answer that has only memorized the hidden cases fails this.
    """
    if probe.exercise in GENERATORS:
        generator, _ = GENERATORS[probe.exercise]
        for wanted in sorted({(), *map(tuple, aspects)}):
            drawn = islice(_all_cases(generator, secrets.randbits(64), wanted), NEW_CASES)
            passed = (case for _, case in drawn if _passes(case, replace(probe, quiet=True)))
            if len(list(islice(passed, NEW_CASES // 3))) < NEW_CASES // 3:
                raise AssertionError(f"It fails most new cases with the aspects {wanted}.")


def _passes(case: Case, probe: Probe) -> bool:
    with suppress(Exception):
        case(probe, "")
        return True
    return False


def run_case(case: Case, probe: Probe, hint: str = "") -> Diagnosis | None:
    """Run a case, and return its failure if it fails."""
    try:
        case(probe, hint)
    except Diagnosis as failure:
        return failure
    return None


def shrink(probe: Probe, draw: Draw, hint: str = "") -> Diagnosis | None:
    """Search for the simplest case that fails with the same symptom as `draw`'s, and return its failure."""
    (generator, _), quiet = GENERATORS[probe.exercise], replace(probe, quiet=True)

    def symptom(replay: Draw) -> str | None:
        failure = (case := generator(replay)) and run_case(case, quiet)
        return failure.cause if failure else None

    best = draw.choices
    wanted = symptom(Draw(best, draw.aspects))
    candidates = _simpler_choices(best, 0)
    for _ in range(MAX_SHRINKS):
        if wanted is None or not (candidate := next(candidates, None)):
            break
        position, replay = candidate[0], Draw(candidate[1], draw.aspects)
        if symptom(replay) == wanted and (len(replay.choices), replay.choices) < (len(best), best):
            best, candidates = replay.choices, _simpler_choices(replay.choices, position)
    case = generator(Draw(best, draw.aspects))
    return run_case(case, probe, hint) if case else None


def _simpler_choices(choices: list[int], start: int) -> Iterator[tuple[int, list[int]]]:
    """Yield each position from `start` on, with copies of the choices that are lower at that position."""
    for i in [*range(start, len(choices)), *range(start)]:
        before, choice, after = choices[:i], choices[i], choices[i + 1 :]
        for lower in sorted({0, choice // 2, choice - 1} - {-1, choice}):
            yield i, [*before, lower, *after]
        if choice:  # The choice may be a list's length, so also drop the choices that made one item.
            yield from ((i, [*before, choice - 1, *after[skipped:]]) for skipped in (1, 2))
