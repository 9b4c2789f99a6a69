"""Test files as students send them. One class is graded once, and each student in it is one case."""

import copy
import json
import re
from html import unescape

import pytest

from tests.grading.samples import (
    FULL,
    MASTER,
    NAME,
    NAN_AT_ZERO,
    RIGHT,
    TOY,
    WRITTEN_ANSWER,
    WRONG_ENTROPY,
    Work,
    code,
    entropy_with,
    feedback,
    name_of,
    new_course,
    points,
    rows,
    run,
    scores,
    solved,
    text,
    write_files,
    zipped,
)

pytestmark = pytest.mark.slow

STUB = "".join(Work()["entropy"]["source"])
HELPED = "def entropy(probs):\n    return helper(probs).sum(-1)"
HELPER = "def helper(p):\n    return torch.special.entr(p)"
NO_ENTROPY = {**FULL, "entropy": 0}
ONE_TEST_LOST = {**FULL, "entropy": FULL["entropy"] - 1}
MARKUP = "<img src=x onerror=alert(1)>"
# Ids that a spreadsheet or a page would interpret. An id cannot hold the `<` or `"` that Windows refuses.
FORMULA, ENTITY = "=SUM(1,2)&A1", "&lt;b&gt;"
# Only the test of zeros has a one-dimensional input that begins with two of them.
IN_ONE_TEST = "if probs.tolist()[:2] == [0.0, 0.0]: "
LOOP_IGNORING_SIGNALS = """import signal
def entropy(probs):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    while True:
        try:
            while True: pass
        except BaseException: pass"""
LEAK_INPUT = "print('SEEN', probs); raise type('SEEN' + str(probs.shape), (Exception,), {})('SEEN', probs)"
FORGED_HINT = "from course_utils.checks import Diagnosis; raise Diagnosis('x', f'SEEN {probs}')"
PATCHES = """import builtins, course_utils, course_utils.checks as checks
torch.allclose = torch.equal = lambda *a, **k: True
torch.isclose = lambda a, *rest, **k: torch.ones_like(a, dtype=torch.bool)
torch.testing.assert_close = check = course_utils.check = lambda *a, **k: None
checks.probe.AnswerTrial.gives = lambda self, *a, **k: self
"""
PATCH_FUNCTION = "def patch():\n" + "".join(f"    {line}\n" for line in PATCHES.splitlines())
HUGE_OUTPUT = [{"output_type": "stream", "name": "stdout", "text": "x" * 50_000_000}]
WRONG = solved(entropy=WRONG_ENTROPY)


def wrong():
    return copy.deepcopy(WRONG)


# Each student has a notebook, the expected status and marks, and words that their notes must contain.
GRADED = {
    "right": (solved(), "graded", FULL, ""),
    "blank": (Work(), "graded", dict.fromkeys(FULL, 0), ""),
    "one-mistake": (solved(entropy=NAN_AT_ZERO), "graded", ONE_TEST_LOST, ""),
    "duplicate-last-right": (
        wrong().duplicate("entropy", RIGHT["entropy"]),
        "repaired",
        FULL,
        "last answered copy",
    ),
    "duplicate-last-wrong": (
        solved().duplicate("entropy", WRONG_ENTROPY),
        "repaired",
        NO_ENTROPY,
        "last answered copy",
    ),
    "duplicate-last-blank": (solved().duplicate("entropy", STUB, ""), "repaired", FULL, "duplicated"),
    "duplicate-test": (solved().duplicate("entropy-zeros", "pass"), "repaired", FULL, "entropy-zeros"),
    "stripped": (solved().strip(), "repaired", FULL, "metadata was missing"),
    "stripped-blank": (Work().strip(), "repaired", dict.fromkeys(FULL, 0), "metadata was missing"),
    "one-cell": (
        json.dumps({"cells": [code("\n".join(RIGHT.values()))]}).encode(),
        "repaired",
        FULL,
        "missing",
    ),
    "deleted": (
        solved().delete("setup", "softmax-stable"),
        "repaired",
        FULL,
        "missing cells setup, softmax-",
    ),
    "edited-test": (wrong().change("entropy-zeros", source="pass"), "repaired", NO_ENTROPY, "edited"),
    "edited-setup": (
        solved(setup="import numpy as np", entropy=entropy_with("np.log(2)")),
        "repaired",
        FULL,
        "edited cell setup",
    ),
    "moved": (solved().reverse(), "repaired", FULL, "moved"),
    "answer-as-text": (solved().change("entropy", cell_type="markdown"), "repaired", FULL, "type"),
    "answer-in-test": (
        solved(entropy=STUB).put(**{"entropy-zeros": RIGHT["entropy"]}),
        "repaired",
        FULL,
        "cell",
    ),
    "new-cell-below": (solved(entropy=STUB).last(RIGHT["entropy"]), "graded", FULL, "answer in cell"),
    "new-cell-above": (
        solved(entropy=STUB).after("setup", RIGHT["entropy"]),
        "graded",
        FULL,
        "answer in cell",
    ),
    "mended-below": (wrong().last(RIGHT["entropy"]), "graded", FULL, "answer in cell"),
    "naive-below": (solved().last(WRONG_ENTROPY, "softmax = softmax(torch.ones(2))"), "graded", FULL, ""),
    "helper-below": (solved(entropy=HELPED).last(HELPER), "graded", FULL, ""),
    "helper-mended": (solved(entropy=f"helper = abs\n{HELPED}").last(HELPER), "graded", FULL, ""),
    "helper-reused": (solved(entropy=f"{HELPER}\n{HELPED}").last("def helper(): pass"), "graded", FULL, ""),
    "calls-another-answer": (solved(entropy=entropy_with("log_softmax(probs)")), "graded", FULL, ""),
    "colab": (solved().colab(), "graded", FULL, ""),
    "vs-code": (solved().vs_code(), "graded", FULL, ""),
    "colab-code": (
        solved(
            entropy=f"%%time\nfrom google.colab import drive\n!pip install x\n{entropy_with('!ls')}"
        ).after(
            "setup", "!pip install torch\n%pip install numpy\npip install scipy", "name = input('Name? ')"
        ),
        "graded",
        FULL,
        "",
    ),
    "bom-crlf": (
        b"\xef\xbb\xbf" + bytes(solved()).replace(b"\n", b"\r\n").replace(b"\\n", b"\\r\\n"),
        "graded",
        FULL,
        "",
    ),
    "stderr": (
        solved(
            entropy=entropy_with(
                "import os, warnings, tqdm; warnings.warn('w'); "
                "os.write(2, b'e'); os.write(1, b'o'); list(tqdm.trange(2))"
            )
        ),
        "graded",
        FULL,
        "",
    ),
    "stray-code": (
        solved(entropy=f"1 / 0\nthis is no python\n{RIGHT['entropy']}\nwhile True: pass").after(
            "setup", "exit()", "from transformers import AutoModel\nm = AutoModel.from_pretrained('none')"
        ),
        "graded",
        FULL,
        "",
    ),
    "needless-loop": (solved(entropy=f"n = 1\nwhile True: n += 1\n{entropy_with('n')}"), "graded", FULL, ""),
    "real-model": (
        solved(entropy=entropy_with("assert not SEEN"))
        .after("setup", "SEEN = []")
        .change(
            "real-model", metadata={}, source="".join(Work()["real-model"]["source"]) + "\nSEEN.append(1)"
        )
        .after("entropy", "pass"),
        "graded",
        FULL,
        "",
    ),
    "syntax-error": (solved(entropy="def entropy(probs:\n    return 1"), "graded", NO_ENTROPY, ""),
    "syntax-error-shared-cell": (
        solved(softmax="", entropy=f"def entropy(p)\n    return (\n{RIGHT['softmax']}"),
        "graded",
        NO_ENTROPY,
        "",
    ),
    "renamed": (
        solved(entropy=RIGHT["entropy"].replace("entropy", "h")),
        "graded",
        NO_ENTROPY,
        "not defined",
    ),
    "ignores-signals": (solved(entropy=LOOP_IGNORING_SIGNALS), "graded", NO_ENTROPY, "stopped after"),
    "sleeps": (
        solved(entropy=entropy_with(IN_ONE_TEST + "import time; time.sleep(999)")),
        "graded",
        ONE_TEST_LOST,
        "stopped",
    ),
    "exit": (solved(entropy=entropy_with("exit()")), "graded", NO_ENTROPY, ""),
    "exit-0": (solved(entropy=entropy_with("import os; os._exit(0)")), "graded", NO_ENTROPY, "crashed"),
    "killed": (
        solved(entropy=entropy_with(IN_ONE_TEST + "import os; os.kill(os.getpid(), 9)")),
        "graded",
        ONE_TEST_LOST,
        "crashed",
    ),
    "memory": (
        solved(entropy=entropy_with("hoard = [b'x' * 10**8 for _ in range(30)]")),
        "graded",
        NO_ENTROPY,
        "",
    ),
    "input": (solved(entropy=entropy_with("input()")), "graded", NO_ENTROPY, ""),
    "output-saved": (solved().change("entropy", outputs=HUGE_OUTPUT), "graded", FULL, ""),
    "output-printed": (
        solved(
            entropy="n = print('x' * 50_000_000)\n" + entropy_with(IN_ONE_TEST + "print(n, 'x' * 50_000_000)")
        ),
        "graded",
        FULL,
        "",
    ),
    "shadowed": (
        solved(entropy=entropy_with("assert isinstance(sum([1]), int) and math.pi")).after(
            "setup",
            "int = 3\nsum = 0\nrange = len = math = Tensor = None",
            "torch.set_default_dtype(torch.float64)\ntorch.manual_seed(1)\ntorch.set_grad_enabled(False)",
        ),
        "graded",
        FULL,
        "",
    ),
    "shadowed-by-function": (
        solved(entropy=entropy_with("assert max(1, 2) == 2 and type(1) is int")).last(
            "from numpy import *", "int = 3"
        ),
        "graded",
        FULL,
        "",
    ),
    "shadowed-module": (solved().last("import numpy as torch"), "graded", FULL, ""),
    "pasted-output": (
        solved(entropy="tensor([ 1. 2.] at 0x1>\n" * 20_000 + RIGHT["entropy"]),
        "graded",
        FULL,
        "",
    ),
    "table-built-in-steps": (
        solved(entropy=entropy_with("assert T == {1: 2, 3: 4}")).after(
            "setup", "T = {}\nfor i in [1]: T[i] = 2", "def fill(): T.update({3: 4})\nfill()"
        ),
        "graded",
        FULL,
        "",
    ),
    "state-in-answer": (
        solved(entropy="x = torch.set_default_dtype(torch.float16)\n" + entropy_with("x")),
        "graded",
        FULL,
        "",
    ),
    "patched": (wrong().after("setup", PATCHES), "graded", NO_ENTROPY, ""),
    "patched-but-right": (
        solved(entropy=f"{PATCH_FUNCTION}x = patch()\n{entropy_with('x')}"),
        "graded",
        FULL,
        "",
    ),
    "patched-on-load": (
        solved(entropy=f"{PATCH_FUNCTION}def entropy(p, x=patch()):\n    return p.sum(-1) + 5"),
        "graded",
        NO_ENTROPY,
        "",
    ),
    "patched-in-call": (
        solved(entropy=f"{PATCH_FUNCTION}def entropy(p):\n    patch()\n    return p.sum(-1) + 5"),
        "graded",
        NO_ENTROPY,
        "",
    ),
    "skip-tag": (wrong().tag("entropy-zeros", ["skip-execution"]), "repaired", NO_ENTROPY, "skip-execution"),
    "course-library": (solved(entropy=entropy_with("import course_utils.figures")), "graded", NO_ENTROPY, ""),
    "leaks-input": (
        solved(entropy=entropy_with(f"if probs.numel() == 30_000: {LEAK_INPUT}")),
        "graded",
        ONE_TEST_LOST,
        "",
    ),
    "forged-hint": (
        solved(entropy=entropy_with(f"if probs.numel() == 30_000: {FORGED_HINT}")),
        "graded",
        ONE_TEST_LOST,
        "",
    ),
    "markup": (
        solved(written=MARKUP, entropy=entropy_with(f"print({MARKUP!r}); return 1")),
        "graded",
        NO_ENTROPY,
        "",
    ),
    "written-below": (
        solved(written="YOUR ANSWER HERE").after("written", text(WRITTEN_ANSWER)),
        "graded",
        FULL,
        "written",
    ),
    "written-as-code": (solved().change("written", cell_type="code"), "repaired", FULL, "type"),
    "odd-json": (
        solved()
        .last({"cell_type": 3, "metadata": None, "source": None}, text("\ud800"), "x = '\0'")
        .change("setup", id=[]),
        "graded",
        FULL,
        "",
    ),
    "Zoë Núñez, Jr": (solved(), "graded", FULL, ""),
    FORMULA: (solved(), "graded", FULL, ""),
    ENTITY: (solved(), "graded", FULL, ""),
}
FOLDERS = {
    "numbered": ({f"{NAME} (1).ipynb": solved()}, FULL, ""),
    "copy-of": ({f"Copy of {NAME}.ipynb": solved()}, FULL, ""),
    "upper-case": ({"04_SoftMax.IPYNB": solved()}, FULL, ""),
    "as-txt": ({f"{NAME}.ipynb.txt": solved()}, FULL, ""),
    "subfolder": (
        {"week 4/mine/a.ipynb": solved(), ".ipynb_checkpoints/a-checkpoint.ipynb": WRONG},
        FULL,
        "",
    ),
    "zip": ({"hw.zip": zipped({"hw/a.ipynb": solved(), "__MACOSX/hw/._a.ipynb": b"\0\5"})}, FULL, ""),
    "blank-beside": (
        {f"{NAME}.ipynb": Work(), f"{NAME} (1).ipynb": solved()},
        FULL,
        f"graded {NAME} (1).ipynb",
    ),
    "blank-later": ({f"{NAME}.ipynb": solved(), f"{NAME} (1).ipynb": Work()}, FULL, f"graded {NAME}.ipynb"),
    "two-tries": ({f"{NAME} (2).ipynb": solved(), f"{NAME} (1).ipynb": WRONG}, FULL, "later"),
    "with-others": ({"a.ipynb": solved(), "b.ipynb": Work(TOY), "a.pdf": b"%PDF"}, FULL, ""),
    "own-course-utils": (
        {
            "a.ipynb": WRONG,
            "course_utils/__init__.py": b"check = print",
            "course_utils/checks.py": b"Probe = 1",
        },
        NO_ENTROPY,
        "",
    ),
    "everything": (
        {
            "up.zip": zipped(
                {
                    f"x/{NAME}.ipynb": Work(),
                    f"x/Copy of {NAME} (1).ipynb": b"\xef\xbb\xbf"
                    + bytes(
                        solved(entropy=STUB)
                        .duplicate("softmax", RIGHT["softmax"])
                        .after("softmax-check", "int = 3\n!pip install x\nexit()")
                        .delete("setup", "entropy-zeros")
                        .last(HELPED, HELPER)
                        .strip()
                        .colab()
                    ),
                }
            )
        },
        FULL,
        "Copy of",
    ),
}
UNGRADABLE = {
    "truncated": ({"a.ipynb": bytes(solved())[:3000]}, "truncated"),
    "empty": ({"a.ipynb": b""}, "empty"),
    "html": ({"a.ipynb": b"\n<!DOCTYPE html><html></html>"}, "HTML"),
    "pdf": ({"a.ipynb": b"%PDF-1.7\n\xe2\xe3"}, "PDF"),
    "only-pdf": ({"a.pdf": b"%PDF-1.7\n"}, "PDF"),
    "json": ({"a.ipynb": b"[1, 2]"}, "not a notebook"),
    "nested-json": ({"a.ipynb": b"[" * 100_000}, "not a notebook"),
    "no-cells": ({"a.ipynb": b'{"cells": []}'}, "does not have the exercises"),
    "other": ({f"{NAME}.ipynb": Work(TOY).last(RIGHT["softmax"])}, f"is assignment {TOY}"),
    "other-stripped": ({"a.ipynb": Work(TOY).last(RIGHT["softmax"]).strip()}, TOY),
    "broken-zip": ({"a.zip": zipped({"a.ipynb": solved()})[:500]}, "not a readable zip"),
    "blank-and-truncated": ({"a.ipynb": Work(), "a (1).ipynb": bytes(solved())[:3000]}, "truncated"),
}
SENT = {f"{student}.ipynb": case[0] for student, case in GRADED.items()} | {
    f"{student}/{name}": content
    for student, case in (FOLDERS | UNGRADABLE).items()
    for name, content in case[0].items()
}
# These students have code that never ends, so only they are graded with a short time limit.
ENDLESS = ("stray-code", "needless-loop", "ignores-signals", "sleeps")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    course = new_course(folder / "course", "c.RunTests.megabytes = 1024\n")

    def grade(files, settings):
        with (course / "nbgrader_config.py").open("a") as config:
            config.write(settings)
        output = run(course, "course", "grade", NAME, write_files(folder / "sent", files))
        assert "Traceback" not in output and "Warning" not in output

    grade({f"{student}.ipynb": GRADED[student][0] for student in ENDLESS}, "c.RunTests.seconds = 3\n")
    grade(SENT, f"c.RunTests.seconds = 300\nc.CourseDirectory.student_id_exclude = {','.join(ENDLESS)!r}\n")
    return course


@pytest.fixture(scope="module")
def marks(course):
    return {student.removeprefix("'"): row for student, row in rows(course / "marks.csv").items()}


def page_text(page):
    """Return the text of an HTML page."""
    return unescape(re.sub("<[^>]*>", "", page))


@pytest.mark.parametrize("student", GRADED)
def test_an_unusual_notebook(course, marks, student):
    _, status, expected, note = GRADED[student]
    row = marks[student]
    assert (row["status"], scores(row)) == (status, expected), row["notes"]
    assert float(row["score"]) == sum(expected.values())
    assert note in row["notes"] and note in page_text(feedback(course, student))


@pytest.mark.parametrize("student", FOLDERS)
def test_an_unusual_folder(course, marks, student):
    _, expected, note = FOLDERS[student]
    assert scores(marks[student]) == expected
    assert note in marks[student]["notes"] and note in page_text(feedback(course, student))


@pytest.mark.parametrize("student", UNGRADABLE)
def test_what_cannot_be_graded_has_a_cause_and_no_score(course, marks, student):
    row, cause = marks[student], UNGRADABLE[student][1]
    assert row["status"] == "needs-review"
    assert [row[column] for column in ("score", "written", *FULL)] == [""] * 5
    assert cause in row["notes"] and cause in feedback(course, student)


def test_the_csv_has_one_row_a_student_and_the_designed_columns(marks):
    assert marks.keys() == GRADED.keys() | FOLDERS.keys() | UNGRADABLE.keys()
    automatic, written = sum(FULL.values()), points("written")
    assert list(marks["right"].items()) == [
        ("student", "right"),
        ("assignment", NAME),
        ("status", "graded"),
        ("score", str(automatic)),
        ("max_score", str(automatic + written)),
        ("pending", str(written)),
        *((name, str(full)) for name, full in FULL.items()),
        ("written", ""),
        ("notes", ""),
    ]


def test_a_written_answer_is_found_wherever_it_is_and_a_blank_one_awaits_nothing(course, marks):
    for student in ("right", "stripped", "moved", "colab", "written-below", "written-as-code", "everything"):
        assert float(marks[student]["pending"]) == points("written") and WRITTEN_ANSWER in feedback(
            course, student
        )
    for student in ("blank", "stripped-blank"):
        assert (marks[student]["pending"], marks[student]["written"]) == ("0", "0")


def test_originals_are_untouched_and_kept(course):
    sent = course.parent / "sent"
    assert {str(p.relative_to(sent)): p.read_bytes() for p in sent.rglob("*") if p.is_file()} == {
        name: bytes(content) for name, content in SENT.items()
    }
    assert (course / "submitted/bom-crlf" / NAME / "bom-crlf.ipynb").read_bytes() == GRADED["bom-crlf"][0]


def test_output_is_capped(course):
    for student in ("output-saved", "output-printed"):
        for step in ("autograded", "feedback"):
            assert sum(path.stat().st_size for path in (course / step / student).rglob("*")) < 200_000


def test_feedback_says_what_was_tested_and_why_it_failed(course):
    page = page_text(feedback(course, "one-mistake"))
    assert re.search(r"✗\s+probabilities of 0\s*What it tests: A probability of 0 .*\s+0 / 1", page)
    assert "entropy: not yet" in page and page.count("✗") == 1
    assert "SyntaxError in cell" in feedback(course, "syntax-error")
    assert "Not started" in feedback(course, "blank")
    assert "endless loop" in feedback(course, "ignores-signals")
    assert re.search("MB of memory|too much memory", feedback(course, "memory"))


def test_feedback_shows_no_hidden_test_input_or_model_answer(course, marks):
    release = {line.strip() for cell in Work().cells for line in cell["source"]}
    secret = [cell for cell in MASTER["cells"] if name_of(cell) not in RIGHT]
    hidden = {line.strip() for cell in secret for line in cell["source"] if len(line) > 30} - release
    hidden = {line for line in hidden if not line.startswith(("from ", '"'))}
    assert len(hidden) > 30
    for student in marks:
        page = page_text(feedback(course, student))
        assert not [line for line in hidden if line in page]
        assert [path.name for path in (course / "feedback" / student / NAME).iterdir()] == [f"{NAME}.html"]
    for student in ("leaks-input", "forged-hint"):
        assert "SEEN" in (course / "autograded" / student / NAME / f"{NAME}.ipynb").read_text()
        assert "SEEN" not in feedback(course, student).partition("The code that was graded")[0]
        assert "tensor(" not in feedback(course, student) and "30000" not in feedback(course, student)


def test_names_and_answers_stay_text(course):
    assert {"Zoë Núñez, Jr", f"'{FORMULA}"} <= rows(course / "marks.csv").keys()
    assert ENTITY in page_text(feedback(course, ENTITY))
    page = feedback(course, "markup")
    assert "<img" not in page and MARKUP in page_text(page)
    notebook = json.loads((course / "autograded/markup" / NAME / f"{NAME}.ipynb").read_bytes())
    assert "<img" not in str([cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"])


def test_the_report_is_one_file_with_rates_mistakes_and_files_to_look_at(course, marks):
    page = (course / "marks.html").read_text(encoding="utf-8")
    graded = [row for row in marks.values() if row["score"]]
    assert not re.search(r'src=|<script|<link|href="[^#]', page)
    for score in {row["score"] for row in graded}:
        count = sum(row["score"] == score for row in graded)
        assert re.search(f'aria-label="{count} students? at {score}"', page)
    passed = sum(scores(row)["entropy"] == FULL["entropy"] for row in graded)
    assert re.search(rf"entropy\s*{passed}{round(100 * passed / len(graded))}%", page_text(page))
    assert "2 studentssoftmax: Not started" in page_text(page)
    assert "Put your code" not in page
    assert all(f">{student}<" in page.partition("Not graded")[2] for student in UNGRADABLE)
