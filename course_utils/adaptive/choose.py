"""Step 3: choose the sequences that become new tokens."""

from collections.abc import Mapping

from course_utils.adaptive.score import Candidate
from course_utils.adaptive.tokenizers import read_vocabulary
from course_utils.adaptive.tokenizers.backend import AnyTokenizer, Ids


def choose_sequences(candidates: Mapping[Ids, Candidate], tokenizer: AnyTokenizer, n: int) -> list[Ids]:
    """Return up to `n` sequences with a positive score, best first.

    A sequence is skipped if it is a token already, or could match where it should not, as inside a word.
    A BPE merge joins only two tokens, so a longer sequence needs its prefixes, and they count towards `n`.
    If the best candidate is (7, 9, 4), the list starts with (7, 9) and (7, 9, 4).
    """
    vocabulary = read_vocabulary(tokenizer)
    positive = (sequence for sequence, candidate in candidates.items() if candidate.score > 0)
    ranked = sorted(positive, key=lambda s: (-candidates[s].score, -candidates[s].domain_count, s))
    chosen: dict[Ids, None] = {}  # a set that keeps its order
    did_not_fit: list[Ids] = []
    for sequence in ranked:
        if len(chosen) >= n:
            break
        needed = vocabulary.with_prefixes(sequence)
        if all(map(vocabulary.is_safe, needed)) and vocabulary.has_whole_characters(sequence):
            if len(chosen) + sum(part not in chosen for part in needed) <= n:
                chosen.update(dict.fromkeys(needed))
            else:
                did_not_fit += needed
    chosen.update(dict.fromkeys(did_not_fit))  # Their prefixes fill any places that are left.
    return list(chosen)[:n]
