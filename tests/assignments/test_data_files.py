"""Which files beside a master count as its data."""

import pytest

from course_utils.errors import CourseError
from course_utils.execution import data_files as module
from course_utils.execution.cells import Cell
from course_utils.execution.data_files import data_files
from tests.grading.samples import write_files

FILES = [
    "a.csv",
    "aa.csv",
    "a.csv.bak",
    "texts/one.txt",
    "helpers.py",
    "old.ipynb",
    ".hidden",
    "data/.DS_Store",
]


@pytest.mark.parametrize(
    ("kind", "source", "chosen"),
    [
        ("code", "open('a.csv')", ["a.csv"]),
        ("code", 'pd.read_csv("./a.csv")', ["a.csv"]),
        ("markdown", "The counts are in a.csv.", ["a.csv"]),
        ("code", "Path('texts') / name", ["texts/one.txt"]),
        ("code", "open(f'texts/{name}.txt')", ["texts/one.txt"]),
        ("code", "from helpers import f", ["helpers.py"]),
        ("code", "x = 1  # the key is in 'a.csv'", []),
        ("markdown", "Read these texts, and see old.ipynb.", []),
    ],
)
def test_a_file_is_data_if_the_notebook_names_it(tmp_path, kind, source, chosen):
    write_files(tmp_path, dict.fromkeys(FILES, b""))
    assert list(data_files(tmp_path, [Cell(1, kind, source)])) == chosen


def test_a_rubric_releases_nothing_and_size_has_a_limit(tmp_path, monkeypatch):
    write_files(tmp_path, {"key.txt": b"", "data/big.bin": b"x"})
    rubric = [Cell(1, "markdown", "See key.txt", nbgrader={"solution": True})]
    assert list(data_files(tmp_path, rubric)) == ["data/big.bin"]
    monkeypatch.setattr(module, "MAX_MEGABYTES", 0)
    with pytest.raises(CourseError, match="over the limit"):
        data_files(tmp_path, rubric)
