"""The bottom layer: measures, rankers, distributions and quadrature."""
