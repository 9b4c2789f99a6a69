"""Step 4, first half: which sequences become tokens."""

from collections.abc import Mapping
from typing import Any

from course_utils.adaptive.score import Candidate
from course_utils.adaptive.tokenizers import Ids, read_vocabulary


def choose_sequences(candidates: Mapping[Ids, Candidate], tokenizer: Any, n: int) -> list[Ids]:
    """The sequences that get the next `n` ids, or fewer if those with a positive score run out.

    The best score comes first, then the commoner sequence. Those that could not be safe tokens are passed
    over. Where BPE needs a sequence's prefixes as steps towards it, they come first and count towards `n`.
    """
    vocabulary = read_vocabulary(tokenizer)
    positive = (sequence for sequence, candidate in candidates.items() if candidate.score > 0)
    ranked = sorted(positive, key=lambda s: (-candidates[s].score, -candidates[s].domain_count, s))
    chosen: dict[Ids, None] = {}  # a set that keeps its order
    too_long: list[Ids] = []
    for sequence in ranked:
        if len(chosen) >= n:
            break
        steps = vocabulary.steps(sequence)
        if all(map(vocabulary.is_safe, steps)) and vocabulary.is_text(sequence):
            if len(chosen) + sum(step not in chosen for step in steps) <= n:
                chosen.update(dict.fromkeys(steps))
            else:
                too_long += steps
    chosen.update(dict.fromkeys(too_long))  # if nothing else fills the last ids, go part of the way
    return list(chosen)[:n]
