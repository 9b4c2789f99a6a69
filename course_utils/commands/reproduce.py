"""`course reproduce`: its options, its progress and its summary. The work is in course_utils.experiments."""

import time
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.progress import BarColumn, Progress, TextColumn
from typer import Option

from course_utils.commands import console
from course_utils.errors import CourseError
from course_utils.experiments import USER_RESULTS

if TYPE_CHECKING:
    from course_utils.experiments.plan import Arm

# The keys of PRESETS. Importing those would load torch, and make --help wait for it.
Preset = StrEnum("Preset", ["quick", "cpu", "questions", "faithful", "long", "base", "full", "paper"])


@console.plain_errors
def reproduce(
    preset: Annotated[
        Preset, Option(help="quick takes minutes, paper a GPU, the rest hours.")
    ] = Preset.quick,
    out: Annotated[Path, Option(metavar="DIR", help="Where runs.csv is kept.")] = USER_RESULTS,
    task: Annotated[list[str] | None, Option(metavar="NAME", help="Only this task. Repeatable.")] = None,
    method: Annotated[list[str] | None, Option(metavar="NAME", help="Only this method. Repeatable.")] = None,
    examples: Annotated[
        int | None, Option(min=2, help="Train and test on this many examples, not on the preset's number.")
    ] = None,
    bfloat16: Annotated[
        bool,
        Option("--bfloat16", help="Train in mixed precision: faster on some processors, slower on others."),
    ] = False,
) -> None:
    """Run or resume the experiments on adaptive tokenization."""
    from course_utils.experiments.plan import PRESETS
    from course_utils.experiments.run import run_arms
    from course_utils.experiments.store import unfinished

    arms = _only(_only(PRESETS[preset], "task", task), "method", method)
    arms = [replace(arm.cut_down(examples) if examples else arm, bfloat16=bfloat16) for arm in arms]
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is a file, not a folder.")
    left = unfinished(arms, out)
    runs, to_do = (sum(len(arm.seeds) for arm in some) for some in (arms, left))
    console.err.print(f"{preset}: {runs - to_do} of {runs} fine-tuning runs are in {out} already.")
    with Clock(left) as clock:
        for row in run_arms(left, out, clock.report):
            # Only the development score shows here, so that one can stop and change a setting honestly.
            if "seed" in row:
                found = f"seed {row['seed']}: {row['metric']} {row['dev_score']:.1f} on development data"
            else:
                found = f"{row['tokens_added']:,} tokens added, {row['tokens_saved']:.1f}% saved"
            name = f"{row['task']}, {Path(row['model']).name}, {row['method']}"
            console.err.print(f"{name}, {found} ({row['seconds']:.0f} s). {clock.time_left()}")
    if busy := unfinished(arms, out):
        console.err.print(f"Arms left to another `course reproduce`, which has them in hand: {len(busy)}.")
    _print_summary(arms, out)


def _only(arms: Sequence["Arm"], field: str, wanted: list[str] | None) -> list["Arm"]:
    known = list(dict.fromkeys(getattr(arm, field) for arm in arms))
    if unknown := [name for name in wanted or [] if name not in known]:
        raise CourseError(f"there is no {field} {unknown[0]!r} here. Choose from: {', '.join(known)}.")
    return [arm for arm in arms if getattr(arm, field) in (wanted or known)]


class Clock(Progress):
    """Estimates the time left from the work done so far. A terminal also shows a bar."""

    def __init__(self, arms: Sequence["Arm"]) -> None:
        from course_utils.experiments.effort import effort

        columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[left]}")
        super().__init__(*columns, console=console.err, transient=True, disable=not console.err.is_terminal)
        # This reads every task, so data that is missing shows now, and not after hours.
        self.efforts = {(arm, seed): effort(arm, seed) for arm in arms for seed in (None, *arm.seeds)}
        self.order = list(self.efforts)
        self.done: dict[tuple[Arm, int | None], float] = {}
        self.work_left = sum(self.efforts.values())
        self.bar = self.add_task("", total=self.work_left, left="")
        self.started = time.monotonic()

    def report(self, arm: "Arm", seed: int | None, share: float) -> None:
        step = next(s for s in self.order if (s[0].name, s[1]) == (arm.name, seed))
        self.done[step] = share * self.efforts[step]
        self.work_left = sum(self.efforts[s] for s in self.order[self.order.index(step) :]) - self.done[step]
        doing = f"{arm.task}, {arm.method}, " + ("adapting" if seed is None else f"seed {seed}")
        completed = sum(self.efforts.values()) - self.work_left
        self.update(self.bar, completed=completed, description=doing, left=self.time_left())

    def time_left(self) -> str:
        if not (work_done := sum(self.done.values())):
            return ""
        minutes = round((time.monotonic() - self.started) * self.work_left / work_done / 60)
        hours = f"{minutes // 60} h " if minutes >= 60 else ""
        return f"About {hours}{minutes % 60} min left." if minutes else ""


def _print_summary(arms: Sequence["Arm"], out: Path) -> None:
    from course_utils.experiments.tables import accuracy_table, load_results
    from course_utils.experiments.verdicts import at_scale, verdict_table

    results = load_results(out)
    runs = results.runs
    wanted = {(arm.task, arm.model, method) for arm in arms for method in (arm.method, "unadapted")}
    runs = runs[[key in wanted for key in zip(runs.task, runs.model, runs.method, strict=True)]]
    if len(small := runs[~at_scale(runs)]):
        console.out.print("Test scores, and the difference from unadapted with its 95% interval over seeds:")
        console.out.print(accuracy_table(small).to_string())
    if len(verdicts := verdict_table(replace(results, runs=runs))):
        console.out.print("At the paper's scale, with 95% intervals over seeds and test examples:")
        console.out.print(verdicts.to_string())
    console.out.print(f"The rows are in {out}.")
