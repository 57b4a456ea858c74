"""Exercises for the lessons."""
