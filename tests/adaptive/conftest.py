"""Real tokenizers, with models small enough to build on the spot."""

from functools import cache

import pytest
import torch
import transformers

from course_utils.adaptive import adapt_model
from course_utils.data import hpo_documents

NAMES = {
    "roberta": "FacebookAI/roberta-base",
    "gpt2": "openai-community/gpt2",
    "bert": "google-bert/bert-base-uncased",
}
ENCODER = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
TINY = {
    "roberta": ("RobertaForMaskedLM", ENCODER),
    "bert": ("BertForMaskedLM", ENCODER),
    "gpt2": ("GPT2LMHeadModel", {"n_embd": 8, "n_layer": 1, "n_head": 2}),
}
# Words that tempt a tokenizer to go wrong: accents, bytes of one character, marks, white space, formulas.
AWKWARD = (
    'the oboe and oboes, crème brûlée ꙮꙮꙮ 🦩🦩 ゑゐゑゐ "=-"( =SUM(A1) +@=- -@+1 \u3000\u3000x \u2003\u2003y '
    "\xa0\xa0\xa0z \u1680\u1680 \t\t\t 90817263 <mask>oboe [MASK] <|endoftext|> o'boe's ##oboe \x1b\x1b\x07"
)


@pytest.fixture(scope="session")
def tokenizer_of():
    return cache(
        lambda family, **options: transformers.AutoTokenizer.from_pretrained(NAMES[family], **options)
    )


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, tokenizer_of):
    """Saves a random model with a real tokenizer, and gives its folder."""

    @cache
    def save(family, architecture=None, added=(), spare_rows=0, **settings):
        folder = tmp_path_factory.mktemp(family)
        tokenizer = tokenizer_of.__wrapped__(family) if added else tokenizer_of(family)
        tokenizer.add_tokens(list(added))
        usual, sizes = TINY[family]
        model_class = getattr(transformers, architecture or usual)
        torch.manual_seed(0)
        model = model_class(
            model_class.config_class(vocab_size=len(tokenizer) + spare_rows, **sizes, **settings)
        )
        for name, parameter in model.named_parameters():
            if name.endswith("bias"):  # they start at 0, which would hide a lost bias
                torch.nn.init.normal_(parameter)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return save


@pytest.fixture(scope="session")
def domain():
    return [AWKWARD] * 8 + hpo_documents()[:1200]


@pytest.fixture(scope="session")
def base():
    return ["It is an obvious object, and to obey the old order is the obligation of a hobo."] * 30


@pytest.fixture(scope="session")
def adapted(tmp_path_factory, tiny_model, domain, base):
    """Adapts a tiny model and saves it. Gives the old folder, the new one and the result."""

    @cache
    def run(family, **settings):
        old, new = tiny_model(family, **settings), tmp_path_factory.mktemp("adapted") / "model"
        result = adapt_model(domain, base, old, score="frequency", held_out=[AWKWARD])
        result.save(new)
        return old, new, result

    return run
