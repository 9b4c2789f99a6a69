"""The options of an adaptation, with the defaults that depend on one another."""

from dataclasses import dataclass

from course_utils.adaptive.inside import lacks_spaces
from course_utils.adaptive.projection import PROJECTIONS
from course_utils.adaptive.score import MIN_COUNT, SCORES, require_one_of
from course_utils.adaptive.tasks import Task
from course_utils.adaptive.training.loop import steps_in
from course_utils.errors import CourseError

INITIALIZATIONS = ("mean", *PROJECTIONS, "random", "distill")
PAPERS_TOKENS = 10_000


@dataclass(frozen=True)
class Options:
    """As the user gave them, with None for a default. Naming an `init` asks for the paper's defaults."""

    tokens: int | None
    init: str | None
    score: str | None
    rule: str
    inside_words: bool | None
    teach: bool | None
    minutes: float | None
    steps: int | None
    tolerance: float | None

    def __post_init__(self) -> None:
        require_one_of("init", self.initialization, INITIALIZATIONS)
        require_one_of("score", self.ranking, SCORES)
        require_one_of("rule", self.rule, MIN_COUNT)
        for name in ("tokens", "minutes", "steps", "tolerance"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise CourseError(f"the {name} must be above 0, not {value}.")
        if self.steps and self.minutes:
            raise CourseError("give --steps or --teach-minutes, not both.")

    @property
    def trains(self) -> bool:
        if self.teach is None:
            return self.init is None or bool(self.steps or self.minutes or self.tolerance)
        return self.teach

    @property
    def is_papers(self) -> bool:
        return self.init is not None or not self.trains

    @property
    def initialization(self) -> str:
        return "mean" if self.init is None else self.init

    @property
    def ranking(self) -> str:
        usual = "kl" if self.is_papers else "frequency"
        return usual if self.score is None else self.score

    def tokens_for(self, task: Task) -> int:
        return self.tokens or (PAPERS_TOKENS if self.is_papers else task.tokens)

    def inside_words_for(self, task: Task, text: str) -> bool:
        """Whether to merge inside words. Naming a score or a rule asks for word starts, which they rank."""
        if self.inside_words is not None:
            return self.inside_words
        is_ranked = self.is_papers or self.score is not None or self.rule != "smoothed"
        return lacks_spaces(text) or (task.inside_words and not is_ranked)

    def steps_for(self, task: Task) -> int:
        return self.steps or (steps_in(self.minutes, task) if self.minutes else task.steps)

    def tolerance_for(self, task: Task) -> float:
        return self.tolerance or task.tolerance
