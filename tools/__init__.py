"""What builds the book and its notebooks. Not part of the installed library."""
