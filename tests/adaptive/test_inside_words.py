"""Test merges inside words, for text without spaces."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from course_utils.adaptive import adapt_model
from course_utils.adaptive.tokenizers.inside_words import lacks_spaces
from course_utils.errors import CourseError

WORDS = [
    "オーボエ",
    "木管楽器",
    "演奏する",
    "音楽",
    "について",
    "は",
    "の",
    "を",
    "とても",
    "美しい",
    "先生",
    "=-",
    "、",
]
generator = random.Random(0)
JAPANESE = ["".join(generator.choices(WORDS, k=9)) + "。" for _ in range(300)]


@pytest.fixture(scope="module", params=["gpt2", "llama3", "bert", "t5"])
def saved(request, tiny_model, base, tmp_path_factory):
    """Adapt and save a model. BERT and T5 know no Japanese, so they get English without spaces."""
    is_bpe, out = request.param in ("gpt2", "llama3"), tmp_path_factory.mktemp("inside") / "out"
    words = WORDS if is_bpe else ["oboe", "hypoplasia", "xylorimba", "femur", "of", "the"]
    texts = JAPANESE if is_bpe else ["".join(generator.choices(words, k=9)) for _ in range(300)]
    result = adapt_model(texts[30:], base, tiny_model(request.param), init="mean", tokens=100, held_out=[])
    result.save(out)
    old, new = (AutoTokenizer.from_pretrained(folder) for folder in (tiny_model(request.param), out))
    return old, new, result, texts[:30], words, out


def test_it_saves_three_tenths_with_no_option(saved):
    old, new, result, held_out, _, out = saved
    before, after = (sum(len(tokenizer.tokenize(text)) for text in held_out) for tokenizer in (old, new))
    assert result.inside_words and after < 0.7 * before
    rows = [line.split("\t") for line in (out / "tokens.tsv").read_text(encoding="utf-8").splitlines()[1:]]
    assert len(rows) == len(result.tokens) and not any(row[1][0] in "=+-@\"'" for row in rows)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(data=st.data())
def test_any_text_decodes_as_it_did(saved, data):
    old, new, result, _, words, _ = saved
    text = "".join(
        data.draw(st.lists(st.sampled_from([*words, " ", "\n"]) | st.text(max_size=2), max_size=9))
    )
    assert new.decode(new.encode(text)) == old.decode(old.encode(text))
    if old.unk_token in (None, "<|endoftext|>"):
        pieces = dict(enumerate(result.tokens, result.first_id))
        assert [piece for i in new.encode(text) for piece in pieces.get(i, [i])] == old.encode(text)


def test_text_with_spaces_gets_them_only_when_asked(tiny_model, base):
    texts = ["xylorimba hoboes", "preoboes"] * 10
    usual, asked = (
        adapt_model(texts, base, tiny_model("gpt2"), init="mean", inside_words=on, held_out=[])
        for on in (None, True)
    )
    assert len(usual.tokenizer.tokenize("xylorimba")) > 1 == len(asked.tokenizer.tokenize("xylorimba"))
    with pytest.raises(CourseError, match="--inside-words"):
        adapt_model(JAPANESE, base, tiny_model("gpt2"), init="mean", inside_words=False, held_out=[])


def test_the_last_tenth_does_not_choose_the_merges_measured_on_it(tiny_model, base):
    result = adapt_model(["オーボエの音楽"] * 90 + ["ꙮꙮꙮ"] * 15, base, tiny_model("gpt2"), init="mean")
    assert len(result.tokenizer.tokenize("ꙮꙮꙮ")) < 3 and result.savings.after > 15 * 9


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("双簧管是一种木管乐器。", True),
        ("โอโบ เป็นเครื่องดนตรี", True),
        ("ACGT" * 20, True),
        ("오보에는 목관 악기이다.", False),
        ("Donaudampfschifffahrtsgesellschaft und Oboe", False),
        ("12 + 3", False),
    ],
)
def test_which_text_lacks_spaces(text, expected):
    assert lacks_spaces(text) == expected
