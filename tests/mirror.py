"""The mark of a test that reads the public data sets."""

import os

import pytest

needs_mirror = pytest.mark.skipif(
    not os.environ.get("COURSE_DATA_MIRROR"), reason="needs COURSE_DATA_MIRROR: see docs/data.md"
)
