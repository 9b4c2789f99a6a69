"""What comes out of grading: the CSV, each student's feedback, and the class report."""
