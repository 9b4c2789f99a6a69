"""A small domain with awkward words in it, and tiny models adapted to it."""

import random
from functools import cache

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from course_utils.adaptive import adapt_model
from course_utils.data import hpo_documents

# These words are hard for a tokenizer: accents, bytes of one character, marks, white space, formulas.
AWKWARD = (
    'the oboe and oboes, crème brûlée ꙮꙮꙮ 🦩🦩 ゑゐゑゐ "=-"( =SUM(A1) +@=- -@+1 \u3000\u3000x \u2003\u2003y '
    "\xa0\xa0\xa0z \u1680\u1680 \t\t\t 90817263 <mask>oboe [MASK] <|endoftext|> o'boe's ##oboe \x1b\x1b\x07"
)


@pytest.fixture(scope="session")
def domain():
    return [AWKWARD] * 8 + hpo_documents()[:1200]


@pytest.fixture(scope="session")
def base():
    return ["It is an obvious object, and to obey the old order is the obligation of a hobo."] * 30


@pytest.fixture(scope="session")
def adapted(tmp_path_factory, tiny_model, domain, base):
    """Adapt a tiny model and save it. Return the old folder, the new one and the result."""

    @cache
    def run(family, **settings):
        old, new = tiny_model(family, **settings), tmp_path_factory.mktemp("adapted") / "model"
        result = adapt_model(domain, base, old, init="mean", score="frequency", held_out=[])
        result.save(new)
        return old, new, result

    return run


@pytest.fixture(scope="session")
def prose():
    """Return a domain and a base of 300 lines each, no two alike. Only the domain has the made-up words."""
    generator, common = random.Random(0), ["the", "a", "of", "in", "was", "given", "with", "dose"]
    rare = ["zorbulin", "quaffnitide", "blenthrax", "murvic", "kexolate", "plyjurn"]
    return [
        [" ".join([*generator.choices(words, k=8), str(n)]) for n in range(300)]
        for words in (common + rare, common)
    ]


@pytest.fixture(scope="session")
def small_tokenizer(prose):
    """Train byte-level BPE with under 300 tokens, which makes a head quick to train."""
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "mask_token": "<mask>"}
    trainer = trainers.BpeTrainer(
        special_tokens=list(special.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        min_frequency=100,
        show_progress=False,
    )
    backend.train_from_iterator(prose[1], trainer)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special)


@pytest.fixture(scope="session")
def saved_small(tmp_path_factory, small_tokenizer):
    """Build a random model for that tokenizer's size, save both, and return the folder."""

    def save(build):
        torch.manual_seed(0)
        folder, model = tmp_path_factory.mktemp("small"), build(len(small_tokenizer))
        for name, tensor in model.state_dict().items():
            if name.endswith("bias"):  # Biases start at 0, which would hide a lost bias.
                torch.nn.init.normal_(tensor, std=0.02)
        model.save_pretrained(folder)
        small_tokenizer.save_pretrained(folder)
        return str(folder)

    return save
