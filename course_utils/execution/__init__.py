"""What a notebook's cells mean. `course check` and the grader both go through `judge.judge`."""
