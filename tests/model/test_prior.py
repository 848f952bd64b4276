"""The fitted q and its posteriors."""

import numpy as np
import pytest
from scipy import stats

from ranking_lib._model.prior import Prior


def mixture(prior, noise=0):
    """SciPy's distribution of a true score, or of one measured with `noise`."""
    components = zip(prior.means, np.hypot(prior.sds, noise), strict=True)
    parts = [stats.Normal(mu=mean, sigma=sd) for mean, sd in components]
    return stats.Mixture(parts, weights=prior.weights)


def test_the_mixture_keeps_the_tail_of_a_gaussian_q():
    rng = np.random.default_rng(0)
    fits = [Prior.fit(rng.normal(0, 0.1 * 2**0.5, 5000), 0.1) for _ in range(9)]
    tails = [mixture(fit).ccdf(0.25) + mixture(fit).cdf(-0.25) for fit in fits]
    assert np.median(tails) == pytest.approx(2 * stats.norm.sf(2.5), rel=0.3)


def test_narrow_components_find_a_block_that_the_smooth_mixture_spreads_out():
    scores = np.random.default_rng(0).normal(np.r_[np.full(300, 4.0), np.zeros(2700)], 1)
    smooth, narrow = Prior.fit(scores, 1), Prior.fit(scores, 1, narrow=0.1)
    assert mixture(narrow).cdf(3.5, 4.5) == pytest.approx(0.1, abs=0.02)
    assert mixture(smooth).cdf(3.5, 4.5) < 0.05
    exact = [np.log(mixture(q, 1).pdf(scores)).sum() for q in (narrow, smooth)]
    gain = narrow.log_likelihood(scores, 1) - smooth.log_likelihood(scores, 1)
    assert gain == pytest.approx(exact[0] - exact[1]) and gain > 10


def test_posterior_draws_under_unequal_noise_are_as_the_truth_is():
    rng = np.random.default_rng(0)
    truth, noise = rng.laplace(0, 1, 20_000), rng.uniform(0.3, 3, 20_000)
    scores = rng.normal(truth, noise)
    posterior = Prior.fit(scores, noise).posterior(scores, noise)
    draws = posterior.draw(noise, rng.normal(size=20_000), rng)
    assert np.std(draws) == pytest.approx(truth.std(), rel=0.05)
    assert np.std((scores - draws) / noise) == pytest.approx(1, rel=0.03)
