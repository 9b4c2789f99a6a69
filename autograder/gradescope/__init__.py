"""An autograder for Gradescope. `pack` writes its zip, and the other modules run from that zip."""
