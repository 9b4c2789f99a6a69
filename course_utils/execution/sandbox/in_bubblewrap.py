"""The program that bubblewrap starts: a worker, with the restrictions that bubblewrap does not set itself."""

from course_utils.execution.sandbox import privileges

if __name__ == "__main__":
    privileges.restrict_in_namespaces()  # This comes first: the filter would miss a thread of torch's.

    from course_utils.execution.sandbox import worker

    worker.main()
