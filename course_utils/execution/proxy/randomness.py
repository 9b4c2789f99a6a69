"""Pass the state of the global random generators of torch, numpy and Python from the test to the answer.

A seed that the test sets holds in the answer. Nothing travels back but the fact that the answer drew numbers,
since an answer that could set the test's generator could choose the test's inputs.
"""

import ctypes
import random
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy
import numpy.random
import torch

State = list[Any]
MT19937_BYTES = 625 * 4


@dataclass(frozen=True)
class GlobalGenerator:
    """The functions that read and set one library's global random generator."""

    snapshot: Callable[[], object]  # It is faster than `read`, and changes whenever that does.
    read: Callable[[], State]
    write: Callable[[State], object]
    seed: Callable[[int], object]
    draw_seed: Callable[[], int]


def _snapshot_torch() -> bytes:
    return torch.get_rng_state().numpy().tobytes()


def _snapshot_numpy() -> bytes:
    """Read the generator's state straight from memory. `get_state` takes a hundred times as long."""
    bits = numpy.random.get_bit_generator()  # type: ignore[attr-defined]
    return ctypes.string_at(bits.ctypes.state_address, MT19937_BYTES)


def _read_numpy() -> State:
    state: Any = numpy.random.get_state()
    return [state[1].tobytes(), *state[2:]]


def _write_numpy(state: State) -> None:
    words, position, has_spare, spare = state
    numpy.random.set_state(("MT19937", numpy.frombuffer(words, numpy.uint32), position, has_spare, spare))


def _snapshot_python() -> bytes:
    """Read the generator's state straight from memory, after the header that every object has."""
    generator = random.random.__self__  # type: ignore[attr-defined]
    return ctypes.string_at(id(generator) + object.__basicsize__, MT19937_BYTES)


def _read_python() -> State:
    version, words, spare = random.getstate()
    return [version, array("I", words).tobytes(), spare]


GENERATORS = (
    GlobalGenerator(
        _snapshot_torch,
        lambda: [_snapshot_torch()],
        lambda state: torch.set_rng_state(torch.frombuffer(bytearray(state[0]), dtype=torch.uint8)),
        torch.default_generator.manual_seed,
        lambda: int(torch.randint(2**32, ())),
    ),
    GlobalGenerator(
        _snapshot_numpy,
        _read_numpy,
        _write_numpy,
        numpy.random.seed,
        lambda: int(numpy.random.randint(2**31)),
    ),
    GlobalGenerator(
        _snapshot_python,
        _read_python,
        lambda state: random.setstate((state[0], tuple(array("I", state[1])), state[2])),
        random.seed,
        lambda: random.getrandbits(32),
    ),
)


class RandomStates:
    """The generators' states, as they were when the two ends last compared them."""

    def __init__(self) -> None:
        self._known: list[object] = [None] * len(GENERATORS)

    def which_changed(self) -> list[bool]:
        """Tell for each generator whether it has been seeded or drawn from since the last comparison."""
        before, self._known = self._known, [generator.snapshot() for generator in GENERATORS]
        return [old != new for old, new in zip(before, self._known, strict=True)]

    def changes(self) -> list[State | None]:
        """Return each generator's state if it has changed, and otherwise None."""
        found = zip(GENERATORS, self.which_changed(), strict=True)
        return [generator.read() if has_changed else None for generator, has_changed in found]

    def adopt(self, states: list[State | None]) -> None:
        """Take over the test's `changes`, at the answer's end."""
        for index, state in enumerate(states):
            if state is not None:
                GENERATORS[index].write(state)
                self._known[index] = GENERATORS[index].snapshot()

    def reseed(self, used: list[bool]) -> None:
        """Reseed the generators that the answer used, so that the test does not draw the same numbers."""
        for index, generator in enumerate(GENERATORS):
            if used[index]:
                generator.seed(generator.draw_seed())
                self._known[index] = generator.snapshot()
