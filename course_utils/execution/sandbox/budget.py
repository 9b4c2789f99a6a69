"""Time and memory on a host that ends the whole run when either runs out."""

import math
import time
from dataclasses import dataclass

OUT_OF_TIME = "Your code was stopped early, to leave time for the other tests. Is there an endless loop?"
FIRST_SHARE, LAST_SHARE = 3, 15
LEAST_SECONDS = 0.5


@dataclass
class ResourceBudget:
    megabytes: int  # What a student's code may add to a worker's memory.
    deadline: float = math.inf  # By `time.monotonic`. After it, only what is quick can finish.
    cutoff: float = math.inf  # After it, nothing is run.
    stops: int = 0  # Steps and tests that were stopped so far.

    def end_of_step(self) -> float:
        """When a step that starts now must end.

        It gets a third of the time that is left, and a smaller share after each stop. So one slow cell can
        finish, and many endless loops still leave time for a right answer that comes after them.
        """
        now, share = time.monotonic(), min(FIRST_SHARE * (1 + self.stops), LAST_SHARE)
        return now + max((self.deadline - now) / share, LEAST_SECONDS)
