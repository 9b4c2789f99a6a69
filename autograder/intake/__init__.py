"""From a folder or a learning platform's zip to nbgrader's submitted/."""
