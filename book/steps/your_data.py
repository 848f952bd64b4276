"""The values against which the displays of "Planning a study from a pilot" are evaluated."""

import numpy as np

from tools.steps import ROUNDED, Chapter, Point, Values
from tools.steps.common import gaussian_mean, positive, upper_quantile

steps = Chapter()
steps.section("0.2", definitions=["0.2", "-0.2", "0.1", "-0.1", "0"])
PILOT = {"sigma_q": (0.1, 0.2), "sigma": (0.05, 0.1)}


def pilot(p: Point) -> Values:
    """The scores of many genes."""
    positive(p, "sigma_q", "sigma")
    r, Z = p.rng.normal(0, [[p.sigma_q], [p.sigma]], (2, 100_000))
    means = {"s^2": (r + Z) ** 2, "r^2": r**2, "rZ": r * Z, "Z^2": Z**2}
    return {rf"\overline{{{name}}}": np.mean(values) for name, values in means.items()}


steps.section("eq-yours-interval", over=PILOT)(pilot)


@steps.section(
    r"\rho^2",
    over=PILOT | {r"n_{\text{plain}}": (100, 900)},
    definitions=[r"\rho^2", r"n_{\text{req}}\,"],
    approximations={r"\rho^2": 0.02},
)
def correction(p: Point) -> Values:
    # The size that gives the same ratio of signal to noise
    size = r"n_{\text{plain}}\,\frac{\overline{s^2}}{\overline{r^2}}"
    return pilot(p) | {r"n_{\text{req}}": size}


@steps.section(r"\int_z", over={"sigma": (0.5, 2.0)})
def filtered_genes(p: Point) -> Values:
    z = upper_quantile(0.05)
    kept = gaussian_mean(np.square, above=z) / gaussian_mean(np.ones_like, above=z)
    return {"z": z, r"\overline{s^2}": p.sigma**2 * kept, ROUNDED: [0.05, kept]}
