"""Lesson 03: how tiny models learn, and which inputs their outputs depend on."""

from collections.abc import Mapping, Sequence

import torch
from matplotlib.colors import LogNorm
from torch import Tensor, nn

from course_utils.figures.style import Picture, canvas, picture
from course_utils.pieces import visible
from course_utils.tiny import Curve


def curves_picture(curves: Mapping[str, Curve], baselines: Mapping[str, float]) -> Picture:
    """Held-out loss against training steps, with a level line for each baseline."""
    figure, axis = canvas(size=(8, 4.2))
    for place, (name, curve) in enumerate(curves.items()):
        label = f"{name}: {curve.losses[-1]:.2f}"
        axis.plot(curve.steps, curve.losses, marker="os^"[place % 3], markersize=4, label=label)
    for name, loss in baselines.items():
        axis.axhline(loss, color="#666666", linestyle=":", lw=1)
        axis.text(
            0.99, loss, f"{name}: {loss:.2f}", ha="right", va="bottom", transform=axis.get_yaxis_transform()
        )
    finals = sorted((curve.losses[-1], name) for name, curve in curves.items())
    title = (
        f"One kind of head learns on every body: final losses from {finals[0][0]:.2f} to {finals[-1][0]:.2f}"
    )
    axis.set(title=title, xlabel="training step", ylabel="loss on held-out text (nats per token)")
    figure.legend(frameon=False, loc="outside lower center", ncols=len(curves))
    told = [f"{name} {loss:.2f}" for loss, name in finals] + [f"{n} {v:.2f}" for n, v in baselines.items()]
    return picture(figure, f"Loss curves. {title}. {', '.join(told)}.")


@torch.no_grad()
def influence(model: nn.Module, ids: Tensor) -> Tensor:
    """Entry (t, s): how far the logits at t move, on average, when token s is swapped for any other."""
    original = model(ids[None])
    size, columns = original.shape[-1], []
    for place in range(len(ids)):
        changed = ids.repeat(size - 1, 1)
        changed[:, place] = (ids[place] + torch.arange(1, size)) % size
        columns.append((model(changed) - original).abs().mean(dim=(0, 2)))
    return torch.stack(columns, dim=1)


def influence_picture(models: Mapping[str, nn.Module], ids: Tensor, vocab: Sequence[str]) -> Picture:
    """`influence` for each model. The faintest values, which are rounding error or nothing, stay white."""
    figure, axes = canvas(1, len(models), size=(9.4, 3.8), sharey=True, squeeze=False)
    labels, floor = [visible(vocab[i]) for i in ids.tolist()], 1e-3
    maps = {name: influence(model, ids) for name, model in models.items()}
    scale = LogNorm(floor, max(10 * floor, *(float(values.max()) for values in maps.values())))
    for axis, (name, values) in zip(axes[0], maps.items(), strict=True):
        image = axis.imshow(values.masked_fill(values < floor, torch.nan).numpy(), cmap="Blues", norm=scale)
        axis.set_xticks(range(len(ids)), labels, parse_math=False)
        axis.set_yticks(range(len(ids)), labels, parse_math=False)
        axis.set(title=name, xlabel="input that is changed")
    axes[0, 0].set_ylabel("position of the logits")
    figure.colorbar(image, ax=axes, shrink=0.8, label="mean change in a logit")
    peeking = [name for name, values in maps.items() if values.triu(1).max() >= floor]
    title = f"{' and '.join(peeking) or 'None of the bodies'} can see the future"
    figure.suptitle(f"{title}: look above the diagonal")
    return picture(
        figure, f"Heat maps of how each input moves each output, for {', '.join(models)}. {title}."
    )
