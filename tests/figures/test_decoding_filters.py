import pytest
import torch

from course_utils.figures.decoding_filters import (
    filter_grid,
    filter_orders,
    filter_sliders,
    filtered_picture,
    nucleus_steps,
)

PROBS = torch.tensor([0.25, 0.06, 0.45, 0.09, 0.15])
LOGITS = PROBS.log()
BEST_TWO = LOGITS.masked_fill(PROBS < 0.2, -torch.inf)
decode = "abcde".__getitem__


def test_the_grid_reports_the_probability_that_the_kept_had_before_filtering():
    assert "cut keeps 2 tokens, 70%" in filter_grid({"x": LOGITS}, {"cut": {"x": BEST_TWO}}, decode).alt


def test_the_staircase_names_the_token_that_crosses():
    assert "'e' takes the total from 0.70 to 0.85" in nucleus_steps("abcde", PROBS, PROBS > 0.1, 0.8).alt


def test_a_chain_reports_its_last_stage():
    assert "start, cut: 2 tokens" in filter_orders("abcde", [{"start": LOGITS, "cut": BEST_TWO}]).alt


@pytest.mark.parametrize(
    ("temperature", "k", "p", "min_p", "kept"),
    [
        (1, 0, 1, 0, "5 tokens, 100%"),
        (1, 50, 0.8, 0, "3 tokens, 85%"),
        (1, 3, 0.8, 0, "2 tokens, 70%"),  # top-k comes before top-p
        (0.5, 0, 0.8, 0, "2 tokens, 89%"),  # and so does temperature
        (1, 0, 0.8, 0.3, "3 tokens, 85%"),  # min-p comes after it
        (1, 0, 0.01, 0, "1 token, 45%"),
        (1, 0, 1, 0.18, "4 tokens, 94%"),
    ],
)
def test_filters_are_chained_in_the_order_that_the_lesson_states(temperature, k, p, min_p, kept):
    assert f"keeps {kept}" in filtered_picture(LOGITS, decode, temperature, k, p, min_p).alt


def test_the_sliders_redraw():
    panel, image, _ = filter_sliders({"x": LOGITS}, decode).children
    _, _, k, p, _ = panel.children
    assert "keeps 4 tokens" in image.value
    k.value = 2
    assert "keeps 2 tokens" in image.value
    p.value = 0.5
    assert "keeps 1 token," in image.value
