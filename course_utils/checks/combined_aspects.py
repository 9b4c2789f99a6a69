"""Test aspects in combination, without taking marks twice for one mistake.

An answer may handle a temperature, and handle a batch, but forget the temperature in a batch. No hidden test
of a single aspect sees that. A test of both would also fail every answer whose temperature is simply wrong.
"""

from dataclasses import replace

from course_utils.checks.generated import GENERATORS, drawn_cases, generated, run_case
from course_utils.checks.probe import Probe

COMBINED_CASES = 10
SEPARATE_CASES = 150  # A mistake that shows in few cases must still be found here, or it costs marks twice.


def generated_on_top(probe: Probe, hint: str, *aspects: str, on_top_of: tuple[str, ...], seed: int) -> None:
    """Run generated cases with `aspects` and `on_top_of` together. Excuse an answer that fails `on_top_of`.

    Other hidden tests must mark `on_top_of`. A strict probe is strict only in the combined cases.
    """
    generator, _ = GENERATORS[probe.exercise]

    def fails(wanted: tuple[str, ...], count: int, strict: bool) -> bool:
        quiet = replace(probe, strict=strict, quiet=True)
        return any(run_case(case, quiet) for _, case in drawn_cases(generator, count, seed, wanted))

    combined = (*aspects, *on_top_of)
    if fails(combined, COMBINED_CASES, probe.strict) and not fails(on_top_of, SEPARATE_CASES, strict=False):
        generated(probe, hint, *combined, seed=seed, count=COMBINED_CASES)
