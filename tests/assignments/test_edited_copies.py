"""The edited copies of an answer run in the notebook's own process, and can't harm it."""

import ast
import json
import os
import subprocess
import sys

import pytest

from course_utils.checks.diagnosis import trial_copy
from course_utils.checks.diagnosis.edits.find import find_edits
from course_utils.checks.diagnosis.edits.ranks import RANK
from course_utils.checks.diagnosis.edits.site import Run
from course_utils.checks.diagnosis.kinds import Kind, KindRecorder
from course_utils.checks.diagnosis.program import Program
from course_utils.checks.student_code import TimeLimitExceeded
from course_utils.checks.wording import WORDING
from tests.assignments.typing_in import ROOT, failure_of, notebook_with

RUNAWAYS = {
    "a list that holds itself": "a = [1]; b = [a]\n    a.append(b)\n    torch.tensor(b)",
    "an item that is its own list": "a = [1, 2]\n    a[1] = [a]\n    torch.tensor(a)",
    "a list that doubles": "a = [1]\n    for _ in range(99): a = a + a",
    "a tensor that doubles": "a = torch.ones(2)\n    for _ in range(99): a = torch.cat([a, a])",
    "a number that is squared": "a = 3\n    for _ in range(99): a *= a",
    "a huge power": "return 99_999_999**99_999_999",
    "a huge list": "return [0] * 10**11",
    "a huge range": "return list(range(10**11))",
    "a huge tensor": "return torch.ones(99_999, 99_999)",
    "a list that extends itself": "a = [1]\n    a.extend(map(abs, a))",
    "an endless iterator": "return list(iter(int, 1))",
    "an endless iterator under another name": "from itertools import count as ids\n    return sum(ids())",
    "a loop that catches everything": "while True:\n        try: probs = 1\n        except: pass",
    "nan for a solver": "return torch.linalg.lstsq(torch.eye(2) * math.nan, torch.eye(2))",
    "a loop on one line": "while True: pass",
}
# With torch's stand-in for a device, autograd starts a thread for it, as it does for a GPU.
ON_A_MACHINE = """\
import json, os, sys, torch
if sys.argv[1] == "device":
    from torch.utils.backend_registration import _setup_privateuseone_for_python_backend
    _setup_privateuseone_for_python_backend()
vars(os).pop("fork", None)
from tests.assignments.typing_in import failure_of
torch.ones(1, requires_grad=True).sum().backward()
print(json.dumps([failure_of("embed", source).cause for source in sys.argv[2:]]))"""


@pytest.mark.parametrize("body", RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_copy_is_stopped_before_it_crashes_or_freezes_python(body):
    program = Program(notebook_with("entropy", f"def entropy(probs):\n    {body}")["entropy"])
    answer = program.build()
    program.meter.start(set(), trial_copy.CALL_STEPS)
    with pytest.raises(TimeLimitExceeded), program.meter:
        answer(None)


@pytest.mark.slow
@pytest.mark.parametrize("machine", ["plain", "device"])
def test_the_search_needs_no_fork_and_works_beside_a_device(machine):
    start = "def embed(weight, ids):\n    rows = weight[ids.flatten()]\n"
    answers = [
        start + "    return rows.reshape(*ids.shape, weight.shape[0])",
        start + "    rows.view(*ids.shape, -1)",
    ]
    command = [sys.executable, "-c", ON_A_MACHINE, machine, *answers]
    done = subprocess.run(
        command, env={**os.environ, "PYTHONPATH": str(ROOT)}, capture_output=True, check=True
    )
    assert json.loads(done.stdout) == ["slip.wrong-size", "slip.missing-return"]


def test_an_edit_does_not_change_the_notebooks_data_or_its_recursion_limit():
    source = """\
import sys
START, ROWS = torch.zeros(1), [[0.0]]
def entropy(probs):
    limit, short = sys.getrecursionlimit(), 500
    sys.setrecursionlimit(limit)
    total, row = START.clone(), list(ROWS[0])
    total += probs.max() + short
    row.append(1.0)
    return total[0] + row[-1]"""
    names, limit = notebook_with("entropy", source), sys.getrecursionlimit()
    with pytest.raises(AssertionError):
        names["check"](names["entropy"])
    assert (names["START"].item(), names["ROWS"], sys.getrecursionlimit()) == (0, [[0.0]], limit)


def test_the_work_of_a_search_does_not_depend_on_the_clock(monkeypatch):
    budgets, new_budget = [], trial_copy.Budget

    def recorded():
        budgets.append(new_budget())
        return budgets[-1]

    monkeypatch.setattr("course_utils.checks.diagnosis.explain.Budget", recorded)
    source = "def count_pairs(ids):\n    i = 0\n    while i < len(ids): i += 1\n    return {(i, 7): 3}"
    assert str(failure_of("count_pairs", source)) == str(failure_of("count_pairs", source))
    assert 0 < budgets[0].steps == budgets[1].steps < trial_copy.BUDGET_STEPS


@pytest.mark.parametrize(
    "value", [" + ".join(["probs"] * 400), repr(list(range(5000)))], ids=["deep", "long"]
)
def test_an_answer_that_is_too_large_to_edit_still_gets_its_failure(value):
    assert "not yet" in str(failure_of("entropy", f"def entropy(probs):\n    return {value}"))


@pytest.mark.parametrize("folder", ["course_utils/execution", "autograder/answers/tokens"])
def test_edits_are_made_for_any_code_and_each_has_a_rank(folder):
    """Pretend that every value is of every kind, and that every line has crashed, so that all edits apply."""
    causes = set()
    for file in sorted((ROOT / folder).glob("*.py"))[:5]:
        functions = [node for node in ast.parse(file.read_bytes()).body if isinstance(node, ast.FunctionDef)]
        for function in functions[:4]:
            function.name, function.decorator_list, function.args.defaults = "entropy", [], []
            source = "from __future__ import annotations\n" + ast.unparse(function)
            program = Program(notebook_with("entropy", source)["entropy"])
            kinds, code = KindRecorder(program), program.answer.__code__
            kinds.of_node.default_factory = kinds.of_variable.default_factory = lambda: ~Kind.UNKNOWN
            lines = {(code.co_filename, number) for number in range(100)}
            causes |= {edit.cause for edit in find_edits(program, Run(kinds, lines, lines, True))}
    assert len(causes) > 70 and causes <= RANK.keys() <= WORDING.keys()
