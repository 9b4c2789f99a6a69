"""Intervals, shares, and the tables and figures that show them."""

import math
import re
import shutil
from dataclasses import asdict

import pandas as pd
import pytest
from scipy import stats

from course_utils.experiments import COURSE_RESULTS
from course_utils.experiments.metrics import score
from course_utils.experiments.plan import PRESETS, Settings
from course_utils.experiments.statistics import paired, readings
from course_utils.experiments.store import unfinished
from course_utils.experiments.tables import (
    Results,
    accuracy_table,
    best_recipe,
    load_results,
    predictions,
    quoted_table,
    share_table,
    true_labels,
)
from course_utils.figures.results import differences_picture
from course_utils.models import BERT, DISTILROBERTA, ROBERTA
from tests.mirror import needs_mirror

BASE = pd.Series([60.0, 70.0, 80.0])


def runs(source="ours", train_size=1000, **methods):
    shared = {"task": "t", "model": "m", "metric": "F1", "majority": 5, "tokens_saved": 0, "source": source}
    shared |= asdict(Settings(train_size))
    return pd.DataFrame(
        shared | {"method": method, "seed": seed, "score": value}
        for method, values in methods.items()
        for seed, value in enumerate(values)
    )


def test_the_interval_is_paired_by_seed_whatever_the_order():
    arm = pd.Series({2: 82.5, 0: 62.0, 1: 71.5, 7: 0.0})
    expected = stats.ttest_rel([62.0, 71.5, 82.5], BASE).confidence_interval()
    assert paired(arm, BASE) == pytest.approx((2, *expected))
    assert [paired(*pair).verdict for pair in [(arm, BASE), (BASE, arm)]] == ["better", "worse"]
    assert paired(BASE + [3, -1, 1], BASE).verdict == "can't be told from 0"  # noqa: RUF005
    assert paired(BASE[:1] + 9, BASE).verdict == "too few seeds"


def test_no_share_is_given_of_a_gain_within_noise():
    clear, noisy = pd.Series([64.0, 74.5, 83.5]), pd.Series([69.0, 68.0, 85.0])
    assert readings(BASE + 1, BASE, clear) == pytest.approx((71 / 74, 1 / 4))
    assert math.isnan(readings(BASE + 1, BASE, noisy)[1])
    table = share_table(runs(unadapted=BASE, mean=BASE + 1, dapt=clear, tapt=noisy))
    assert table.xs("mean", level=2).to_numpy().tolist() == [
        ["95.9%", "25%"],
        ["95.9%", "none: tapt has no clear gain"],
    ]


def test_any_method_can_be_the_one_to_compare_with():
    table = accuracy_table(runs(unadapted=BASE, mean=BASE - 3, projection=BASE + 1), against="mean")
    assert table.difference.tolist() == ["+3.0 [+3.0, +3.0]", "", "+4.0 [+4.0, +4.0]"]


def test_a_reference_that_was_not_run_is_named():
    assert set(accuracy_table(runs(unadapted=BASE, mean=BASE), against="Mean").verdict) == {
        "no run of 'Mean'"
    }
    mixed = pd.concat([runs(unadapted=[1], mean=[2]), runs("yours", mean=BASE)])
    assert accuracy_table(mixed).verdict.tolist()[1:] == ["too few seeds", "no run of 'unadapted'"]


@pytest.mark.parametrize(("seeds", "verdict"), [(1, "too few seeds"), (3, "better")])
def test_every_comparison_of_unlike_precisions_says_so(seeds, verdict):
    rows = runs(unadapted=BASE[:seeds], mean=BASE[:seeds] + 1, tied=BASE[:seeds] + 1)
    table = accuracy_table(rows.assign(precision=rows.method.map({"mean": "bfloat16"}).fillna("float32")))
    assert table.verdict.tolist()[1:] == [f"{verdict}, with unlike precisions", verdict]


def test_a_table_of_development_scores_shows_nothing_of_the_test_split():
    table = accuracy_table(runs(unadapted=BASE, mean=BASE - 3).assign(dev_score=7.0), "dev_score")
    assert list(table) == ["seeds", "development score", "difference", "verdict"]
    assert table["development score"].tolist() == ["7.0", "7.0"]


def test_the_recipe_is_chosen_on_our_development_scores_among_those_that_save_enough():
    ours, yours = runs(unadapted=[9], mean=[1], projection=[2], tied=[3]), runs("yours", projection=[0])
    rows = pd.concat([ours, yours]).assign(task="hpo", model=DISTILROBERTA, dev_score=[9, 7, 6, 8, 99])
    results = Results(rows, rows.assign(tokens_saved=[0, 20, 30, 19, 30]))
    assert best_recipe(results) == "mean"
    assert results.only("hpo", "tied projection").runs.score.tolist() == [3, 2, 0]
    assert results.measured("hpo", "projection").score == 2


@pytest.mark.parametrize("folder", ["my-reslts", ".", "my-results/runs.csv"])
def test_a_path_that_holds_no_results_is_named(tmp_path, folder):
    (tmp_path / "my-results").mkdir()
    shutil.copy(COURSE_RESULTS / "runs.csv", tmp_path / "my-results")
    with pytest.warns(UserWarning, match=re.escape(f"no runs.csv in {tmp_path / folder},")):
        assert set(load_results(tmp_path / folder).runs.source) == {"ours"}


@pytest.mark.filterwarnings("error")
def test_the_default_folder_may_be_missing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert set(load_results().runs.source) == {"ours"}


def test_our_runs_that_are_compared_share_their_precision():
    ours = load_results(COURSE_RESULTS).runs
    assert set(ours.groupby(["task", "model"]).precision.nunique()) == {1}


def test_runs_of_other_people_or_settings_are_never_pooled():
    others = [runs("yours", mean=[1]), runs(train_size=16, unadapted=[10], mean=[13])]
    mixed = pd.concat([runs(unadapted=BASE, mean=[58, 68.5, 77.5]), *others])
    table = accuracy_table(mixed).xs("mean", level=1)
    assert table[["seeds", "score", "difference"]].to_numpy().tolist() == [
        [3, "68.0", "-2.0 [-3.2, -0.8]"],
        [1, "1.0", ""],
        [1, "13.0", "+3.0"],
    ]
    assert "mean: -2.0 [-3.2, -0.8]; train_size 16, mean: +3.0" in differences_picture(mixed, "Title").alt


@pytest.mark.parametrize(("far", "reach"), [(0, 3.3), (20, 22)])
def test_wide_intervals_do_not_set_the_scale_and_no_mean_is_cut_off(monkeypatch, far, reach):
    monkeypatch.setattr("course_utils.figures.results.picture", lambda figure, _: figure.axes[0])
    wide = BASE + [-9, 0, 9]  # noqa: RUF005
    arms = runs(unadapted=BASE, mean=BASE + 1, tied=BASE - 1, random=wide, network=wide - far)
    assert differences_picture(arms, "Title").get_xlim() == pytest.approx((-reach, reach))


def test_plain_roberta_has_most_of_dapts_quoted_score():
    means = quoted_table().mean()
    assert round(100 * means.RoBERTa / means.DAPT, 1) == 96.7


@pytest.mark.parametrize("preset", ["quick", "cpu", "questions", "faithful", "long", "base"])
def test_our_results_hold_the_whole_preset(preset):
    assert not unfinished(PRESETS[preset], COURSE_RESULTS)


@pytest.mark.parametrize(
    ("task", "model", "count"),
    [
        ("hpo-long", DISTILROBERTA, 15),
        ("hpo-long", BERT, 6),
        pytest.param("scierc", ROBERTA, 6, marks=needs_mirror),
        pytest.param("chemprot", ROBERTA, 9, marks=needs_mirror),
    ],
)
def test_the_stored_predictions_give_the_stored_scores(task, model, count):
    runs = load_results(COURSE_RESULTS).runs.query("task == @task and model == @model")
    truth = [[label] for label in true_labels(task)]
    assert len(runs) == count
    for _, run in runs.iterrows():
        assert score(run.metric, truth, [[label] for label in predictions(run)]) == pytest.approx(
            run.score, abs=1e-3
        )


def test_our_runs_are_planned_ones_and_their_baselines_beat_the_majority_class():
    ours = load_results(COURSE_RESULTS).runs
    planned = {
        (arm.task, arm.model, arm.method, seed, *asdict(arm.settings).values())
        for arms in PRESETS.values()
        for arm in arms
        for seed in arm.seeds
    }
    key = ["task", "model", "method", "seed", *asdict(Settings())]
    assert set(ours[key].itertuples(index=False, name=None)) <= planned
    baselines = ours[ours.method == "unadapted"]
    assert len(baselines) and (baselines.score > baselines.majority + 10).all()
