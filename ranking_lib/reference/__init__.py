"""The equations in mpmath, written to look like the mathematics.

Nothing here imports the rest of the library: that independence is what makes a check worth
something. `zuk` and `gaudel` hold the two papers' equations, and `book` holds the book's additions.
"""
