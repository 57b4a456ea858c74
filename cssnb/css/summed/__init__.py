"""Koskinen's posterior with the true network summed out, sampled by Hamiltonian Monte Carlo."""
