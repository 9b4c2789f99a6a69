"""`course reproduce`, and the files that it keeps."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.commands.reproduce import Preset
from course_utils.experiments import COURSE_RESULTS, run
from course_utils.experiments.metrics import score
from course_utils.experiments.plan import PRESETS, PUBLISHED, Arm
from course_utils.experiments.store import RUNS, WORK, add_row, read_table, unfinished
from course_utils.experiments.tasks import TASKS


def reproduce(*arguments):
    return CliRunner().invoke(app, ["reproduce", *map(str, arguments)])


@pytest.fixture
def arm(tiny_model):
    return Arm("hpo", "frequency-250", tiny_model("roberta"), (0, 1)).cut_down(16)


def test_the_command_offers_every_preset():
    assert list(Preset) == list(PRESETS)


def test_quick_cut_down_runs_once_and_is_shown_beside_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = reproduce("--examples", 16)
    assert result.exit_code == 0, result.output
    assert "distilroberta-base, ours" in result.output and "yours, train_size 16" in result.output
    runs = pd.read_csv("my-results/runs.csv")
    assert list(runs.columns[:6]) == ["task", "model", "method", "seed", "metric", "score"]
    assert runs.method.tolist() == ["unadapted", "mean"]
    assert runs.tokens_saved[0] == 0 and runs.tokens_saved[1] > 20
    assert runs.score.between(0, 100).all() and (runs.seconds > 0).all() and "torch==" in runs.versions[0]
    assert not list(tmp_path.rglob("*.safetensors"))

    saved = Path("my-results/runs.csv").read_bytes()
    assert "2 of 2" in reproduce("--examples", 16).output
    assert Path("my-results/runs.csv").read_bytes() == saved


def test_the_precision_is_recorded_and_names_no_new_run(arm, tmp_path, monkeypatch):
    monkeypatch.setitem(PRESETS, "quick", [replace(arm, seeds=(0,))])
    assert reproduce("--out", tmp_path, "--bfloat16").exit_code == 0
    monkeypatch.setitem(PRESETS, "quick", [arm])
    assert reproduce("--out", tmp_path).exit_code == 0
    assert read_table(tmp_path, RUNS).precision.tolist() == ["bfloat16", "float32"]


def test_a_stopped_run_loses_only_itself_and_resumes_to_the_same_scores(arm, tmp_path, monkeypatch):
    def stop(_, seed, share):
        if seed == 1 and share > 0.5:
            raise KeyboardInterrupt

    list(run.run_arms([arm], tmp_path / "whole"))
    with pytest.raises(KeyboardInterrupt):
        list(run.run_arms([arm], tmp_path / "stopped", stop))
    assert unfinished([arm], tmp_path / "stopped") == [replace(arm, seeds=(1,))]
    monkeypatch.setattr("course_utils.experiments.prepare.adapt_model", None)  # its model was kept
    list(run.run_arms([arm], tmp_path / "stopped"))
    whole, resumed = (read_table(tmp_path / name, RUNS) for name in ("whole", "stopped"))
    assert whole.seed.tolist() == [0, 1]
    assert resumed[["seed", "score", "dev_score"]].equals(whole[["seed", "score", "dev_score"]])


def test_a_run_resumes_after_its_last_whole_epoch_with_the_same_predictions(arm, tmp_path):
    arm = replace(arm, seeds=(0,), settings=replace(arm.settings, epochs=4, patience=4, learning_rate=1e-2))
    shares = []

    def stop(_, seed, share):
        if seed == 0 and share > 0.6:
            raise KeyboardInterrupt

    list(run.run_arms([arm], tmp_path / "whole"))
    with pytest.raises(KeyboardInterrupt):
        list(run.run_arms([arm], tmp_path / "stopped", stop))
    list(run.run_arms([arm], tmp_path / "stopped", lambda _, seed, share: shares.append((seed, share))))
    assert [share for seed, share in shares if seed == 0] == [0, 5 / 8, 6 / 8, 7 / 8, 1]
    [whole], [resumed] = ((tmp_path / name / "predictions").iterdir() for name in ("whole", "stopped"))
    assert resumed.read_text() == whole.read_text()
    truth = [[example.label] for example in TASKS["hpo"].read().test[:16]]
    guesses = [[line] for line in whole.read_text().splitlines()]
    [row] = read_table(tmp_path / "stopped", RUNS).itertuples()
    assert row.score == pytest.approx(score("macro-F1", truth, guesses), abs=1e-3)


def test_finishing_an_arm_keeps_the_checkpoint_of_its_other_settings(arm, tmp_path):
    longer, shares = replace(arm, seeds=(0,), settings=replace(arm.settings, epochs=4)), []

    def stop(_, seed, share):
        if seed == 0 and share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(run.run_arms([longer], tmp_path, stop))
    list(run.run_arms([replace(arm, seeds=(0,))], tmp_path))
    list(run.run_arms([longer], tmp_path, lambda _, seed, share: shares.append((seed, share))))
    assert [share for seed, share in shares if seed == 0] == [0, 5 / 8, 6 / 8, 7 / 8, 1]
    assert not list(tmp_path.rglob("*.safetensors"))


def test_every_step_is_reported_as_done_so_that_the_time_left_counts_it(arm, tmp_path):
    shares = {}
    list(run.run_arms([arm], tmp_path, lambda _, seed, share: shares.update({seed: share})))
    assert shares == {None: 1, 0: 1, 1: 1}


def test_an_arm_in_other_hands_is_left_alone(arm, tmp_path):
    (tmp_path / WORK).mkdir()
    with FileLock(tmp_path / WORK / f"hpo-{Path(arm.model).name}-frequency-250-16.lock"):
        assert list(run.run_arms([arm], tmp_path)) == []
    assert unfinished([arm], tmp_path) == [arm]


def test_the_published_settings_run_for_a_few_steps(arm, tmp_path):
    assert {(len(each.seeds), each.settings) for each in PRESETS["paper"]} == {(5, PUBLISHED)}
    list(run.run_arms([replace(arm, seeds=(4,), settings=PUBLISHED).cut_down(16)], tmp_path))
    [row] = read_table(tmp_path, RUNS).itertuples()
    assert (row.seed, row.learning_rate, row.batch_size, row.epochs, row.patience) == (4, 2e-5, 16, 10, 3)


def test_a_file_that_a_spreadsheet_saved_is_resumed_and_keeps_its_own_columns(tmp_path):
    lines = (COURSE_RESULTS / RUNS).read_text(encoding="utf-8").replace(",0.0001,", ",1.00E-04,").splitlines()
    text = "\n".join([f"{lines[0]},my note", *(f"{line},007" for line in lines[1:]), ",,,", ""])
    (tmp_path / RUNS).write_text(text, encoding="utf-8-sig", newline="\r\n")
    shutil.copy(COURSE_RESULTS / "adaptations.csv", tmp_path)
    assert unfinished(PRESETS["quick"], tmp_path) == []
    (tmp_path / WORK).mkdir()
    add_row(tmp_path, RUNS, read_table(COURSE_RESULTS, RUNS).iloc[0].to_dict() | {"seed": 9})
    assert (tmp_path / RUNS).read_text(encoding="utf-8").count(",007\n") == len(lines) - 1
    assert len(read_table(tmp_path, RUNS)) == len(lines)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text.replace(",", ";"), "no column 'task'"),
        (lambda text: text + "hpo,distil", "a row is incomplete"),
        (lambda text: "", "No columns"),
    ],
)
def test_a_spoilt_file_is_named_and_left_as_it_is(tmp_path, spoil, cause):
    text = spoil((COURSE_RESULTS / RUNS).read_text(encoding="utf-8"))
    (tmp_path / RUNS).write_text(text, encoding="utf-8")
    result = reproduce("--out", tmp_path)
    assert result.exit_code == 2 and cause in result.output and RUNS in result.output
    assert (tmp_path / RUNS).read_text(encoding="utf-8") == text


def test_bad_options_and_missing_data_are_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_DATA_MIRROR", str(tmp_path))
    for arguments, cause in [
        (["--method", "meen"], "Choose from: unadapted, mean"),
        (["--preset", "cpu"], "COURSE_DATA_MIRROR"),
        (["--out", __file__], "is a file"),
    ]:
        result = reproduce("--out", tmp_path / "out", *arguments)
        assert result.exit_code == 2 and cause in result.output
    assert not (tmp_path / "out").exists()
