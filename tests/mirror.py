"""A pytest mark that skips a test unless a mirror of the public data sets is available."""

import os

import pytest

needs_mirror = pytest.mark.skipif(
    not os.environ.get("COURSE_DATA_MIRROR"), reason="needs COURSE_DATA_MIRROR: see docs/data.md"
)
