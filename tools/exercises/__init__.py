"""Exercises that check answers: their keys, their tests, and their forms in page and notebook."""
