"""Hoff's random-effects and latent space models."""
