"""Data sets as people download them: chats, Parquet, Arrow, and a folder with more than the data."""

import gzip
import json

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

from course_utils.data import Corpus
from course_utils.errors import CourseError

TURNS = [{"role": "user", "content": "What is it?"}, {"role": "assistant", "content": "An oboe."}]
PARTS = [{"type": "image_url", "image_url": {"url": "a.png"}}, {"type": "text", "text": "What is it?"}]
CHATS = {
    "messages": {"id": "chat-a1", "messages": TURNS},
    "with a source": {"source": "the web", "messages": TURNS},
    "sharegpt": {"id": "abc", "conversations": [{"from": t["role"], "value": t["content"]} for t in TURNS]},
    "parts": {"messages": [{"role": "user", "content": PARTS}, {"role": "tool", "content": None}, TURNS[1]]},
    "bare": TURNS,
    "gemini": {"contents": [{"role": t["role"], "parts": [{"text": t["content"]}]} for t in TURNS]},
    "in a string": {"source": "the web", "messages": json.dumps(TURNS)},
}


def jsonl_corpus(folder, *records, column=None):
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    return Corpus(folder / "a.jsonl", column)


@pytest.mark.parametrize("form", CHATS)
def test_a_chat_gives_the_text_of_its_turns(tmp_path, form):
    assert list(jsonl_corpus(tmp_path, CHATS[form], CHATS[form])) == ["What is it?\nAn oboe."] * 2


@pytest.mark.parametrize(
    "record",
    [
        {"id": "alpha", "year": 2020},
        {"name": "doc_17a", "tokens": ["An", "oboe"]},
        {"split": "train", "dialog": ["What is that thing there?", "It is an oboe."]},
        {"chosen": TURNS, "rejected": TURNS},
    ],
)
def test_ids_and_labels_are_never_taken_for_the_text(tmp_path, record):
    with pytest.raises(CourseError, match=r"ambiguous.*--column"):
        list(jsonl_corpus(tmp_path, record))


def test_an_id_beside_the_text_is_not_ambiguous(tmp_path):
    corpus = jsonl_corpus(tmp_path, {"docId": "abc", "ref": "x/1", "body": "An oboe."}, {"docId": "def"})
    assert list(corpus) == ["An oboe."]
    assert corpus.report() == "a.jsonl, column 'body'. Records without text: 1."
    assert list(jsonl_corpus(tmp_path, {"chosen": TURNS[:1], "rejected": TURNS}, column="chosen")) == [
        "What is it?"
    ]


def write_stream(table, path):
    with pa.ipc.new_stream(str(path), table.schema) as writer:
        writer.write_table(table)


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "part-0001"])
@pytest.mark.parametrize("write", [pyarrow.parquet.write_table, pyarrow.feather.write_feather, write_stream])
def test_parquet_and_arrow(tmp_path, name, write):
    texts = [f"crème number {n}" for n in range(600)]
    write(pa.table({"id": ["a1"] * 601, "picture": [b"\xff"] * 601, "body": [*texts, None]}), tmp_path / name)
    assert list(Corpus(tmp_path)) == list(Corpus(tmp_path / name, "BODY")) == texts
    with pytest.raises(CourseError, match=r"no column 'title'.*'id', 'picture', 'body'"):
        list(Corpus(tmp_path, "title"))
    write(pa.Table.from_pylist([CHATS["messages"]]), tmp_path / name)
    assert list(Corpus(tmp_path)) == ["What is it?\nAn oboe."]


@pytest.mark.parametrize("content", [b"PAR1\0\0cut", b""])
def test_a_broken_parquet_file_is_named(tmp_path, content):
    (tmp_path / "a.parquet").write_bytes(content)
    with pytest.raises(CourseError, match=r"a\.parquet: it is not a whole Parquet"):
        list(Corpus(tmp_path))


def test_extra_files_are_skipped_and_named(tmp_path):
    files = {"README.md": b"About", "LICENSE": b"MIT", "dataset_info.json": b"{}", "logo.png": b"\x89PNG"}
    files |= {"model.pkl": b"\x80\0", "notes.gz": gzip.compress(b"one"), "notice_of_appeal_17.txt": b"two"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    corpus = Corpus(tmp_path)
    assert list(corpus) == ["one", "two"]
    assert corpus.report() == (
        "2 files (notes.gz, notice_of_appeal_17.txt). Passed over as about the data: LICENSE, README.md, "
        "dataset_info.json. Passed over as not text: logo.png, model.pkl."
    )
    assert list(Corpus(tmp_path / "README.md")) == ["About"]


@pytest.mark.parametrize("name", ["b.txt", "b.rst", "b"])
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_text_in_another_encoding_is_not_skipped(tmp_path, name, encoding):
    (tmp_path / "a.txt").write_text("one")
    (tmp_path / name).write_text("crème brûlée", encoding=encoding)
    with pytest.raises(CourseError, match="Save it as UTF-8"):
        list(Corpus(tmp_path))


def test_tables_that_pandas_wrote(tmp_path):
    pd.DataFrame([CHATS["messages"]], index=["the first"]).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame([CHATS["messages"]]).to_csv(tmp_path / "b.csv")
    pd.read_parquet(tmp_path / "a.parquet").to_csv(tmp_path / "c.csv")
    pd.DataFrame({"note": ["An oboe."]}, index=["the first"]).to_parquet(tmp_path / "d.parquet")
    assert list(Corpus(tmp_path)) == ["What is it?\nAn oboe."] * 3 + ["An oboe."]


def test_scripts_are_data_only_where_there_are_no_records(tmp_path):
    (tmp_path / "train").mkdir()
    for name in ("load.py", "_SUCCESS", "cache-1a2b.arrow", "more.jsonl.zst"):
        (tmp_path / name).write_text("import os")
    assert list(Corpus(tmp_path)) == ["import os"]
    (tmp_path / "train/a.csv").write_text("text\nAn oboe.")
    assert list(corpus := Corpus(tmp_path)) == ["An oboe."]
    assert corpus.report().startswith("train/a.csv") and "unpacked first: more.jsonl.zst" in corpus.report()


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.txt"])
def test_a_git_lfs_pointer_is_not_the_data(tmp_path, name):
    (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 1\n")
    with pytest.raises(CourseError, match="git lfs pull"):
        list(Corpus(tmp_path))
