"""Every assignment of the course, from the master to the marks."""

import json

import pytest

from tests.grading.making import ROOT, Work, name_of, new_course, rows, run, write_files

MASTERS = sorted(path for path in ROOT.glob("source/*/*.ipynb") if path.stem == path.parent.name)


@pytest.mark.parametrize("master", MASTERS, ids=lambda path: path.stem)
def test_the_master_earns_every_automatic_mark_and_the_blank_release_none(master, tmp_path):
    name, cells = master.stem, json.loads(master.read_bytes())["cells"]
    answers = {
        name_of(cell): cell["source"]
        for cell in cells
        if cell["metadata"].get("nbgrader", {}).get("solution")
    }
    sent = {
        "master.ipynb": master.read_bytes(),
        "solved.ipynb": Work(name).put(**answers),
        "blank.ipynb": Work(name),
    }
    course = new_course(tmp_path / "course", assignments=[path.stem for path in MASTERS])
    run(course, "course", "grade", name, write_files(tmp_path / "sent", sent))

    marks = rows(course / "marks.csv")
    total = sum(cell["metadata"].get("nbgrader", {}).get("points", 0) for cell in cells)
    written = next(cell["metadata"]["nbgrader"]["points"] for cell in cells if name_of(cell) == "written")
    assert {s: (row["status"], float(row["score"]), float(row["pending"])) for s, row in marks.items()} == {
        "master": ("graded", total - written, written),
        "solved": ("graded", total - written, written),
        "blank": ("graded", 0, 0),
    }
    assert {float(row["max_score"]) for row in marks.values()} == {total}
