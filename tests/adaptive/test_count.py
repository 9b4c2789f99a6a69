"""Test that fast counting gives the same counts as a slow and obvious method."""

import copy
import socket
import sys
from collections import Counter
from itertools import groupby

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers

from course_utils.adaptive import count, count_corpus, count_texts
from course_utils.adaptive.counting import chunks, cluster, fast
from course_utils.data import hpo_documents
from course_utils.errors import CourseError

FRAGMENTS = [
    *" \t\n\r\0\x1c\x7f\x85\xa0\u1680\u2003\u2028\u3000'.,-_(#<>éß中ゑ🦩\u0301\u0338",
    *[" ", "  ", "'s", "'ll", "a", "oboe", " oboe", "Oboe", "42", "electroencephalographically" * 2],
    *["<mask>", "<s>", "[MASK]", "<|endoftext|>", "SARS-CoV", "sàrs-cov", "in vitro", "<R>"],
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.characters(codec="utf-8"), max_size=30).map("".join)


def slow_count(text, tokenizer, max_len=10):
    counts = Counter()
    for line in text.replace("\r", "\n").split("\n"):
        encoding = tokenizer.backend_tokenizer.encode(line, add_special_tokens=False)
        for _, pairs in groupby(zip(encoding.word_ids, encoding.ids, strict=True), lambda pair: pair[0]):
            word = tuple(i for _, i in pairs)[:max_len]
            counts.update(word[:end] for end in range(1, len(word) + 1))
    return dict(counts)


@pytest.fixture(
    scope="module",
    params=[
        "roberta",
        "gpt2",
        "bert",
        "xlmr",
        "roberta+prefix",
        "roberta+split",
        "gpt2+added",
        "bert+added",
        "llama3",
    ],
)
def tokenizer(request, tokenizer_of):
    family, _, variant = request.param.partition("+")
    options = {"prefix": {"add_prefix_space": True}, "split": {"split_special_tokens": True}}.get(variant, {})
    tokenizer = tokenizer_of(family, **options)
    if variant == "added":
        tokenizer = copy.deepcopy(tokenizer)
        tokenizer.add_tokens(["sars-cov", "in vitro", "  ", AddedToken("<R>", lstrip=True, rstrip=True)])
    return tokenizer


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(text=texts)
@example(text="a  <mask>  b\na <R> \n b's\t \n x \xa0 y   z \nsàrs-cov in vitro")
@example(text="\t \x7f in\tvitro")
def test_equal_counts_on_any_text(tokenizer, text):
    assert dict(count_texts([text], tokenizer)) == slow_count(text, tokenizer)
    assert dict(count.count_simply([text], tokenizer)) == slow_count(text, tokenizer)


def test_a_worked_example(tokenizer_of):
    roberta = tokenizer_of("roberta")
    counts = count_texts(["an oboe, an oboe and a hobo"], roberta)
    ob, oe = roberta.convert_tokens_to_ids(["Ġob", "oe"])
    assert (counts[ob,], counts[ob, oe], counts[oe,]) == (2, 2, 0)


@pytest.mark.parametrize("max_len", [1, 2, 10])
def test_equal_counts_across_blocks_and_tables(tokenizer_of, monkeypatch, max_len):
    for name in ("BLOCK_CHARACTERS", "BATCH_BYTES", "MAX_TABLE_BYTES"):
        monkeypatch.setattr(fast, name, 3000)
    documents, roberta = hpo_documents()[:300], tokenizer_of("roberta")
    assert dict(count_texts(documents, roberta, max_len)) == slow_count(
        "\n".join(documents), roberta, max_len
    )


def test_chunks_that_share_their_first_bytes_are_told_apart():
    words = ["x" * length + end for length in range(1, 42) for end in ("", "y", "\0")]
    assert chunks.count_chunks("\n".join(words * 2)) == {word.encode(): 2 for word in words}


@pytest.mark.parametrize("unit", [" an oboe's reed,", "オーボエの音。"], ids=["spaces", "no spaces"])
def test_one_huge_line(tokenizer_of, tmp_path, unit):
    roberta, repeats = tokenizer_of("roberta"), 1_100_000 // len(unit)
    (tmp_path / "line.txt").write_text(unit * repeats, encoding="utf-8")
    expected = {sequence: times * repeats for sequence, times in slow_count(unit, roberta).items()}
    assert dict(count_corpus([tmp_path / "line.txt"], roberta)) == expected


def test_truncation_and_padding_are_ignored_and_left_on(tokenizer_of):
    roberta = copy.deepcopy(tokenizer_of("roberta"))
    expected = slow_count("one two three four", roberta)
    roberta(["a"], truncation=True, padding="max_length", max_length=3)
    assert dict(count_texts(["one two three four"], roberta)) == expected
    assert roberta.backend_tokenizer.truncation["max_length"] == 3
    assert len(roberta) == 50265


def other_tokenizer(model, pre_tokenizer, normalizer=None):
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer, tokenizer.normalizer = pre_tokenizer, normalizer
    return tokenizer


@pytest.mark.parametrize(
    ("other", "named"),
    [
        (other_tokenizer(models.Unigram(), pre_tokenizers.Metaspace()), "Unigram"),
        (other_tokenizer(models.BPE(), pre_tokenizers.Metaspace()), "Metaspace"),
        (other_tokenizer(models.BPE(end_of_word_suffix="</w>"), pre_tokenizers.ByteLevel()), "ByteLevel"),
        (
            other_tokenizer(models.WordPiece(), pre_tokenizers.BertPreTokenizer(), normalizers.Strip()),
            "Strip",
        ),
        (object(), "object"),
    ],
)
def test_other_tokenizers_are_refused(other, named):
    with pytest.raises(CourseError, match=f"{named}.*not supported"):
        count_texts(["text"], other)


def test_a_dask_cluster_gives_equal_counts(tokenizer_of, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "SHARD_CHARACTERS", 10_000)
    for number, document in enumerate(hpo_documents()[:200]):
        (tmp_path / f"{number}.txt").write_text(f"{document}  <mask> crème", encoding="utf-8")
    roberta = tokenizer_of("roberta")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **local) as workers:
        counts = count_corpus(tmp_path, roberta, scheduler=workers.scheduler_address)
        assert workers.scheduler.n_tasks > 2
    assert dict(counts) == dict(count_corpus(tmp_path, roberta))


def test_a_scheduler_that_cannot_be_reached_is_reported(tokenizer_of, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "SCHEDULER_TIMEOUT", 1)
    roberta = tokenizer_of("roberta")
    with socket.socket() as closed, pytest.raises(CourseError, match="could not reach"):
        closed.bind(("127.0.0.1", 0))
        count_texts(["text"], roberta, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_a_scheduler_without_workers_is_reported(tokenizer_of, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "WORKER_TIMEOUT", 1)  # No worker ever comes, so any limit is reached.
    roberta = tokenizer_of("roberta")
    idle = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with idle, pytest.raises(CourseError, match="no workers"):
        count_texts(["text"], roberta, scheduler=idle.scheduler_address)


def test_without_dask_the_message_says_what_to_install(tokenizer_of, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CourseError, match="pip install"):
        count_texts(["text"], tokenizer_of("roberta"), scheduler="unused")


def test_a_sequence_of_one_pre_tokenizer_is_counted():
    steps = pre_tokenizers.Sequence([pre_tokenizers.ByteLevel(add_prefix_space=False)])
    tokenizer = other_tokenizer(models.BPE({"a": 0, "b": 1, "Ġ": 2}, []), steps)
    assert count_texts(["ab a"], tokenizer) == {(0,): 1, (0, 1): 1, (2,): 1, (2, 0): 1}
