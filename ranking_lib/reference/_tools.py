"""Quadrature for the reference equations."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, TypeAlias

import mpmath as mp

Real: TypeAlias = Any  # an mpmath number, or anything that mpmath turns into one


def split(
    breaks: Sequence[Real], marks: Iterable[Real], *, low: Real = None, high: Real = None
) -> list[Real]:
    """The range of `breaks`, narrowed to `low` and `high`, and cut again at each of `marks`."""
    low, high = breaks[0] if low is None else low, breaks[-1] if high is None else high
    return sorted({low, high, *(point for point in (*breaks, *marks) if low < point < high)})


def gauss_rule(breaks: Sequence[Real], order: int = 20) -> list[tuple[Real, Real]]:
    """Nodes and weights over each piece. Nested ``mp.quad`` would take minutes instead."""
    return [
        ((mp.mpf(a) + b) / 2 + (mp.mpf(b) - a) / 2 * node, (mp.mpf(b) - a) / 2 * weight)
        for a, b in zip(breaks[:-1], breaks[1:], strict=True)
        for node, weight in _legendre(order)
    ]


def orthant(rho: Real) -> Callable[[Real, Real], Real]:
    """The chance that two standard Gaussians with correlation `rho` are below a and b.

    Its derivative in the correlation is the joint density, integrated here from 0 to `rho`.
    """
    angles = [(mp.sin(t), 2 * mp.cos(t) ** 2, dt) for t, dt in gauss_rule([0, mp.asin(rho)], 12)]

    def chance(a: Real, b: Real) -> Real:
        squares, product = a * a + b * b, 2 * a * b
        gain = mp.fsum(mp.exp((product * sin - squares) / scale) * dt for sin, scale, dt in angles)
        return mp.ncdf(a) * mp.ncdf(b) + gain / (2 * mp.pi)

    return chance


@cache
@mp.workdps(50)
def _legendre(order: int) -> list[tuple[Real, Real]]:
    return list(zip(*mp.gauss_quadrature(order, "legendre"), strict=True))
