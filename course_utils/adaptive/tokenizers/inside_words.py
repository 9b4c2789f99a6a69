"""Find new tokens anywhere in a word, by continuing the training of BPE from the tokenizer's old tokens."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from course_utils.adaptive.count import tokenize_words
from course_utils.adaptive.tokenizers import read_vocabulary
from course_utils.adaptive.tokenizers.backend import AnyTokenizer, Ids

MAX_PIECES = 10
FIRST_CODE_POINT = 0x10000  # The BPE trainer sees each old id as one character. None from here on is a space.
# This matches Thai, Lao, Tibetan, Burmese, Khmer, kana and Han, or a run of letters too long for a word.
UNSPACED = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]+|[^\W\d_]{40,}")


def lacks_spaces(text: str) -> bool:
    """Tell whether over a third of the letters are written without spaces between words.

    >>> lacks_spaces("オーボエ (oboe) は木管楽器です。"), lacks_spaces("In Japan an oboe is a オーボエ.")
    (True, False)
    """
    return 3 * sum(map(len, UNSPACED.findall(text))) > sum(map(str.isalpha, text))


def learn_merges(texts: Iterable[str], tokenizer: AnyTokenizer, n: int, min_count: int) -> list[Ids]:
    """Merge the most frequent pair of tokens again and again. Return the pieces of up to `n` new tokens."""
    vocabulary = read_vocabulary(tokenizer, inside_words=True)

    @cache
    def as_character(i: int) -> str:
        return chr(FIRST_CODE_POINT + i) if vocabulary.can_merge_inside_words(i) else " "

    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.BpeTrainer(
        vocab_size=vocabulary.next_id + 2 * n,  # We ask for extra merges, since some will not be safe.
        min_frequency=min_count,
        max_token_length=MAX_PIECES,
        show_progress=False,
    )
    words = ("".join(map(as_character, word)) for word in tokenize_words(texts, tokenizer))
    bpe.train_from_iterator(words, trainer)

    chosen: list[Ids] = []
    for token, _ in sorted(bpe.get_vocab().items(), key=lambda entry: entry[1]):
        sequence = tuple(ord(character) - FIRST_CODE_POINT for character in token)
        if len(chosen) < n and vocabulary.is_safe(sequence) and vocabulary.is_reachable(sequence):
            vocabulary.add(sequence)
            chosen.append(sequence)
    return chosen


def count_anywhere(texts: Iterable[str], tokenizer: AnyTokenizer, sequences: Sequence[Ids]) -> Counter[Ids]:
    """Count these sequences and their prefixes, at any position in a word."""
    wanted = {sequence[:end] for sequence in sequences for end in range(1, len(sequence) + 1)}
    counts: Counter[Ids] = Counter()
    for word, times in Counter(tokenize_words(texts, tokenizer)).items():
        for start in range(len(word)):
            end = start + 1
            while end <= len(word) and word[start:end] in wanted:
                counts[word[start:end]] += times
                end += 1
    return counts
