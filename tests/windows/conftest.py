"""These tests run only on Windows' own Python, with the course installed. `make test-windows` uses Wine."""

import sys

collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]
