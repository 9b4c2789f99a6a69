"""Count how often the check or a hidden test rejects a correct sampler, over many seeds.

python benchmarks/false_alarms.py [SEEDS]
"""

import sys
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Generator, Tensor

from autograder.answers.decoding import sample as answers
from autograder.authoring.audit import open_exercise_tests

Sampler = Callable[..., Tensor]


def reseeded(sampler: Sampler, seed: int) -> Sampler:
    """Mix a seed into the tests' fixed seeds. The sampler still meets the contract."""

    def sample(logits: Tensor, temperature: float = 1.0, generator: Generator | None = None) -> Tensor:
        mixed = int(torch.randint(2**31, (), generator=generator)) + seed * 1_000_003
        return sampler(logits, temperature, Generator().manual_seed(mixed))

    return sample


def main(seeds: int) -> int:
    """Try three correct samplers in turn, and return the number of seeds that fail."""
    master = Path(__file__).parents[1] / "source/05_decoding/05_decoding.ipynb"
    with open_exercise_tests(master) as found:
        [tests] = [tests for tests in found if tests.exercise.name == "sample"]
    samplers = [tests.define(tests.exercise.answer.source), answers.by_inverse_cdf, answers.by_gumbel_max]
    failed = 0
    for seed in range(seeds):
        answer = reseeded(samplers[seed % len(samplers)], seed)
        if failure := tests.public_failure(answer) or next(tests.hidden_failures(answer), None):
            failed += 1
            print(f"seed {seed}: {failure}")
    print(f"{seeds - failed} of {seeds} seeds pass")
    return failed


if __name__ == "__main__":
    sys.exit(bool(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)))
