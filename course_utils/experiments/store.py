"""The tables in a results folder. A row is added whole or not at all."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, fields, replace
from pathlib import Path

import pandas as pd
from filelock import FileLock

from course_utils.atomic_write import write_atomically
from course_utils.errors import CourseError
from course_utils.experiments.plan import Arm, Settings

SETTINGS = [field.name for field in fields(Settings)]
RUNS, ADAPTATIONS = "runs.csv", "adaptations.csv"
# The columns that tell one row from another.
KEYS = {RUNS: ["task", "model", "method", "seed", *SETTINGS], ADAPTATIONS: ["task", "model", "method"]}
NUMBERS = {
    RUNS: ["seed", "score", "dev_score", "seconds", *SETTINGS],
    ADAPTATIONS: ["seconds", "tokens_saved"],
}
PREDICTIONS = "predictions"
WORK = ".work"  # locks, and the adapted models and checkpoints of unfinished arms


def run_name(arm: Arm, seed: int) -> str:
    """For a run's own files: its key in runs.csv, in the order of the columns."""
    return "_".join(map(str, [arm.task, Path(arm.model).name, arm.method, seed, *astuple(arm.settings)]))


def settings_of(run: pd.Series) -> Settings:
    """Of a row of runs.csv."""
    return Settings(**{name: type(getattr(Settings, name))(run[name]) for name in SETTINGS})


def read_table(folder: Path, name: str) -> pd.DataFrame:
    file, needed = folder / name, list(dict.fromkeys(KEYS[name] + NUMBERS[name]))
    if not file.exists():
        return pd.DataFrame(columns=needed)
    try:
        table = pd.read_csv(file, encoding="utf-8-sig", dtype={"learning_rate": str}).dropna(how="all")
        if missing := [column for column in needed if column not in table]:
            raise ValueError(f"it has no column {missing[0]!r}")
        if table[needed].isna().any(axis=None):
            raise ValueError("a row is incomplete")
        if name == RUNS:  # a key, so its last bit matters, which pandas 2 may read wrongly
            table["learning_rate"] = table.learning_rate.map(float)
        table[NUMBERS[name]] = table[NUMBERS[name]].apply(pd.to_numeric)
    except ValueError as error:
        raise CourseError(
            f"{file} is not as `course reproduce` wrote it, in UTF-8 with commas and decimal points: "
            f"{error}. Mend it, or move it away."
        ) from error
    return table.drop_duplicates(KEYS[name])


def has_row(table: pd.DataFrame, name: str, row: Mapping[str, object]) -> bool:
    return tuple(row[key] for key in KEYS[name]) in set(table[KEYS[name]].itertuples(index=False, name=None))


def add_row(folder: Path, name: str, row: Mapping[str, object]) -> None:
    """Earlier rows are copied as text, so they stay exactly as they were."""
    with FileLock(folder / WORK / f"{name}.lock"):
        if has_row(read_table(folder, name), name, row):
            return
        file = folder / name
        old = (
            [pd.read_csv(file, encoding="utf-8-sig", dtype=str, keep_default_na=False)]
            if file.exists()
            else []
        )
        table = pd.concat([*old, pd.DataFrame([row], dtype=str)])
        write_atomically(file, table.to_csv(index=False, lineterminator="\n"))


def unfinished(arms: Sequence[Arm], out: Path) -> list[Arm]:
    """The arms with work left, each with only the seeds that it still needs."""
    runs, adaptations, left = read_table(out, RUNS), read_table(out, ADAPTATIONS), []
    for arm in arms:
        key = arm.name | asdict(arm.settings)
        seeds = tuple(seed for seed in arm.seeds if not has_row(runs, RUNS, key | {"seed": seed}))
        if seeds or not has_row(adaptations, ADAPTATIONS, key):
            left.append(replace(arm, seeds=seeds))
    return left
