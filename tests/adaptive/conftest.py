"""A small domain with awkward words in it, and tiny models adapted to it."""

from functools import cache

import pytest

from course_utils.adaptive import adapt_model
from course_utils.data import hpo_documents

# Words that tempt a tokenizer to go wrong: accents, bytes of one character, marks, white space, formulas.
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
    """Adapts a tiny model and saves it. Gives the old folder, the new one and the result."""

    @cache
    def run(family, **settings):
        old, new = tiny_model(family, **settings), tmp_path_factory.mktemp("adapted") / "model"
        result = adapt_model(domain, base, old, score="frequency", held_out=[])
        result.save(new)
        return old, new, result

    return run
