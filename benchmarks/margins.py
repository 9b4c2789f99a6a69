"""Compute the margins of error that the test examples add at the paper's scale. Run it after adding runs.

python benchmarks/margins.py > results/margins.csv
"""

import sys

from course_utils.experiments import COURSE_RESULTS
from course_utils.experiments.tables import load_results
from course_utils.experiments.verdicts import margins_table

if __name__ == "__main__":
    margins_table(load_results(COURSE_RESULTS).runs).to_csv(sys.stdout, index=False, lineterminator="\n")
