"""The processes in which students' code runs. They import neither nbgrader nor a solution."""
