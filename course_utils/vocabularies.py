"""Three kinds of vocabulary built from one corpus, and what each costs on text that it has not seen."""

import json
import random
import re
from collections.abc import Mapping, Sequence

import pandas as pd
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

from course_utils.errors import CourseError

UNK = "<UNK>"

Vocabularies = Mapping[str, Sequence[Tokenizer]]


def _whole_units(texts: Sequence[str], splitter: pre_tokenizers.PreTokenizer, size: int) -> Tokenizer:
    tokenizer = Tokenizer(models.WordLevel(unk_token=UNK))
    tokenizer.pre_tokenizer = splitter
    trainer = trainers.WordLevelTrainer(vocab_size=size, special_tokens=[UNK], show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def train_characters(texts: Sequence[str]) -> Tokenizer:
    """UNK and every character of the texts."""
    return _whole_units(
        ["".join(set().union(*texts))], pre_tokenizers.Split(Regex(r"[\s\S]"), "isolated"), 2**21
    )


def train_words(texts: Sequence[str], size: int) -> Tokenizer:
    """UNK and the commonest words and runs of punctuation, up to `size` in all. Spaces are dropped."""
    return _whole_units(texts, pre_tokenizers.Whitespace(), size)


def train_subwords(texts: Sequence[str], size: int) -> Tokenizer:
    """Byte-level BPE with GPT-2's rule for splitting: 256 bytes, and merges up to `size` in all."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def shrink(tokenizer: Tokenizer, size: int) -> Tokenizer:
    """The tokenizer that training would have given for a smaller `size`, without training again."""
    spec = json.loads(tokenizer.to_str())
    model = spec["model"]
    if "merges" in model and size < 256:
        raise CourseError(f"A byte-level vocabulary holds all 256 bytes, so it cannot shrink to {size}.")
    model["vocab"] = {token: number for token, number in model["vocab"].items() if number < size}
    if "merges" in model:
        kept = model["vocab"].keys()
        model["merges"] = [pair for pair in model["merges"] if {*pair, "".join(pair)} <= kept]
    return Tokenizer.from_str(json.dumps(spec))


def with_typos(text: str, rate: float, seed: int = 0) -> str:
    """Swap two neighbouring letters in about `rate` of the words that have four letters or more."""
    rng = random.Random(seed)

    def slip(match: re.Match[str]) -> str:
        word = match[0]
        places = [i for i in range(len(word) - 1) if word[i] != word[i + 1]]
        if not places or rng.random() >= rate:
            return word
        i = rng.choice(places)
        return word[:i] + word[i + 1] + word[i] + word[i + 2 :]

    return re.sub(r"[^\W\d_]{4,}", slip, text)


def measure(vocabularies: Vocabularies, texts: Sequence[str]) -> pd.DataFrame:
    """One row a tokenizer: its kind, its size, and its tokens and unknown tokens per 100 words of `texts`.

    A word is whatever stands between spaces.
    """
    words = sum(len(text.split()) for text in texts)
    if not words:
        raise CourseError("The texts to measure hold no word.")
    rows = []
    for kind, tokenizers in vocabularies.items():
        for tokenizer in tokenizers:
            ids = [number for encoding in tokenizer.encode_batch(list(texts)) for number in encoding.ids]
            unk_id = tokenizer.token_to_id(UNK)
            unknown = 0 if unk_id is None else ids.count(unk_id)
            rows.append((kind, tokenizer.get_vocab_size(), 100 * len(ids) / words, 100 * unknown / words))
    return pd.DataFrame(rows, columns=["kind", "size", "tokens", "unknown"])
