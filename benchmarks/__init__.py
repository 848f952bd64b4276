"""Speed beside peers, and accuracy over many simulated data sets."""
