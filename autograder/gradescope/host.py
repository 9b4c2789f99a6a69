"""The container that Gradescope gives to one submission, and how it is shared out."""

from dataclasses import dataclass

# The grader, the warm process with torch, the pages of it that a worker copies, and a margin.
OWN_MEGABYTES = 448
MIN_MEGABYTES, MAX_MINUTES = 768, 40
# As fractions of the timeout: a ration's deadline and cutoff for each part, and when the run is ended.
CHECKS_END, TESTS_END, RUN_ENDS = (0.2, 0.25), (0.7, 0.8), 0.9


@dataclass(frozen=True)
class Host:
    """As set on Gradescope. These are its defaults."""

    megabytes: int = 768
    minutes: int = 10

    @property
    def room(self) -> int:
        """The megabytes that are left for a student's code."""
        return self.megabytes - OWN_MEGABYTES

    def seconds(self, fraction: float) -> int:
        return round(fraction * self.minutes * 60)
