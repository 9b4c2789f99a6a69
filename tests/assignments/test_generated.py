"""Generated cases, and the calls that a failure shows."""

import textwrap

import pytest
import torch

from course_utils.checks import CHECKS, CheckFailed, Probe
from course_utils.checks.compare import Tolerance, matches
from course_utils.checks.generated import GENERATORS, Draw, cases, generated
from course_utils.checks.runner import check_as
from course_utils.checks.subtests import isolated_torch_state, list_subtests, run_subtests
from tests.assignments.typing_in import failure_of, master_cells, notebook_with


@pytest.mark.parametrize("exercise", CHECKS)
def test_every_call_that_can_be_shown_runs_when_pasted(exercise, monkeypatch):
    trials, names = [], notebook_with(exercise, master_cells()[exercise][1])

    def recorded_call(probe, *args, call=Probe.__call__, **kwargs):
        trials.append(call(probe, *args, **kwargs))
        return trials[-1]

    monkeypatch.setattr(Probe, "__call__", recorded_call)
    with isolated_torch_state():
        assert not any(run_subtests(Probe(exercise, names[exercise]), list_subtests(exercise)).values())
    assert trials
    for call, trial in {trial.call: trial for trial in trials if trial.error is None}.items():
        lines, _, last = call.rpartition(f"\n{trial.probe.exercise}(")
        exec(textwrap.dedent(lines), names)
        result = eval(f"{trial.probe.exercise}({last}" if lines else call, names)
        if exercise not in ("sample", "verify_guess") and not isinstance(result, torch.nn.Module):
            in_order = sorted(result, key=repr) if exercise == "segmentations" else result
            wanted = sorted(trial.result, key=repr) if exercise == "segmentations" else trial.result
            assert matches(in_order, wanted, Tolerance(0.02, 0.01)), call


@pytest.mark.parametrize("exercise", CHECKS)
def test_the_reference_passes_many_more_cases_than_the_check_draws(exercise):
    reference, (generator, _) = (
        notebook_with(exercise, master_cells()[exercise][1])[exercise],
        GENERATORS[exercise],
    )
    made = [case for seed in range(5000, 5300) if (case := generator(Draw(seed)))]
    assert len(made) > 30
    with isolated_torch_state():
        for case in made:
            case(Probe(exercise, reference, strict=True), "")


@pytest.fixture
def total(monkeypatch):
    monkeypatch.setitem(CHECKS, "total", [])
    monkeypatch.setitem(GENERATORS, "total", None)

    @cases("total")
    def any_list(draw):
        numbers = draw.several(lambda: draw.integer(0, 99), 0, 12)
        numbers += [-1] if draw.maybe("negative") else []
        return lambda probe, hint: probe(numbers).gives(sum(numbers), hint)


def test_a_failure_is_shrunk(total):
    with pytest.raises(CheckFailed, match=r"total\(\[50\]\)\n  gave +0\n  expected +50\n"):
        check_as("total", lambda numbers: sum(n for n in numbers if n < 50))


def test_a_hidden_test_draws_only_its_own_aspects(total):
    without_negatives = Probe("total", lambda numbers: sum(map(abs, numbers)))
    generated(without_negatives, "Add them.", seed=1)
    with pytest.raises(AssertionError, match=r"total\(\[-1\]\)"):
        generated(without_negatives, "Add them.", "negative", seed=1)


@pytest.mark.parametrize(
    ("exercise", "right", "wrong"),
    [
        ("train_bpe", "min(repeated)", "min(repeated, key=lambda r: (r[0], sum(r[1])))"),
        ("bpe_encode", "text.encode()", "text.rstrip(' ').encode()"),
        ("bpe_decode", "decode(errors", "decode('utf-8-sig', errors"),
    ],
)
def test_a_narrow_mistake_sees_no_green_check(exercise, right, wrong):
    source = master_cells()[exercise][1]
    assert right in source and failure_of(exercise, source.replace(right, wrong))
