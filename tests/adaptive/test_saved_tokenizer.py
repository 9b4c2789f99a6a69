"""Test what a saved and reloaded tokenizer guarantees, for any text."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from course_utils.adaptive import adapt_model

SEPARATORS = [
    *" \t\n\xa0\u3000\u2003\u1680'-,#éꙮ🦩ゑh▁\u0301\u200b",
    "  ",
    "'s",
    "s",
    "<mask>",
    "[MASK]",
    "<|endoftext|>",
    "[NEW]",
]
any_text = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@pytest.fixture(
    scope="module",
    params=["roberta", "gpt2", "bert", "xlmr", "llama3", "gpt2+added", "bert+added", "xlmr+added"],
)
def pair(request, adapted):
    family, _, added = request.param.partition("+")
    before, after, result = adapted(family, **({"added": ("[NEW]", "dysplas")} if added else {}))
    old, new = AutoTokenizer.from_pretrained(before), AutoTokenizer.from_pretrained(after)
    pieces = dict(enumerate(result.tokens, len(old)))
    words = [old.decode(list(sequence)) for sequence in pieces.values()]
    parts = st.sampled_from(words) | st.sampled_from(words).map(str.strip) | st.sampled_from(SEPARATORS)
    texts = st.lists(parts | st.text(max_size=3), max_size=12).map("".join)
    bpe = family in ("roberta", "gpt2", "llama3")
    return SimpleNamespace(old=old, new=new, pieces=pieces, texts=texts, bpe=bpe, family=family, folder=after)


@any_text
@given(data=st.data())
def test_any_text_decodes_as_before_and_new_tokens_only_start_words(pair, data):
    text = data.draw(pair.texts)
    old, new = pair.old(text), pair.new(text)
    assert pair.new.decode(new.input_ids) == pair.old.decode(old.input_ids)
    words = new.word_ids()
    for position, i in enumerate(new.input_ids):
        if i in pair.pieces:
            assert words.index(words[position]) == position, "it matched inside a word"
    if pair.bpe:
        assert len(new.input_ids) <= len(old.input_ids)
        assert [piece for i in new.input_ids for piece in pair.pieces.get(i, [i])] == old.input_ids
    else:
        assert new.input_ids.count(pair.new.unk_token_id) == old.input_ids.count(pair.old.unk_token_id)


def test_each_new_token_matches_its_word(pair):
    assert len(pair.pieces) > 200
    for i, pieces in pair.pieces.items():
        word = pair.old.decode(list(pieces), clean_up_tokenization_spaces=False)
        if "\ufffd" in word:  # part of a character: it must be a step towards a whole one
            assert any(other[:-1] == pieces for other in pair.pieces.values())
        else:
            assert pair.new.encode(word, add_special_tokens=False) == [i]


def test_a_new_token_does_not_match_inside_another_word(pair):
    assert len(pair.new.tokenize(" crème brûlée")) == 2
    assert len(pair.new.tokenize(" oboe")) == 1
    assert pair.new.tokenize(" hoboes xcrème") == pair.old.tokenize(" hoboes xcrème")


def test_old_ids_and_special_tokens_are_unchanged(pair):
    assert pair.old.get_vocab().items() <= pair.new.get_vocab().items()
    assert len(pair.new) == len(pair.old) + len(pair.pieces)
    assert pair.new.special_tokens_map == pair.old.special_tokens_map
    assert repr(pair.new.added_tokens_decoder) == repr(pair.old.added_tokens_decoder)
    assert type(pair.new) is type(pair.old)


def test_tokens_tsv_needs_no_quoting_and_holds_no_formula(pair):
    header, *rows = (
        line.split("\t") for line in (pair.folder / "tokens.tsv").read_text("utf-8").splitlines()
    )
    assert header == ["id", "token", "pieces", "domain_count", "base_count", "p_domain", "p_base", "score"]
    assert {int(row[0]): tuple(map(int, row[2].split())) for row in rows} == pair.pieces
    assert [row[1] for row in rows] == pair.new.convert_ids_to_tokens(list(pair.pieces))
    assert {len(row) for row in rows} == {8}
    assert not any(row[1][0] in "=+-@\"'" for row in rows)
    assert any('"' in row[1] for row in rows) == (pair.family != "bert")


@pytest.mark.parametrize("family", ["roberta", "bert", "xlmr"])
def test_an_adapted_model_can_be_adapted_again(adapted, base, family, tmp_path):
    _, first, _ = adapted(family)
    adapt_model([" oboes oboeist xylorimba"] * 9, base, str(first), init="mean", held_out=[]).save(
        tmp_path / "second"
    )
    once, twice = AutoTokenizer.from_pretrained(first), AutoTokenizer.from_pretrained(tmp_path / "second")
    assert once.get_vocab().items() < twice.get_vocab().items()
    assert (
        len(once.tokenize(" oboeist xylorimba crème")) > 3 == len(twice.tokenize(" oboeist xylorimba crème"))
    )
