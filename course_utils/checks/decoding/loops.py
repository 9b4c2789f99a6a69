"""`generate` and `beam_search`, on toy models whose every step is known."""

import torch
from torch import Tensor

from course_utils.checks.probe import Probe
from course_utils.checks.runner import checks

STEP = "`step` takes the list of all ids so far, the prompt included."


def require_list(ids: list[int]) -> None:
    if not isinstance(ids, list):
        raise TypeError(f"step takes a list of ids, not a {type(ids).__name__}")
    if len(ids) > 200:
        raise RuntimeError("the loop does not stop")


def next_is_last_plus_one(ids: list[int]) -> Tensor:
    """Ten tokens: 0 follows 9."""
    require_list(ids)
    return torch.eye(10)[(ids[-1] + 1) % 10]


def next_is_sum_mod_ten(ids: list[int]) -> Tensor:
    require_list(ids)
    return torch.eye(10)[sum(ids) % 10]


def argmax(logits: Tensor) -> int:
    return int(logits.argmax())


class Deals:
    """A `choose` that ignores the logits and hands out given ids, one a call."""

    def __init__(self, *ids: int) -> None:
        self.ids, self.left = ids, iter(ids)

    def __call__(self, logits: Tensor) -> int:
        return next(self.left)

    def __repr__(self) -> str:
        return f"<a choose that returns {', then '.join(map(str, self.ids))}>"


class Table:
    """A `step` with set probabilities after each sequence of ids; after any other, all are equal."""

    def __init__(self, probs: dict[tuple[int, ...], list[float]], shift: float = 0.0) -> None:
        self.probs, self.shift = probs, shift

    def __call__(self, ids: list[int]) -> Tensor:
        require_list(ids)
        size = len(next(iter(self.probs.values())))
        return torch.tensor(self.probs.get(tuple(ids), [1 / size] * size)).log() + self.shift * ids[-1]

    def __repr__(self) -> str:
        rows = "".join(f"\n  after {list(ids)}: {probs}" for ids, probs in self.probs.items())
        shift = f"\n  and {self.shift:g} times the last id added to all logits" if self.shift else ""
        return f"<a step with probabilities{rows}{shift}>"


def scrambled_model(ids: list[int]) -> Tensor:
    """Four logits that depend on every id so far, in no pattern."""
    require_list(ids)
    state = sum((place + 2) ** 3 * (token + 1) for place, token in enumerate(ids))
    return torch.tensor([(state * state * prime + state) % 101 / 37 for prime in (7, 19, 43, 71)])


@checks("generate")
def appends_to_the_prompt(probe: Probe) -> None:
    probe(next_is_last_plus_one, [4, 5], 3, argmax).gives(
        [4, 5, 6, 7, 8],
        "Repeat `max_new_tokens` times: call `step`, let `choose` pick an id, append it.",
        {
            "The result starts with the prompt.": [6, 7, 8],
            "`max_new_tokens` counts the new ids only, not the prompt.": [4, 5, 6],
            "Each step must see the ids that you have added so far.": [4, 5, 6, 6, 6],
        },
    )
    probe(next_is_last_plus_one, [4], 0, argmax).gives([4], "With no new tokens, the result is the prompt.")
    probe(next_is_last_plus_one, [0], 89, argmax).gives(
        list(range(10)) * 9, "Only EOS or the limit stops it."
    )


@checks("generate")
def feeds_all_ids(probe: Probe) -> None:
    probe(next_is_sum_mod_ten, [1, 2], 3, argmax).gives([1, 2, 3, 6, 2], STEP)
    probe(next_is_sum_mod_ten, [3] + [0] * 70, 2, argmax).gives([3] + [0] * 70 + [3, 6], STEP)


@checks("generate")
def asks_choose(probe: Probe) -> None:
    hint = "`choose` picks each id, and may be random: call it once for each new token."
    probe(next_is_last_plus_one, [1], 3, Deals(7, 7, 0, 5, 5, 5), eos_id=9).gives([1, 7, 7, 0], hint)

    def three_times_the_top_logit(logits: Tensor) -> int:
        return int(3 * logits.max())

    hint = "Give `choose` the logits just as `step` gave them."
    probe(next_is_last_plus_one, [1], 1, three_times_the_top_logit).gives([1, 3], hint)


@checks("generate")
def stops_at_eos(probe: Probe) -> None:
    hint = "Stop right after the first new EOS, and keep it in the result."
    probe(next_is_last_plus_one, [4], 5, argmax, eos_id=6).gives([4, 5, 6], hint)
    probe(next_is_last_plus_one, [4], 5, argmax, eos_id=5).gives([4, 5], hint)
    probe(next_is_last_plus_one, [4], 2, argmax, eos_id=9).gives([4, 5, 6], "At the limit, add no EOS.")
    probe(next_is_last_plus_one, [8], 5, argmax, eos_id=0).gives(
        [8, 9, 0], "0 is an id like any other, but `if eos_id:` takes it for None."
    )
    probe(next_is_last_plus_one, [1], 2, Deals(int("50256"), 1), eos_id=50256).gives(
        [1, 50256], "Compare ids with `==`. `is` works for small numbers only."
    )


@checks("generate")
def eos_in_the_prompt(probe: Probe) -> None:
    hint = "Only a new EOS stops the loop. GPT-2's prompts often start with that very token."
    probe(next_is_last_plus_one, [3], 2, argmax, eos_id=3).gives([3, 4, 5], hint)
    probe(next_is_last_plus_one, [3, 1], 5, argmax, eos_id=3).gives([3, 1, 2, 3], hint)


# Prompt, max_new_tokens, width, eos_id, and the new ids, for `scrambled_model`. None rests on a near tie.
SEARCHES = [
    ([0], 3, 2, 0, [0]),
    ([0], 3, 2, 3, [0, 2, 1]),
    ([0], 3, 3, 0, [0]),
    ([0], 3, 3, 3, [0, 2, 1]),
    ([1], 4, 3, 3, [0, 2, 3]),
    ([2], 4, 3, 3, [1, 3]),
]
DETOUR = {(1,): [0.6, 0.4], (1, 0): [0.55, 0.45], (1, 1): [0.1, 0.9]}


@checks("beam_search")
def beats_greedy(probe: Probe) -> None:
    hint = "Keep the `width` best sequences after every round, and return the best of them after the last."
    sharper = {"That is the greedy path. 0.4 × 0.9 beats 0.6 × 0.55: keep both beams alive.": [1, 0, 0]}
    probe(Table(DETOUR), [1], 2, 2).gives([1, 1, 1], hint, sharper)
    probe(Table(DETOUR), [1], 2, 1).gives([1, 0, 0], "With width 1, only the greedy path survives.")
    probe(Table(DETOUR), [1], 0, 2).gives([1], "With no new tokens, the result is the prompt.")
    probe(Table(DETOUR), [1], 2, 9).gives([1, 1, 1], "The width may exceed the size of the vocabulary.")


@checks("beam_search")
def adds_log_probabilities(probe: Probe) -> None:
    hint = "A beam's score is the sum of its log-probabilities. Raw logits of different steps don't compare."
    probe(Table(DETOUR, shift=-300), [1], 2, 2).gives([1, 1, 1], hint)
    table = Table({(1,): [0.7, 0.3], (1, 0): [0.52, 0.48], (1, 1): [0.01, 0.99]})
    probe(table, [1], 2, 2).gives([1, 0, 0], "Probabilities multiply over all steps, so their logs add up.")


@checks("beam_search")
def finished_beams(probe: Probe) -> None:
    hint = "A beam that ends in EOS grows no more, and competes by its plain sum: no bonus, no averaging."
    probe(Table(DETOUR), [1], 2, 2, eos_id=0).gives([1, 0], f"{hint} EOS may be id 0.")
    probe(Table({(0,): [0.6, 0.4], (0, 0): [0.55, 0.45]}), [0], 2, 2, eos_id=1).gives([0, 1], hint)
    probe(Table({(0,): [0.6, 0.4], (0, 0): [0.9, 0.1]}), [0], 2, 2, eos_id=1).gives([0, 0, 0], hint)
    probe(Table(DETOUR), [1], 1, 2, eos_id=1).gives([1, 0], "An EOS in the prompt finishes nothing.")


@checks("beam_search")
def longer_searches(probe: Probe) -> None:
    hint = (
        "Pool all extensions of all unfinished beams with the finished beams, and keep exactly the `width` "
        "best of that pool. Start from a single beam, and don't divide scores by length."
    )
    for prompt, steps, width, eos_id, new in SEARCHES:
        probe(scrambled_model, prompt, steps, width, eos_id=eos_id).gives(prompt + new, hint)
