"""The figure of the repetition penalty."""

from collections.abc import Mapping, Sequence

from matplotlib.patches import Patch
from torch import Tensor

from course_utils.figures.distributions import Decode, percent, token_bars
from course_utils.figures.style import BLUE, ORANGE, Picture, canvas, picture


def penalty_panels(
    variants: Mapping[str, Tensor], seen: Sequence[int], decode: Decode, shown: int = 7
) -> Picture:
    """The best tokens under each set of logits, with those already in the text marked."""
    figure, axes = canvas(1, len(variants), (9.5, 3.6), squeeze=False)
    said = []
    for axis, (name, logits) in zip(axes[0], variants.items(), strict=True):
        probs = logits.double().softmax(-1)
        ids = probs.topk(min(shown, len(probs))).indices.tolist()
        colours = [ORANGE if i in seen else BLUE for i in ids]
        token_bars(axis, [decode(i) for i in ids], probs[ids].tolist(), colours)
        said.append(f"{name}\nseen tokens hold {percent(float(probs[sorted(set(seen))].sum()))}")
        axis.set_title(said[-1], fontsize=10)
    axes[0, 0].set_ylabel("likeliest next tokens")
    figure.suptitle("Dividing a negative logit rewards the token")
    key = [Patch(color=ORANGE, label="already in the text"), Patch(color=BLUE, label="new")]
    figure.legend(handles=key, loc="outside lower center", ncols=2, frameon=False)
    return picture(figure, "Bars of the likeliest tokens. " + "; ".join(said).replace("\n", ": ") + ".")
