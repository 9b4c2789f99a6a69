"""A verdict at the paper's scale needs a matched baseline, and allows for the luck of the test examples."""

import random
import shutil
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.data.labelled import Labelled
from course_utils.errors import CourseError
from course_utils.experiments import COURSE_RESULTS
from course_utils.experiments.guesses import MARGINS
from course_utils.experiments.metrics import resampled_scores, score
from course_utils.experiments.plan import PRESETS, SHORT
from course_utils.experiments.statistics import examples_margin
from course_utils.experiments.store import ADAPTATIONS, PREDICTIONS, RUNS, WORK, add_row, run_name
from course_utils.experiments.tables import Results, accuracy_table, differences, load_results, predictions
from course_utils.experiments.tasks import TASKS, Splits
from course_utils.experiments.verdicts import margins_table, verdict_table
from course_utils.figures.results import differences_picture
from course_utils.models import ROBERTA
from tests.mirror import needs_mirror

TRUTH = ["a", "b"] * 100
SOUND = "sound: reaches 79.9 (published 81.9)"


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes a ChemProt arm of `base`, whose seeds get the first so many test examples right."""
    splits = Splits([], [], [Labelled("text", label) for label in TRUTH])
    monkeypatch.setitem(TASKS, "chemprot", replace(TASKS["chemprot"], read=lambda: splits))
    for folder in (WORK, PREDICTIONS):
        (tmp_path / folder).mkdir()

    def write(method, *right, settings=SHORT, precision="float32"):
        [arm] = [arm for arm in PRESETS["base"] if (arm.task, arm.method) == ("chemprot", method)]
        arm, shared = replace(arm, settings=settings), arm.name | {"seconds": 1, "tokens_saved": 0}
        add_row(tmp_path, ADAPTATIONS, shared | {"tokens_added": 0 if method == "unadapted" else 4321})
        for seed, count in enumerate(right):
            scores = {"seed": seed, "metric": "micro-F1", "score": count / 2, "dev_score": 0, "majority": 50}
            add_row(tmp_path, RUNS, shared | scores | {"precision": precision} | asdict(settings))
            guesses = TRUTH[:count] + ["c"] * (len(TRUTH) - count)
            (tmp_path / PREDICTIONS / f"{run_name(arm, seed)}.txt").write_text("\n".join(guesses) + "\n")

    return write


def shown(folder):
    return verdict_table(load_results(folder)).loc["chemprot, yours, base"]


@pytest.mark.parametrize(
    ("baseline", "mean", "verdicts"),
    [
        ([160, 160, 160], [190, 190, 191], [SOUND, "better"]),
        ([190, 190, 191], [160, 160, 160], [SOUND, "worse"]),
        ([160, 160, 159], [190, 190, 191], ["too weak: 0.067 under 79.9", "inconclusive: no sound baseline"]),
        ([170, 170], [190, 190, 191], ["too few seeds", "inconclusive: no sound baseline"]),
        ([], [190, 190, 191], ["inconclusive: no sound baseline"]),
        ([170, 170, 170], [190, 190], [SOUND, "too few shared seeds"]),
    ],
)
def test_nothing_is_compared_before_the_baseline_matches(save, tmp_path, baseline, mean, verdicts):
    save("unadapted", *baseline)
    save("mean", *mean)
    table = shown(tmp_path)
    assert table.verdict.tolist() == verdicts
    assert bool(table.difference["mean"]) == (verdicts[-1] in ("better", "worse"))
    assert table["tokens added"]["mean"] == "4,321"


def test_seeds_that_agree_on_two_lucky_examples_show_no_gain(save, tmp_path):
    save("unadapted", 170, 170, 170)
    save("mean", 172, 172, 172)
    assert shown(tmp_path).verdict["mean"] == "can't be told from 0"
    shutil.rmtree(tmp_path / PREDICTIONS)
    assert shown(tmp_path).verdict["mean"] == "better, over seeds alone"


def test_arms_of_unlike_precision_are_said_to_be(save, tmp_path):
    save("unadapted", 160, 160, 160)
    save("mean", 190, 190, 191, precision="bfloat16")
    assert shown(tmp_path).verdict["mean"] == "better, with unlike precisions"


def test_files_that_an_editor_saved_give_the_same_table(save, tmp_path):
    save("unadapted", 160, 160, 160)
    save("mean", 190, 190, 191)
    clean = shown(tmp_path)
    for file, ending in [(tmp_path / RUNS, ",,,\n"), (next(tmp_path.rglob("*mean_1*.txt")), "\n")]:
        file.write_text(file.read_text() + ending, encoding="utf-8-sig", newline="\r\n")
    assert shown(tmp_path).equals(clean)


@pytest.mark.parametrize(
    "spoil",
    [lambda text: b"", lambda text: text.encode("utf-16"), lambda text: text.replace("c", "a").encode()],
    ids=["empty", "UTF-16", "of another run"],
)
def test_predictions_that_do_not_give_their_score_are_named(save, tmp_path, spoil):
    save("unadapted", 160, 160, 160)
    save("mean", 190, 190, 191)
    file = next(tmp_path.rglob("*mean_1*.txt"))
    file.write_bytes(spoil(file.read_text()))
    with pytest.raises(CourseError, match=f"{file.name} does not give its row's score of 95"):
        shown(tmp_path)


def test_a_run_that_was_cut_down_is_not_at_the_papers_scale(save, tmp_path):
    save("unadapted", 170, 170, 170, settings=replace(SHORT, test_size=200))
    assert not [study for study, _ in verdict_table(load_results(tmp_path)).index if "yours" in study]
    assert verdict_table(Results(*(table[:0] for table in vars(load_results(tmp_path)).values()))).empty


def test_the_command_ends_with_that_verdict_and_no_other(save, tmp_path):
    save("unadapted", 100, 100, 100)
    save("mean", 190, 190, 191)
    arguments = ["--preset", "base", "--task", "chemprot", "--method", "mean", "--out", str(tmp_path)]
    result = CliRunner().invoke(app, ["reproduce", *arguments])
    assert result.exit_code == 0, result.output
    assert "inconclusive" in result.output and "better" not in result.output


def test_your_run_gives_your_predictions_though_we_have_one_of_that_name(tmp_path):
    shutil.copytree(COURSE_RESULTS, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(WORK))
    for file in (tmp_path / PREDICTIONS).iterdir():
        file.write_text("mine\n")
    runs = load_results(tmp_path).only("hpo-long", "mean").runs.query("seed == 0")
    assert {run.source: len(predictions(run)) for _, run in runs.iterrows()} == {
        "ours": 1000,
        "yours": 1,
    }


@pytest.mark.parametrize("metric", ["micro-F1", "macro-F1"])
def test_a_resampled_score_is_the_score_of_those_examples(metric):
    chance = random.Random(0)
    truth, guesses = chance.choices("aaabbc", k=12), chance.choices("aabbd", k=12)
    draws = np.random.default_rng(0).integers(12, size=(30, 12))
    expected = [score(metric, *([labels[i] for i in row] for labels in (truth, guesses))) for row in draws]
    assert resampled_scores(metric, truth, guesses, draws).tolist() == pytest.approx(expected)


def test_the_margin_of_an_accuracy_is_the_binomial_one_and_shared_errors_cancel():
    flawed = TRUTH[:160] + ["c"] * 40
    binomial = 196 * (0.2 * 0.8 / 200) ** 0.5
    assert examples_margin("micro-F1", TRUTH, [TRUTH], [flawed]) == pytest.approx(binomial, rel=0.1)
    assert examples_margin("micro-F1", TRUTH, [flawed], [flawed]) == 0


def test_the_interval_is_the_one_that_lesson_06b_works_out():
    runs = load_results(COURSE_RESULTS).only("hpo-long", "unadapted mean").runs
    found = [accuracy_table(runs, examples=examples).difference.iloc[-1] for examples in (False, True)]
    assert found == ["-4.1 [-5.6, -2.5]", "-4.1 [-6.3, -1.8]"]


def test_any_two_arms_can_be_compared_over_the_examples(save, tmp_path):
    save("mean", 170, 170, 170)
    save("network", 172, 172, 172, 0)
    runs = load_results(tmp_path).runs.query("source == 'yours'")
    there, back = (
        differences(runs, against=against, examples=True).set_index("method").difference[method]
        for method, against in [("network", "mean"), ("mean", "network")]
    )
    binomial = 196 * (0.01 * 0.99 / 200) ** 0.5
    assert (there.mean, there.high - 1) == pytest.approx((1, binomial), rel=0.1)
    assert back == pytest.approx((-there.mean, -there.high, -there.low))
    assert accuracy_table(runs, examples=True).verdict.tolist() == ["no run of 'unadapted'"] * 2
    with pytest.raises(CourseError, match="for test scores"):
        differences(runs, "dev_score", examples=True)


@pytest.mark.parametrize("task", ["hpo", "ncbi-disease"])
def test_an_interval_that_cannot_cover_the_examples_says_so(task):
    runs = load_results(COURSE_RESULTS).only(task, "unadapted mean").runs
    plain, asked = (accuracy_table(runs, examples=examples).iloc[-1] for examples in (False, True))
    assert (asked.difference, asked.verdict) == (plain.difference, f"{plain.verdict}, over seeds alone")
    assert f"{plain.difference}, over seeds alone" in differences_picture(runs, "Title", examples=True).alt


@needs_mirror
def test_our_kept_margins_are_those_of_our_predictions():
    pd.testing.assert_frame_equal(
        margins_table(load_results(COURSE_RESULTS).runs), pd.read_csv(MARGINS), atol=1e-3
    )


def test_our_verdicts_need_no_data_set(monkeypatch):
    for name in ("chemprot", "scierc"):
        monkeypatch.setitem(TASKS, name, replace(TASKS[name], read=None))
    table = verdict_table(load_results(COURSE_RESULTS))
    assert table.verdict["chemprot, ours, base", "unadapted"] == SOUND
    scierc = table.loc["scierc, ours, base"]
    assert scierc.verdict["unadapted"].startswith("sound")
    assert scierc.difference["mean"] and "seeds alone" not in scierc.verdict["mean"]
    runs = load_results(COURSE_RESULTS).only("chemprot", "mean network", [ROBERTA]).runs
    assert differences(runs, against="mean", examples=True).caveats.tolist() == [[], []]
