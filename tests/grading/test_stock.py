"""Where stock nbgrader can grade a class at all, our marks are its marks."""

import os

import pytest

from benchmarks.grade_speed import NAME, make_course, marks
from tests.grading.samples import BIN, ROOT, run

pytestmark = pytest.mark.slow


def test_a_small_class_gets_stock_nbgraders_marks(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)  # for alembic
    ours = make_course(tmp_path / "ours", 3, (ROOT / "nbgrader_config.py").read_text("utf-8"), scratch=0.5)
    stock = make_course(tmp_path / "stock", 3, "", scratch=0.5)
    run(ours, "course", "grade", NAME)
    for step in ("generate_assignment", "autograde"):
        run(stock, "nbgrader", step, NAME)
    assert marks(ours) == marks(stock)
    assert set(marks(ours).values()) == {0, 1, None} and len(marks(ours)) == 3 * 14
