"""The distribution of the true scores given all the data, by empirical Bayes.

Groups that the tests separate are treated apart. Within a group the true scores come from one
prior, and we average over its candidates: a tie, a Gaussian of any width, and a Gaussian mixture.
The appendix ``methods-ranks`` derives each step.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from .._core.arrays import kth_highest
from .._core.validation import Array
from .._model.prior import Prior, component_means
from .inputs import Options
from .likelihood import Correlated, Gaussian, precision_weights

# The prior probability that a group is tied. A width cannot be below 0, so without this pure noise
# would always look like a weak signal. More would hide a real weak signal.
_TIED = 0.1
_TIED_WIDTH = 1e-5  # Stands for a width of 0, as a share of the least noise.
_WIDTHS = 150  # On a grid of equal ratios.
_COMPONENTS = 21  # Of the mixture.
_NEIGHBOURS = 0.2  # This share of the scores lies within two sds of each component's mean,
_NARROWEST = 1 / 8  # unless that sd would be below this share of the typical noise.
_EXTRA_PARAMETERS = 4  # Akaike's criterion charges 1 for each component used, and at least this.
_FEWEST_FOR_MIXTURE = 6  # Objects: as many as its least number of parameters.
_BATCH = 1_000_000  # Numbers drawn at once, which bounds the memory.
# An object cannot reach the top k if it is further below the cut than this, both in sds of the
# draws and in errors of its estimate. A few draws alone would miss a long tail.
_REACH = (4.5, 3)


@dataclass(frozen=True, eq=False)
class _Group:
    """The candidate priors of one group. `weights` has the Gaussians, and then the mixture."""

    members: Array
    data: Gaussian
    weights: Array
    widths: Array
    centres: Array
    centre_errors: Array
    mixture: Prior
    memberships: Array
    """The posterior probability that each object (column) comes from each component (row), or from
    an earlier one."""

    def mean(self) -> Array:
        used = np.flatnonzero(self.weights[:-1] > 1e-9)
        parts = _independent(self.data).expected(*_components(self.mixture))
        total = self.weights[-1] * np.sum(np.diff(self.memberships, axis=0, prepend=0) * parts, 0)
        for rows in np.array_split(used, 1 + len(used) * len(self.members) // _BATCH):
            means = self.data.expected(self.centres[rows, None], self.widths[rows, None])
            total += self.weights[rows] @ means
        return total / self.weights[[*used, -1]].sum()

    def draw(self, noise: Array, rng: np.random.Generator) -> Array:
        """Each candidate gets its exact share of the rows, which lessens the Monte Carlo error."""
        strata = (np.arange(len(noise)) + rng.random()) / len(noise)
        picks = np.searchsorted(self.weights[:-1].cumsum(), strata)
        picks = picks[picks < len(self.widths), None]
        centres = rng.normal(self.centres[picks], self.centre_errors[picks])
        plain, rest = np.split(noise, [len(picks)])
        uniform, parts = rng.random(rest.shape), np.zeros(rest.shape, np.uint8)
        for edge in self.memberships[:-1]:
            parts += uniform > edge
        means, sds = self.mixture.means[parts], self.mixture.sds[parts]
        shared: Array | float = 0  # Noise that the whole group shares is not shrunk.
        if isinstance(self.data, Correlated):
            shared = rest @ precision_weights(self.data.noise**2)[:, None]
        mixed = _independent(self.data).draw(means, sds, rest - shared, rng) - shared
        return np.vstack([self.data.draw(centres, self.widths[picks], plain, rng), mixed])


@dataclass(frozen=True, eq=False)
class Posterior:
    """The joint distribution of all the true scores."""

    data: Gaussian
    groups: list[_Group]

    @classmethod
    def fit(cls, data: Gaussian, groups: list[Array]) -> "Posterior":
        return cls(data, [_fit(members, data[members]) for members in map(np.sort, groups)])

    @property
    def tied(self) -> float:
        """The posterior probability that all the true scores are equal."""
        return float(self.groups[0].weights[0]) if len(self.groups) == 1 else 0.0

    def untied(self) -> "Posterior":
        """The distribution given that no group is exactly tied."""
        rest = (np.r_[0, group.weights[1:]] / group.weights[1:].sum() for group in self.groups)
        groups = [replace(g, weights=w) for g, w in zip(self.groups, rest, strict=True)]
        return Posterior(self.data, groups)

    def mean(self) -> Array:
        """Each object's posterior mean, on the scale of the estimates."""
        means = np.empty(len(self.data.scores))
        for group in self.groups:
            means[group.members] = group.mean()
        return means

    def draws(self, repeats: int, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
        """Batches of true scores, with a row for each draw and a column for each object, and the
        noise that they were made from. Each row depends on its own row of the noise alone."""
        size = max(1, _BATCH // len(self.data.scores))
        for start in range(0, repeats, size):
            noise = self.data.draw_noise(min(size, repeats - start), rng)
            truths = np.empty_like(noise)
            for group in self.groups:
                truths[:, group.members] = group.draw(noise.take(group.members, axis=1), rng)
            yield truths, noise

    def near(self, truths: Array, options: Options, multiple: float = np.inf) -> Array:
        """Which objects can reach the top k: in truth, of which `truths` are draws, or in a new
        study with this `multiple` of the data."""
        merits, noise = options.merit(truths), self.data.noise
        cuts = kth_highest(merits, options.k)
        sds = np.sqrt(merits.var(axis=0) + cuts.var() + 2 * noise**2 / multiple)
        by_draws = merits.mean(axis=0) + _REACH[0] * sds
        by_estimate = options.merit(self.data.scores) + _REACH[1] * noise
        return np.maximum(by_draws, by_estimate) >= cuts.mean()

    def marginal(self, near: Array) -> tuple["Posterior", Array]:
        """The same distribution of fewer objects, and which those are: the `near` ones, with the
        rest of their groups if the noise is correlated."""
        kept, groups = near.copy(), [group for group in self.groups if near[group.members].any()]
        if isinstance(self.data, Correlated):
            kept[np.concatenate([group.members for group in groups])] = True
        places = np.cumsum(kept) - 1
        for i, group in enumerate(groups):
            inside = kept[group.members]
            members, shares = places[group.members[inside]], group.memberships[:, inside]
            groups[i] = replace(group, members=members, data=group.data[inside], memberships=shares)
        return Posterior(self.data[kept], groups), kept


def _fit(members: Array, data: Gaussian) -> _Group:
    """Weigh the Gaussians by Bayes' rule, and the mixture against them by Akaike's criterion."""
    noise = data.noise[data.noise > 0] if data.noise.any() else np.ones(1)
    typical = float(np.median(noise))
    median = data.median_width(typical)
    least, most = min(noise.min(), median) / 30, 10 * (np.ptp(data.scores) + typical)
    # The uniform shrinkage prior, on a logarithmic grid.
    widths = np.geomspace(least, most, _WIDTHS)
    density = (widths / (widths**2 + median**2) * median) ** 2
    prior = np.r_[_TIED, (1 - _TIED) * density / density.sum()]
    widths = np.r_[_TIED_WIDTH * noise.min(), widths]
    batches = np.array_split(widths[:, None], 1 + _WIDTHS * len(members) // _BATCH)
    centres, errors, fits = np.hstack([data.pooled(batch) for batch in batches])
    # A flat prior on the centre multiplies the peak of the likelihood by its standard error.
    weights = special.softmax(np.log(prior) + fits + np.log(errors))

    mixture, share, memberships = Prior.gaussian(1), 0, np.ones((1, len(members)))
    if len(members) >= _FEWEST_FOR_MIXTURE:
        mixture = _mixture(data, typical)
        joint = np.log(mixture.weights)[:, None] + data.log_densities(*_components(mixture))
        if isinstance(data, Correlated):  # The two fits must be judged by the same likelihood.
            fits = _independent(data).pooled(widths[:, None])[2]
        gain = np.logaddexp.reduce(joint).sum() - fits.max()
        share = special.expit(gain - max(len(mixture.weights), _EXTRA_PARAMETERS))
        memberships = special.softmax(joint, axis=0).cumsum(axis=0)
    weights = np.r_[(1 - share) * weights, share]
    return _Group(members, data, weights, widths, centres, errors, mixture, memberships)


def _mixture(data: Gaussian, typical: float) -> Prior:
    """The likeliest mixture of Gaussians that sit at quantiles of the scores.

    Each is narrow where the scores crowd, and wide where they are sparse.
    """
    means = component_means(data.scores, _COMPONENTS)
    radii = np.quantile(np.abs(np.subtract.outer(means, data.scores)), _NEIGHBOURS, axis=1)
    centre, sds = np.median(means), np.maximum(radii / 2, _NARROWEST * typical)
    equal = Prior(np.full(_COMPONENTS, 1 / _COMPONENTS), means - centre, sds)
    fitted = equal.refit(data.scores - centre, np.maximum(data.noise, 1e-6 * typical))
    return replace(fitted, means=fitted.means + centre)


def _components(mixture: Prior) -> tuple[Array, Array]:
    return mixture.means[:, None], mixture.sds[:, None]


def _independent(data: Gaussian) -> Gaussian:
    """The mixture takes correlated noise as if it were independent."""
    return Gaussian(data.scores, data.noise) if isinstance(data, Correlated) else data
