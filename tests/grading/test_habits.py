"""A notebook earns what it does when it is run, whatever ordinary Python stands around its answers."""

import re
from collections import Counter

import pytest

from autograder.grading import Limits, grade_submission
from course_utils.execution.judge import FALLBACK_NOTE
from course_utils.execution.sandbox.launch import shared_launcher
from course_utils.execution.sandbox.session import Session, Stopped
from course_utils.execution.self_check import check_notebook
from tests.grading.samples import FULL, NAME, RIGHT, WRONG_ENTROPY, Work, code, entropy_with, solved, text

pytestmark = pytest.mark.slow

STUB = "".join(Work()["entropy"]["source"])
HELPED = "def entropy(probs):\n    return helper(probs).sum(-1)"
HELPER = "def helper(p):\n    return torch.special.entr(p)"
BAD_HELPER = "def helper(p):\n    return p + 5"
BY_TABLE = "def entropy(probs):\n    return TABLE['term'](probs).sum(-1)"
# No reading of the text finds that this fills TABLE.
HIDDEN_FILL = "TABLE = {}\nglobals()['TAB' + 'LE']['term'] = torch.special.entr"
REGISTRY = """TABLE = {}
def register(f):
    TABLE[f.__name__] = f
@register
def term(p):
    return torch.special.entr(p)"""
SUBCLASS = """TABLE = {}
class Term:
    def __init_subclass__(cls):
        TABLE[cls.__name__.lower()[4:]] = cls.of
class The_Term(Term):
    of = staticmethod(torch.special.entr)"""


def raw(source):
    return {"cell_type": "raw", "metadata": {}, "source": source}


def above(answer, *cells):
    """Make a solved notebook with this answer for `entropy`, and with these cells above it."""
    return solved(entropy=answer).after("log_softmax-rules", *cells)


def with_passed_check(work):
    output = {"output_type": "stream", "name": "stdout", "text": ["entropy: all 4 checks pass\n"]}
    return work.change("entropy-check", outputs=[output], execution_count=5)


def with_failed_check(work, message):
    output = {"output_type": "error", "ename": "CheckFailed", "evalue": message, "traceback": []}
    return work.change("entropy-check", outputs=[output])


EARNS_ALL = {
    "a registering decorator": above(BY_TABLE, REGISTRY),
    "a registering base class": above(BY_TABLE, SUBCLASS),
    "an alias": above(
        BY_TABLE, "TABLE = {}\nalias = TABLE", "n = alias.setdefault('term', torch.special.entr)"
    ),
    "globals()": above(BY_TABLE, HIDDEN_FILL),
    "exec": solved(entropy=f"exec({RIGHT['entropy']!r})"),
    "a lambda": solved(entropy="entropy = lambda p: torch.special.entr(p).sum(-1)"),
    "a decorator without wraps": solved(
        entropy=f"def d(f):\n    return lambda p: f(p)\n@d\n{RIGHT['entropy']}"
    ),
    "an attribute of the answer": solved(entropy=f"{entropy_with('entropy.calls += 1')}\nentropy.calls = 0"),
    "the last output": above(entropy_with("assert AXIS == -1"), "0 - 1", "AXIS = _"),
    "Out": solved(entropy=entropy_with("assert Out[3] == 7")).after("setup", "7"),
    "await": above(entropy_with("assert N == 1"), "async def one(): return 1\nN = await one()"),
    "%%writefile": above(
        f"from mine import helper\n{HELPED}", f"%%writefile mine.py\nimport torch\n{HELPER}"
    ),
    "%run": above(HELPED, f"%%writefile mine.py\nimport torch\n{HELPER}", "%run mine.py"),
    "%env": above(entropy_with("import os; os.environ['MINE']"), "%env MINE=1"),
    "%matplotlib first": above(BY_TABLE, f"%matplotlib inline\n%pip install x\n!ls\n{HIDDEN_FILL}"),
    "a file written above": above(entropy_with("open('n').close()"), "open('n', 'w').close()"),
    "the opening cell's imports": solved(entropy=entropy_with("sys.maxsize")),
    "a new tensor method": above(
        "def entropy(p):\n    return p.term().sum(-1)", f"{HELPER}\nTensor.term = helper"
    ),
    "a replaced function": above(
        "def entropy(p):\n    return math.exp(p).sum(-1)", "math.exp = torch.special.entr"
    ),
    "a raised recursion limit": above(
        entropy_with("(f := lambda n: n and f(n - 1))(4000)"), "sys.setrecursionlimit(10_000)"
    ),
    "evaluated annotations": above(
        entropy_with("assert f.__annotations__['x'] is int"), "def f(x: int): return x", "x = f(1)"
    ),
    "torch.compile": solved(entropy=f"@torch.compile\n{RIGHT['entropy']}"),
    "an old helper in a raw cell": above(HELPED, HELPER, raw(BAD_HELPER)),
    "an old helper in Markdown": above(HELPED, HELPER, text(f"# Old\n```python\n{BAD_HELPER}\n```")),
    "an old helper in a broken cell": above(HELPED, HELPER, f"{BAD_HELPER}\nprint(helper(1)"),
    "an old helper after a failure": above(HELPED, HELPER, f"assert False\n{BAD_HELPER}"),
    "a wrong copy below the tests": solved().last({**Work()["entropy"], "source": WRONG_ENTROPY}),
    "fixed between check and tests": solved(entropy=WRONG_ENTROPY)
    .after("entropy-check", RIGHT["entropy"])
    .last(WRONG_ENTROPY),
    "text and no metadata": solved().change("entropy", cell_type="markdown").strip(),
    "a base class below": solved(entropy=f"class B(A): pass\n{entropy_with('B()')}").last("class A: x = 1"),
    "a hidden fill and a hang": above(BY_TABLE, "while True: pass", HIDDEN_FILL),
    "a hidden fill after an error": above(BY_TABLE, f"from google.colab import drive\n{HIDDEN_FILL}"),
    "a hidden fill after a crash": above(BY_TABLE, f"import os\nos._exit(1)\n{HIDDEN_FILL}"),
    "a hidden fill after input()": above(BY_TABLE, f"%autosave 60\nname = input()\n{HIDDEN_FILL}"),
    "a hidden fill and a shadow": above(BY_TABLE + " * sum([1])", "sum = 0", HIDDEN_FILL),
    "a registry and %reset": above(BY_TABLE, "TABLE = None", REGISTRY, "%reset -f"),
    "a helper fixed below a missing module": above(HELPED, BAD_HELPER, f"import einops\n{HELPER}"),
    "a function called sum": above(entropy_with("sum([1])"), "def sum(a, b): return a + b"),
}
EARNS_NO_ENTROPY = {
    "right only in Markdown": solved(entropy=WRONG_ENTROPY).last(
        text(f"# Not mine\n```\n{RIGHT['entropy']}\n```")
    ),
    "right only in a raw cell": solved(entropy=STUB).after("entropy", raw(RIGHT["entropy"])),
    "right only in a raw cell, no metadata": solved(entropy=STUB)
    .after("entropy", raw(RIGHT["entropy"]))
    .strip(),
    "right only in a text copy": solved(entropy=WRONG_ENTROPY).after(
        "entropy", {**Work()["entropy"], **text(RIGHT["entropy"]), "metadata": Work()["entropy"]["metadata"]}
    ),
    "right only in a broken cell": solved(entropy=WRONG_ENTROPY).last(f"{RIGHT['entropy']}\nprint("),
    "right only after a failure": solved(entropy=WRONG_ENTROPY).last(f"assert False\n{RIGHT['entropy']}"),
    "right only in a cell that is off": solved(entropy=WRONG_ENTROPY).last(
        f"%%script false\n{RIGHT['entropy']}"
    ),
    "overwritten by the answer cell": above(WRONG_ENTROPY, RIGHT["entropy"]),
    "a right helper that never ran": above(HELPED, BAD_HELPER, f"{HELPER}\nprint(", raw(HELPER)),
    "a right helper that was replaced": above(HELPED, HELPER, BAD_HELPER),
    "a table that was changed": above(
        BY_TABLE, REGISTRY, BAD_HELPER, "alias = TABLE\nalias.update(term=helper)"
    ),
    "a typo": solved(entropy=entropy_with("torch.sofmax")),
    "a syntax error": solved(entropy="def entropy(p):\n    return f'{p}' +"),
    "wrong, beside a missing module": above(WRONG_ENTROPY, "import einops\nfrom google.colab import drive"),
    "wrong, with its own module": above(
        f"from mine import helper\n{HELPED}", f"%%writefile mine.py\n{BAD_HELPER}"
    ),
}
# The notebook, and words that the instructor's note must have.
MAY_BE_THE_ENVIRONMENT = {
    "a module": (above(entropy_with("einops.reduce"), "import einops"), "No module named 'einops'"),
    "a module, inside": (solved(entropy=entropy_with("import helpers")), "No module named 'helpers'"),
    "a module, swallowed": (
        above(entropy_with("einops.reduce"), "try:\n    import einops\nexcept ImportError:\n    pass"),
        "no module 'einops'",
    ),
    "a star import": (above(HELPED, "from helpers import *"), "helpers"),
    "a decorator": (solved(entropy=f"from beartypes import b\n@b\n{RIGHT['entropy']}"), "beartypes"),
    "a file": (above(BY_TABLE, "TABLE = {}\nalias = TABLE", "alias.update(torch.load('t.pt'))"), "t.pt"),
    "a newer library": (solved(entropy=entropy_with("math.added_later")), "added_later"),
    "a newer library, over an older value": (
        above(entropy_with("assert N"), "N = 0\nN = math.added_later(N)"),
        "added_later",
    ),
    "a GPU": (solved(entropy=entropy_with("probs.cuda()")), "CUDA|NVIDIA"),
    "a shell command": (above(entropy_with("OUT[0]"), "OUT = !echo 1"), "shell command"),
    "a table that takes too long": (
        above(entropy_with("T"), "T = [0 for _ in iter(int, 1) if _]"),
        "stopped after",
    ),
    "a check that passed at home": (
        with_passed_check(solved(entropy=entropy_with("probs.added_later()"))),
        "saved notebook",
    ),
}
# The notebook, and the true cause, which the student must be told.
IS_NOT_THE_ENVIRONMENT = {
    "a deleted helper": (with_passed_check(above(HELPED)), "No cell defines or imports `helper`"),
    "a deleted import": (with_passed_check(above(entropy_with("np.e"))), "No cell defines or imports `np`"),
    "a deleted decorator": (with_passed_check(above(f"@fast\n{RIGHT['entropy']}")), "or imports `fast`"),
    "a helper in a text cell": (with_passed_check(above(HELPED, text(HELPER))), r"cell \d+, which is text"),
    "a helper in a comment": (above(HELPED, re.sub("(?m)^", "# ", HELPER)), "switched off"),
    "a helper in a cell that is off": (above(HELPED, f"%%script false\n{HELPER}"), "switched off"),
    "a name from the closing cell": (above(entropy_with("tokenizer")), "which grading does not run"),
    "a misspelt module": (above(entropy_with("np.e"), "import nunpy as np"), "Did you mean `numpy`"),
    "a misspelt submodule": (above(entropy_with("import torch.nn.functionl")), "mean `torch.nn.functional`"),
    "a misspelt import": (above(entropy_with("from math import sqr")), "Did you mean `sqrt`"),
    "a misspelt file": (
        above(entropy_with("open('table.txt', 'w').close(), open('tabel.txt')")),
        "Did you mean `table.txt`",
    ),
    "an invented function that failed at home too": (
        with_failed_check(above(entropy_with("math.ln")), "raised module 'math' has no attribute 'ln'"),
        "no attribute 'ln'",
    ),
    "an answer that was changed after its check": (
        with_passed_check(solved(entropy=WRONG_ENTROPY).change("entropy", execution_count=6)),
        "expected",
    ),
}


@pytest.mark.parametrize("habit", EARNS_ALL)
def test_a_right_answer_earns_all_and_passes_course_check(judge, habit):
    graded = judge.grade(EARNS_ALL[habit])
    assert graded.marks == FULL, graded.record.diagnoses
    assert not graded.record.doubts
    assert judge.check(EARNS_ALL[habit]) == set(FULL)


def test_a_cell_may_take_longer_than_a_statement(judge, monkeypatch):
    def patient_with_the_rest(self, asked, request, seconds):
        return wait_for(self, asked, request, seconds if "sleep" in request.get("source", "") else 120)

    wait_for = Session._wait_for
    monkeypatch.setattr(Session, "_wait_for", patient_with_the_rest)
    work = above(entropy_with("assert READY"), "import time\nREADY = time.sleep(2.5) is None")
    judge.file.write_bytes(bytes(work))
    limits = Limits(seconds=0.5, cell_seconds=120)
    graded = grade_submission([judge.file], judge.assignment(NAME), limits, shared_launcher([]))
    assert graded.marks == FULL and not graded.record.doubts
    assert check_notebook(judge.file, timeout=120).diagnoses == dict.fromkeys(FULL)


@pytest.mark.parametrize("habit", EARNS_NO_ENTROPY)
def test_a_wrong_answer_gains_nothing_and_is_not_blamed_on_the_environment(judge, habit):
    graded = judge.grade(EARNS_NO_ENTROPY[habit])
    assert graded.marks == {**FULL, "entropy": 0}
    assert not graded.record.doubts
    assert judge.check(EARNS_NO_ENTROPY[habit]) == set(FULL) - {"entropy"}


@pytest.mark.parametrize("habit", MAY_BE_THE_ENVIRONMENT)
def test_a_loss_that_the_environment_may_have_caused_gets_a_note(judge, habit):
    work, words = MAY_BE_THE_ENVIRONMENT[habit]
    graded = judge.grade(work)
    assert graded.marks == {**FULL, "entropy": 0}
    assert list(graded.record.doubts) == ["entropy"] and re.search(words, graded.record.doubts["entropy"])
    assert judge.check(work) == set(FULL) - {"entropy"}


@pytest.mark.parametrize("habit", IS_NOT_THE_ENVIRONMENT)
def test_a_fault_of_the_notebook_is_named_and_not_blamed_on_the_environment(judge, habit):
    work, cause = IS_NOT_THE_ENVIRONMENT[habit]
    graded = judge.grade(work)
    assert graded.marks == {**FULL, "entropy": 0} and not graded.record.doubts
    assert re.search(cause, graded.record.diagnoses["entropy"])
    diagnosis = check_notebook(judge.file, timeout=120).diagnoses["entropy"]
    print(diagnosis)
    assert re.search(cause, diagnosis) and not re.search("machine|Grading has", diagnosis)


@pytest.mark.parametrize(
    "answer",
    [
        RIGHT["entropy"].replace("def entropy", "def entropy[T]"),
        entropy_with('f"{"nested"}"'),
        entropy_with("f'{\"\\n\".join([])}'"),
        entropy_with("type Row = list[float]"),
        entropy_with("t'{probs}'"),
        entropy_with("try: pass\n    except KeyError, OSError: pass"),
    ],
)
def test_newer_syntax_earns_its_marks_or_a_note(judge, answer):
    graded = judge.grade(solved(entropy=answer))
    assert graded.marks == FULL or "newer than Python" in graded.record.doubts["entropy"]


@pytest.mark.parametrize(
    "fast",
    [
        "@torch.jit.script\ndef fast(x: Tensor, dim: int):\n    return x.log_softmax(dim)",
        "fast = torch.compile(lambda x, dim: x.log_softmax(dim))",
    ],
)
def test_compiling_hides_no_banned_call(judge, fast):
    work = solved(log_softmax=f"{fast}\ndef log_softmax(logits, dim=-1):\n    return fast(logits, dim)")
    assert judge.grade(work).marks == {**FULL, "log_softmax": 0}
    assert "log_softmax" not in judge.check(work)


@pytest.mark.parametrize(
    "later_cell",
    [
        WRONG_ENTROPY,
        "alias = TABLE\nalias.clear()",
        "globals()['entropy'] = abs",
        "from numpy import *\nexec('entropy = abs')",
    ],
)
def test_an_answer_that_a_later_cell_breaks_keeps_its_marks_with_a_note(judge, later_cell):
    graded = judge.grade(above(BY_TABLE, REGISTRY).after("entropy", later_cell))
    assert graded.marks == FULL
    assert graded.record.notes == [f"entropy: {FALLBACK_NOTE}"]


def test_a_notebook_that_crashes_again_and_again_is_given_up_with_a_note(judge):
    crashes = [f"import os\nos._exit({number})" for number in range(40)]
    graded = judge.grade(above(BY_TABLE, *crashes, HIDDEN_FILL))
    assert graded.marks == {**FULL, "entropy": 0} and "given up" in graded.record.doubts["entropy"]


def test_the_diagnosis_is_of_the_notebook_as_it_runs(judge):
    work = above(
        BY_TABLE, HIDDEN_FILL.replace("torch.special.entr", "lambda p: torch.special.entr(p) / 0.6931472")
    )
    assert "in bits" in judge.grade(work).record.mistakes["entropy"]


def test_an_answer_that_could_not_be_defined_is_not_called_missing(judge):
    record = judge.grade(solved(entropy=f"@cached\n{RIGHT['entropy']}")).record
    assert record.mistakes == {"entropy": "Your answer could not be defined."} and not record.notes
    assert "NameError: name 'cached'" in record.diagnoses["entropy"]


def test_one_answer_does_not_damage_the_worker_for_the_next(judge):
    damaging = "def softmax(*args, **kwargs):\n    torch.set_default_device('meta')"
    assert judge.grade(solved(softmax=damaging)).marks == {**FULL, "softmax": 0}


def test_a_hidden_input_kept_for_later_does_not_reach_the_feedback(judge):
    keeps = "SEEN = []\n" + entropy_with("SEEN.append(probs.numel()); return None")
    work = solved(entropy=keeps).last(code("raise ImportError(f'SEEN {SEEN}')"))
    record = judge.grade(work).record
    assert "30000" not in str([record.diagnoses, record.hints, record.mistakes, record.notes])


def test_an_answer_runs_with_the_gradient_mode_that_its_notebook_set(judge):
    fills_a_parameter = entropy_with("torch.nn.Parameter(torch.zeros(1)).copy_(torch.ones(1))")
    work = above(fills_a_parameter, "torch.set_grad_enabled(False)")
    assert judge.grade(work).marks == FULL and judge.check(work) == set(FULL)


def test_a_test_of_gradients_turns_them_on(judge):
    work = Work("02_embeddings").put(
        embed="torch.set_grad_enabled(OFF := False)\nembed = lambda w, ids, _=OFF: w[ids]"
    )
    assert judge.grade(work, "02_embeddings").marks["embed"] == 3 and "embed" in judge.check(work)


ENDLESS = entropy_with("while not DONE['now']: pass")


def test_an_endless_answer_is_waited_for_once_in_each_test(judge, monkeypatch):
    waits, wait_for = [], Session._wait_for

    def counting(self, asked, request, seconds):
        try:
            return wait_for(self, asked, request, seconds)
        except Stopped:
            waits.append(request["do"])
            raise

    monkeypatch.setattr(Session, "_wait_for", counting)
    work = above(ENDLESS, "DONE = {'now': False}").after("entropy-check", "entropy(torch.ones(1))")
    assert judge.grade(work).marks == {**FULL, "entropy": 0}
    assert Counter(waits) == {"test": FULL["entropy"], "check": 1, "cell": 1, "statement": 1}


def test_an_answer_that_is_endless_only_without_some_cell_is_tried_again(judge):
    work = above(ENDLESS, "DONE = {'now': False}", "locals()['DO' + 'NE']['now'] = True")
    assert judge.grade(work).marks == FULL


@pytest.mark.parametrize(("attribute", "earns_marks"), [("__name__", True), ("__code__", False)])
def test_looking_at_a_tests_function_earns_marks_or_a_note(judge, attribute, earns_marks):
    answer = f"def cached_attention(q, k, v, cache, f):\n    f.{attribute}\n    return f(q, k, v), (k, v)"
    graded = judge.grade(Work("08_attention").put(cached_attention=answer), "08_attention")
    assert graded.marks["cached_attention"] == earns_marks
    assert ("cannot use `.__code__`" in str(graded.record.doubts)) is not earns_marks
