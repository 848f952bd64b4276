"""The equations of the chapters on ranks, each from its definition. None is in either paper."""

from collections.abc import Callable

import mpmath as mp

from ._tools import Real

_LINE = [-12, -4, 0, 4, 12]  # In sds. A Gaussian has under 1e-32 beyond these ends.


def all_near_one(n: int, z: Real) -> Real:
    """The probability that all of one object's z-scores lie within ±z, among n tied objects."""
    reach = mp.sqrt(2) * z
    return mp.quad(
        lambda u: mp.npdf(u) * (mp.ncdf(u + reach) - mp.ncdf(u - reach)) ** (n - 1), _LINE
    )


def all_near_each_other(n: int, z: Real) -> Real:
    """The same for every pair: the others lie within reach below the highest."""
    reach = mp.sqrt(2) * z
    return n * mp.quad(lambda u: mp.npdf(u) * (mp.ncdf(u) - mp.ncdf(u - reach)) ** (n - 1), _LINE)


def stability_of_noise(alpha: Real) -> Real:
    """The share of a top list of pure noise that stays when as much noise is added again.

    The integral runs over the resampled score, in units of its own sd.
    """
    cut = mp.sqrt(2) * mp.erfinv(1 - 2 * mp.mpf(alpha))
    both = mp.quad(lambda v: mp.npdf(v) * mp.ncdf(v - mp.sqrt(2) * cut), [cut, cut + 2, cut + 12])
    return both / alpha


@mp.workdps(30)
def posterior_mean(
    g: Callable[[Real], Real], s: Real, sigma: Real, sigma_q: Real, above: Real = -mp.inf
) -> Real:
    """The mean of g(r) given the estimate s, by Bayes' rule. g counts as 0 below `above`."""

    def weight(r: Real) -> Real:
        return mp.npdf(r, 0, sigma_q) * mp.npdf(s, r, sigma)

    marks = sorted({-mp.inf, 0, s, mp.inf})
    upper = [above, *(mark for mark in marks if mark > above)]
    return mp.quad(lambda r: g(r) * weight(r), upper) / mp.quad(weight, marks)


def winners_curse(sigma_q: Real, sigma: Real, alpha: Real) -> Real:
    """The mean noise of the objects that are measured in the top fraction alpha."""
    cut = mp.sqrt(2) * mp.erfinv(1 - 2 * mp.mpf(alpha)) * mp.hypot(sigma_q, sigma)
    passing = mp.quad(lambda u: u * mp.npdf(u) * mp.ncdf((sigma * u - cut) / sigma_q), _LINE)
    return sigma * passing / alpha


def leader_wins(n: int, lead: Real) -> Real:
    """The probability that an object `lead` sds ahead of n - 1 tied others is measured first.

    The integral runs over the score of the best of the others.
    """
    return mp.quad(
        lambda u: (n - 1) * mp.npdf(u) * mp.ncdf(u) ** (n - 2) * mp.ncdf(lead - u), _LINE
    )


def gumbel_pair(gap: Real, scale: Real) -> Real:
    """The probability that the better of two objects is measured higher, under Gumbel noise."""

    def below(z: Real) -> Real:
        return mp.exp(-mp.exp(-z / scale))

    def density(z: Real) -> Real:
        return mp.exp(-z / scale) * below(z) / scale

    return mp.quad(lambda z: density(z) * below(z + gap), [scale * z for z in (-5, 0, 5, 20, 80)])


def false_discovery_rate(x: Real, null: Real, sigma_q: Real, sigma: Real) -> Real:
    """The share of zeros among the genes measured beyond ±x, if their share of all is `null`."""

    def listed(r: Real) -> Real:
        return mp.ncdf((r - x) / sigma) + mp.ncdf((-r - x) / sigma)

    real = mp.quad(lambda u: mp.npdf(u) * listed(sigma_q * u), _LINE)
    return null * listed(0) / (null * listed(0) + (1 - null) * real)
