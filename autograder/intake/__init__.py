"""The released place of `autograder.classroom`'s roster."""
