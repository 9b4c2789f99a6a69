"""Where a student could get stuck: endless loops, interrupts, overwritten names, bans and Validate."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.cells import grade_id, is_answer
from tests.assignments.typing_in import ROOT, failure_of, notebook_with

ENDLESS = """\
def entropy(probs):
    n = 0
    while True:
        try:
            n += 1
        except Exception:
            pass"""
SCRIPTED = "def f(x: Tensor):\n    return x.softmax(-1)\n"


@pytest.fixture
def short_time_limit(monkeypatch):
    monkeypatch.setattr("course_utils.checks.runner.CALL_SECONDS", 0.2)


@pytest.mark.parametrize(
    "source",
    [
        ENDLESS,
        "def entropy(probs):\n    while True: pass",
        "def entropy(probs):\n    return sum(1 for _ in iter(int, 1))",
        "def entropy(probs, n=60):\n    return n and entropy(probs, n - 1) + entropy(probs, n - 1)",
    ],
)
def test_an_endless_answer_is_stopped_at_its_line(short_time_limit, source):
    failure = failure_of("entropy", source)
    assert failure.state == "state.stopped" and "endless loop" in failure.hint
    assert re.search(r"\n  at +line \d", str(failure))


def test_a_slow_import_is_not_taken_for_an_endless_loop(short_time_limit):
    """Libraries run code with `exec` while they load, and that code has no file."""
    loading = "import time\nend = time.thread_time() + 0.4\nwhile time.thread_time() < end: pass"
    source = f"def entropy(p, done=[]):\n    done or exec({loading!r}, {{}})\n    done.append(1)\n"
    assert failure_of("entropy", source + "    return torch.special.entr(p).sum(-1)") is None


def test_progress_goes_on_past_an_endless_loop_and_an_overwritten_name(short_time_limit, capsys):
    notebook_with("entropy", f"{ENDLESS}\nsoftmax = 0.5\nprogress()")
    states = {line.split()[1]: line.split()[2] for line in capsys.readouterr().out.splitlines()[:3]}
    assert states == {"entropy": "stopped", "softmax": "overwritten:", "log_softmax": "not"}


def test_an_overwritten_function_is_named():
    with pytest.raises(
        AssertionError, match=r"`top_p` is no longer your function: a cell overwrote it with 0\.9"
    ):
        notebook_with("top_p", "def top_p(logits, p): ...\ntop_p = 0.9\ncheck(top_p)")


def test_an_answer_is_found_under_a_decorator_that_hides_its_name(capsys):
    notebook_with("entropy", "entropy = lambda p: torch.special.entr(p).sum(-1)\ncheck(entropy)")
    assert capsys.readouterr().out.startswith("entropy: all")


def test_in_a_kernel_an_interrupt_is_two_lines_and_a_slip_is_found_in_the_cell():
    cells = [
        "import os, signal, time, torch\nfrom course_utils import check",
        "def entropy(probs):\n    os.kill(os.getpid(), signal.SIGINT); time.sleep(600)",
        "check(entropy)",
        "%%time\ndef count_pairs(ids):\n    return {}",
        "big = torch.randn(900, 900) @ torch.randn(900, 900)\n\ndef count_pairs(ids):\n    counts = {}\n"
        "    for pair in zip(ids, ids[1:]):\n        counts[pair] = counts.get(pair, 0) + 1\n"
        "        return counts",
        "check(count_pairs)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, allow_errors=True).execute()
    [interrupt], [slip] = notebook.cells[2].outputs, notebook.cells[5].outputs
    assert interrupt.traceback[0] == "The check was interrupted." and len(interrupt.traceback) == 2
    assert "line 2: os.kill" in interrupt.traceback[1]
    assert (
        slip.traceback[-2:][0] == "  at        line 7: return counts"
        and "inside the loop" in slip.traceback[-1]
    )


@pytest.mark.parametrize(
    "source",
    [
        "@torch.jit.script\ndef softmax(x: Tensor, dim: int = -1):\n    return x.softmax(dim)",
        f"@torch.jit.script\n{SCRIPTED}def softmax(x, **_):\n    return f(x)",
        f"{SCRIPTED}def softmax(x, **_):\n    return torch.jit.script(f)(x)",
    ],
)
@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_torchscript_hides_no_banned_call(source):
    assert failure_of("softmax", source).cause == "slip.ruled-out"


def test_a_library_may_be_imported_and_may_not_do_the_exercise():
    start = "def top_k(logits, k):\n    from transformers import TopKLogitsWarper\n"
    own = "    return logits.where(logits >= logits.topk(min(k, logits.shape[-1]))[0][..., -1:], -math.inf)"
    assert failure_of("top_k", start + own) is None
    assert failure_of("top_k", start + "    return TopKLogitsWarper(k)(None, logits)").cause == "slip.library"
    with_scipy = (
        "from scipy.special import entr\ndef entropy(p): return torch.tensor(entr(p.numpy())).sum(-1)"
    )
    assert failure_of("entropy", with_scipy) is None


@pytest.mark.parametrize("folder", [".", "release/04_softmax", "source"])
def test_the_hand_in_command_works_wherever_the_terminal_starts(course, monkeypatch, folder):
    [command] = re.findall(r"`course (check [^`]+)`", course.release.read_text("utf-8"))
    monkeypatch.chdir(folder)
    assert "0 of 3 exercises pass" in course.run(*command.split()).output
    assert course.run("check", "backup/04_softmax.ipynb").exit_code == 2


@pytest.mark.slow
def test_validate_reports_each_failed_check_with_no_configuration(tmp_path):
    (tmp_path / "home/04_softmax").mkdir(parents=True)
    notebook = nbformat.read(ROOT / "release/04_softmax/04_softmax.ipynb", 4)
    master = nbformat.read(ROOT / "source/04_softmax/04_softmax.ipynb", 4)
    right = {grade_id(cell): cell.source for cell in master.cells if is_answer(cell)} | {
        "written": "Because."
    }

    def validated(answers):
        for cell in notebook.cells:
            cell.source = answers.get(grade_id(cell), cell.source)
        nbformat.write(notebook, tmp_path / "home/04_softmax/04_softmax.ipynb")
        command = [Path(sys.executable).with_name("nbgrader"), "validate", "04_softmax/04_softmax.ipynb"]
        variables = {**os.environ, "JUPYTER_CONFIG_DIR": str(tmp_path / "empty")}
        return subprocess.run(
            command, cwd=tmp_path / "home", env=variables, capture_output=True, text=True
        ).stdout

    said = validated(
        {"softmax": "def softmax(logits)", "entropy": right["entropy"].replace("log()", "log2()")}
    )
    assert "Success" not in said and "log_softmax: not started" in said and "in bits" in said
    assert "NameError" in said and "FAILED ON 4 CELL(S)" in said  # Three checks, and the written answer.
    assert "Success" in validated(right)
    uninstall = "import importlib.util\nimportlib.util.find_spec = lambda name: None"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(uninstall))
    assert "This kernel lacks the course" in validated(right)
