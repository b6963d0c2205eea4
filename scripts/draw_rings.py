"""Draw docs/rings.png: two rings, the features that separate them, and the fitted circle.

.venv/bin/python scripts/draw_rings.py
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import kernelproof as kp

PICTURE = Path(__file__).parents[1] / "docs" / "rings.png"
FORMULA = "dot(x,z)^2"
COLOURS, MARKERS = ("#dd5a26", "#3d7fc1"), ("o", "s")
INK, REACH = "#1d2127", 3.9


def rings(count: int = 40) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], count)
    angles = (np.arange(2 * count) + rng.uniform(-0.4, 0.4, 2 * count)) * 2 * np.pi / count
    radii = 1 + 2 * labels + rng.uniform(-0.16, 0.16, 2 * count)
    return radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]), labels


def scatter(axes, points, labels, title: str, **style) -> None:
    style |= {"s": 20, "lw": 0.4, "ec": "white"}
    for label, (colour, marker) in enumerate(zip(COLOURS, MARKERS, strict=True)):
        axes.scatter(*points[labels == label].T, c=colour, marker=marker, **style)
    axes.set_title(title, fontsize=11, color=INK)


def draw_plane(axes, points, labels, title: str) -> None:
    scatter(axes, points, labels, title)
    axes.set(xlim=(-REACH, REACH), ylim=(-REACH, REACH), xlabel="$x_1$", ylabel="$x_2$")
    axes.set(xticks=[-3, 0, 3], yticks=[-3, 0, 3], aspect="equal")
    axes.spines[["top", "right"]].set_visible(False)


def draw_features(axes, points, labels, model) -> None:
    """The SVM's boundary is the plane w·φ + b = 0, with w summed from its support vectors."""
    phi = kp.feature_map(FORMULA, dim=2)
    order = [0, 2, 1]  # the mixed term goes up
    w = (model.dual_coef_[0] @ phi.transform(model.support_vectors_))[order]
    scatter(
        axes,
        phi.transform(points)[:, order],
        labels,
        "In degree-2 features, a plane does",
        depthshade=False,
    )
    first, height = np.meshgrid([0, 4.7], [-7, 7])
    second = -(model.intercept_[0] + w[0] * first + w[2] * height) / w[1]
    axes.plot_surface(first, second, height, color="#8a93a0", alpha=0.3, shade=False, ec=INK, lw=1)
    axes.set(xlim=(0, 10), ylim=(0, 10), xticks=[0, 4, 8], yticks=[0, 4, 8], zticks=[-5, 0, 5])
    axes.set_xlabel("$x_1^2$", labelpad=0)
    axes.set_ylabel("$x_2^2$", labelpad=0)
    axes.set_zlabel(r"$\sqrt{2}\,x_1 x_2$", labelpad=-5)
    axes.tick_params(pad=-2)
    axes.view_init(elev=16, azim=-38)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.set_pane_color("#f6f7f9")
    axes.grid(False)


def draw_boundary(axes, model) -> None:
    first, second = np.meshgrid(*[np.linspace(-REACH, REACH, 200)] * 2)
    scores = model.decision_function(np.column_stack([first.ravel(), second.ravel()]))
    field = first, second, scores.reshape(first.shape)
    axes.contourf(*field, levels=[-np.inf, 0, np.inf], colors=COLOURS, alpha=0.08, zorder=0)
    axes.contour(
        *field,
        levels=[-1, 0, 1],
        colors=INK,
        linewidths=[0.6, 1.4, 0.6],
        linestyles=["--", "-", "--"],
    )
    axes.scatter(*model.support_vectors_.T, s=90, fc="none", ec=INK, lw=0.9)


def main() -> None:
    points, labels = rings()
    model = kp.SVC(kernel=FORMULA, C=10).fit(points, labels)
    figure = Figure(figsize=(11, 3.7), dpi=140, layout="constrained")
    figure.get_layout_engine().set(h_pad=0.1, wspace=0.1)
    draw_plane(figure.add_subplot(131), points, labels, "No line separates two rings")
    draw_features(
        figure.add_subplot(132, projection="3d", proj_type="ortho"), points, labels, model
    )
    fitted = figure.add_subplot(133)
    draw_plane(fitted, points, labels, f"The SVM with {FORMULA}")
    draw_boundary(fitted, model)
    figure.savefig(PICTURE)
    with Image.open(PICTURE) as full:
        few_colours = full.convert("RGB").quantize(128, dither=Image.Dither.NONE)
    few_colours.save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
