"""The memory and time that Gradescope gives to one submission, and how the grader shares them out."""

from dataclasses import dataclass

GRADER_MEGABYTES = 448  # For the grader, torch, the pages of torch that a worker copies, and some spare.
MIN_MEGABYTES, MAX_MINUTES = 768, 40
# These are fractions of the timeout. Each pair is the deadline and the cutoff of a `ResourceBudget`.
PUBLIC_CHECKS_END, HIDDEN_TESTS_END, RUN_END = (0.2, 0.25), (0.7, 0.8), 0.9


@dataclass(frozen=True)
class GradescopeLimits:
    """The container's memory and timeout, as set on Gradescope. The defaults are Gradescope's own."""

    megabytes: int = 768
    minutes: int = 10

    @property
    def student_megabytes(self) -> int:
        return self.megabytes - GRADER_MEGABYTES

    def seconds(self, fraction_of_timeout: float) -> int:
        return round(fraction_of_timeout * self.minutes * 60)
