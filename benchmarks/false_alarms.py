"""Does a correct sampler ever fail? Tries three in turn, under many seeds, on the check and the hidden tests.

python benchmarks/false_alarms.py [SEEDS]
"""

import sys
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Generator, Tensor

from autograder.answers.decoding import sample as answers
from autograder.authoring.audit import benches

Sampler = Callable[..., Tensor]


def reseeded(sampler: Sampler, seed: int) -> Sampler:
    """The tests' seeds are fixed, so mix ours into the stream. The result still meets the contract."""

    def sample(logits: Tensor, temperature: float = 1.0, generator: Generator | None = None) -> Tensor:
        mixed = int(torch.randint(2**31, (), generator=generator)) + seed * 1_000_003
        return sampler(logits, temperature, Generator().manual_seed(mixed))

    return sample


def main(seeds: int) -> int:
    master = Path(__file__).parents[1] / "source/05_decoding/05_decoding.ipynb"
    with benches(master) as found:
        [bench] = [bench for bench in found if bench.exercise.name == "sample"]
    samplers = [bench.define(bench.exercise.answer.source), answers.by_inverse_cdf, answers.by_gumbel_max]
    failed = 0
    for seed in range(seeds):
        answer = reseeded(samplers[seed % len(samplers)], seed)
        if failure := bench.public_failure(answer) or next(bench.hidden_failures(answer), None):
            failed += 1
            print(f"seed {seed}: {failure}")
    print(f"{seeds - failed} of {seeds} seeds pass")
    return failed


if __name__ == "__main__":
    sys.exit(bool(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)))
