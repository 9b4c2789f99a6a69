"""Tokens that fire inside words too, found by going on with BPE's training where the tokenizer's ended."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from course_utils.adaptive.count import words_in
from course_utils.adaptive.tokenizers import Ids, read_vocabulary

MAX_PIECES = 10
FIRST_LETTER = 0x10000  # To the trainer an old id is one letter. From here on, none is white space.
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han; or any run of letters that is too long for a word.
UNSPACED = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]+|[^\W\d_]{40,}")


def lacks_spaces(text: str) -> bool:
    """Whether over a third of the letters are written without spaces between words.

    >>> lacks_spaces("オーボエ (oboe) は木管楽器です。"), lacks_spaces("In Japan an oboe is a オーボエ.")
    (True, False)
    """
    return 3 * sum(map(len, UNSPACED.findall(text))) > sum(map(str.isalpha, text))


def continue_merges(texts: Iterable[str], tokenizer: Any, n: int, min_count: int) -> list[Ids]:
    """Up to `n` sequences of old ids: again and again, the commonest pair of tokens so far becomes one."""
    vocabulary = read_vocabulary(tokenizer, inside_words=True)

    @cache
    def letter(i: int) -> str:
        return chr(FIRST_LETTER + i) if vocabulary.can_join(i) else " "

    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.BpeTrainer(
        vocab_size=vocabulary.next_id + 2 * n,  # more than we need, as some will not be safe
        min_frequency=min_count,
        max_token_length=MAX_PIECES,
        show_progress=False,
    )
    learner.train_from_iterator(("".join(map(letter, word)) for word in words_in(texts, tokenizer)), trainer)

    chosen: list[Ids] = []
    for token, _ in sorted(learner.get_vocab().items(), key=lambda entry: entry[1]):
        sequence = tuple(ord(character) - FIRST_LETTER for character in token)
        if len(chosen) < n and vocabulary.is_safe(sequence) and vocabulary.is_reachable(sequence):
            vocabulary.add(sequence)
            chosen.append(sequence)
    return chosen


def count_anywhere(texts: Iterable[str], tokenizer: Any, sequences: Sequence[Ids]) -> Counter[Ids]:
    """How often these sequences and their prefixes occur, at any place in a word."""
    wanted = {sequence[:end] for sequence in sequences for end in range(1, len(sequence) + 1)}
    counts: Counter[Ids] = Counter()
    for word, times in Counter(words_in(texts, tokenizer)).items():
        for start in range(len(word)):
            end = start + 1
            while end <= len(word) and word[start:end] in wanted:
                counts[word[start:end]] += times
                end += 1
    return counts
