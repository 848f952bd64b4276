"""Monte Carlo. It never imports the theory, so that each can check the other."""
