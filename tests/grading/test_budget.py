"""Sharing out a host's time and memory."""

import math
import sys
import time
from contextlib import closing

import pytest

from course_utils.execution.sandbox.budget import MIN_SECONDS, OUT_OF_TIME, ResourceBudget
from course_utils.execution.sandbox.launch import Launcher
from course_utils.execution.sandbox.session import Limits, Setup, Stopped, start_session


@pytest.fixture(scope="module")
def launcher():
    with closing(Launcher([], ("fork", "process"), require_containment=False)) as launcher:
        yield launcher


def run(launcher, budget, source):
    launcher.budget = budget
    with start_session(launcher, Limits(seconds=120), Setup("import time")) as worker:
        return worker.ask("statement", source=source, cell=1, line=1)


def test_many_endless_loops_leave_time_for_what_comes_after(monkeypatch):
    budget, now = ResourceBudget(300, deadline=300), 0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    assert budget.end_of_step() == 100
    for budget.stops in range(40):
        now = budget.end_of_step()
    assert now + MIN_SECONDS < budget.end_of_step() < 300


def test_after_the_deadline_a_loop_is_stopped_early(launcher):
    budget = ResourceBudget(300, deadline=-math.inf)
    with pytest.raises(Stopped, match="stopped early"):
        run(launcher, budget, "while True: pass")
    assert budget.stops == 1


def test_after_the_cutoff_nothing_is_run(launcher, tmp_path):
    write = f"open({str(tmp_path / 'ran')!r}, 'w')"
    assert run(launcher, ResourceBudget(300, cutoff=-math.inf), write).hint == OUT_OF_TIME
    assert not (tmp_path / "ran").exists()
    assert run(launcher, ResourceBudget(300), write).ok and (tmp_path / "ran").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems compress memory")
def test_only_the_memory_that_is_added_counts(launcher):
    launcher.budget = ResourceBudget(100)
    with start_session(launcher, Limits(seconds=120), Setup()) as worker:
        assert worker.ask("statement", source="x = b'x' * (50 * 2**20)", cell=1, line=1).ok
        worker._enforce_budget(math.inf)  # The statement may have ended before the first poll.
    with pytest.raises(Stopped, match="more than 100 MB"):
        run(launcher, ResourceBudget(100), "x = b'x' * (150 * 2**20)\nwhile True: time.sleep(1)")
