"""Assignment 05: `beam_search`."""

import heapq
from collections.abc import Callable

from torch import Tensor

from autograder.answers import valid, wrong

Step = Callable[[list[int]], Tensor]
Beam = tuple[float, list[int]]

is_wrong, is_valid = wrong("beam_search"), valid("beam_search")


def search(
    step: Step,
    prompt: list[int],
    n: int,
    width: int,
    eos_id: int | None,
    gains: Callable[[Tensor], Tensor] = lambda logits: logits.log_softmax(-1),
    prune: Callable[[list[Beam], int], list[Beam]] = lambda pool, width: heapq.nlargest(width, pool),
    copies: int = 1,
) -> list[Beam]:
    """The last beams, without the prompt, of a search whose parts can be swapped for wrong ones."""
    beams: list[Beam] = [(0.0, [])] * copies
    for _ in range(n):
        pool = [beam for beam in beams if beam[1][-1:] == [eos_id]]
        for score, new in beams:
            if new[-1:] != [eos_id]:
                pool += [
                    (score + gain, [*new, i]) for i, gain in enumerate(gains(step(prompt + new)).tolist())
                ]
        beams = prune(pool, width)
    return beams


@is_valid
def right(step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None) -> list[int]:
    return prompt + search(step, prompt, n, width, eos_id)[0][1]


@is_valid
def in_float64(step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None) -> list[int]:
    return (
        prompt
        + search(step, prompt, n, width, eos_id, gains=lambda logits: logits.double().softmax(-1).log())[0][1]
    )


@is_valid
def by_top_k_and_early_stop(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    beams = [(0.0, prompt, False)]
    for _ in range(n):
        pool = [beam for beam in beams if beam[2]]
        for score, ids, _done in (beam for beam in beams if not beam[2]):
            logs = step(ids).log_softmax(-1)
            for token in logs.argsort(descending=True)[:width].tolist():
                pool.append((score + float(logs[token]), [*ids, token], token == eos_id))
        beams = sorted(pool, reverse=True)[:width]
        if beams[0][2]:
            break
    return beams[0][1]


@is_wrong
def greedy(step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None) -> list[int]:
    return right(step, prompt, n, 1, eos_id)


@is_wrong
def one_wider(step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None) -> list[int]:
    return right(step, prompt, n, width + 1, eos_id)


@is_wrong
def one_narrower(step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None) -> list[int]:
    return right(step, prompt, n, max(width - 1, 1), eos_id)


@is_wrong
def two_beams_at_most(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, n, min(width, 2), eos_id)


@is_wrong
def never_prunes(step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None) -> list[int]:
    return right(step, prompt, n, 300, eos_id)


@is_wrong
def sums_logits(step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None) -> list[int]:
    return prompt + search(step, prompt, n, width, eos_id, gains=lambda logits: logits)[0][1]


@is_wrong
def sums_probabilities(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return prompt + search(step, prompt, n, width, eos_id, gains=lambda logits: logits.softmax(-1))[0][1]


@is_wrong
def starts_with_copies(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return prompt + search(step, prompt, n, width, eos_id, copies=width)[0][1]


@is_wrong
def keeps_the_worst(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return (
        prompt
        + search(step, prompt, n, width, eos_id, prune=lambda pool, width: heapq.nsmallest(width, pool))[0][1]
    )


@is_wrong
def one_child_for_each_beam(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    def prune(pool: list[Beam], width: int) -> list[Beam]:
        best = {tuple(new[:1]): (score, new) for score, new in sorted(pool)}
        return heapq.nlargest(width, best.values())

    return prompt + search(step, prompt, n, width, eos_id, prune=prune)[0][1]


@is_wrong
def divides_by_length(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return (
        prompt
        + search(
            step,
            prompt,
            n,
            width,
            eos_id,
            prune=lambda pool, width: heapq.nlargest(width, pool, key=lambda b: b[0] / len(b[1])),
        )[0][1]
    )


@is_wrong
def divides_by_length_at_the_end(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return prompt + max(search(step, prompt, n, width, eos_id), key=lambda b: b[0] / max(len(b[1]), 1))[1]


@is_wrong
def prefers_a_finished_beam(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return (
        prompt + max(search(step, prompt, n, width, eos_id), key=lambda b: (b[1][-1:] == [eos_id], b[0]))[1]
    )


@is_wrong
def finished_beams_never_pruned(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    def prune(pool: list[Beam], width: int) -> list[Beam]:
        done = [beam for beam in pool if beam[1][-1] == eos_id]
        return sorted(done + heapq.nlargest(width, (b for b in pool if b not in done)), reverse=True)

    return prompt + search(step, prompt, n, width, eos_id, prune=prune)[0][1]


@is_wrong
def ignores_eos(step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None) -> list[int]:
    return right(step, prompt, n, width)


@is_wrong
def truthy_eos(step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None) -> list[int]:
    return right(step, prompt, n, width, eos_id or None)


@is_wrong
def stops_at_eos_in_the_prompt(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, 0 if prompt[-1] == eos_id else n, width, eos_id)


@is_wrong
def omits_the_prompt(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return search(step, prompt, n, width, eos_id)[0][1]


@is_wrong
def feeds_the_last_id(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return right(lambda ids: step(ids[-1:]), prompt, n, width, eos_id)


@is_wrong
def counts_the_prompt(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, n - len(prompt), width, eos_id)


@is_wrong
def fails_for_a_wide_beam(
    step: Step, prompt: list[int], n: int, width: int, eos_id: int | None = None
) -> list[int]:
    step(prompt).topk(width)
    return right(step, prompt, n, width, eos_id)
