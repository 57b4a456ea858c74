"""Ties with more than two states: dyads, signs, and several relations on one structure."""
