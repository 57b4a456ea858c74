"""The race's refereeing. Its timings are a benchmark, and no test."""

import numpy as np
from scipy.signal import lfilter

from benchmarks import race


def test_the_gap_allows_for_autocorrelation_and_notices_a_wrong_posterior():
    first, noise = np.random.default_rng(0).normal(size=(2, 12, 2000, 20))
    slow = lfilter([0.6], [1, -0.8], noise, axis=1)
    assert race.gap(first, slow) < race.MAX_GAP
    assert race.gap(first, slow + 0.2 * (np.arange(20) == 7)) > race.MAX_GAP
    assert race.gap(first, slow * 1.15) > race.MAX_GAP


def test_the_verdict_hides_no_fault():
    def verdict(*results):
        keys = "sampler", "rate", "rhat", "gap"
        return race.verdict([dict(zip(keys, r, strict=True), task="t") for r in results])

    ours, sound = ("cssnb", 100, 1.0, 0), ("nutpie", 10, 1.0, 2)
    assert "| 10.0× nutpie |" in verdict(ours, ("sna", 1, 1.0, 2), sound)
    assert "| 5.0× sna (not converged); 10.0× nutpie |" in verdict(ours, sound, ("sna", 20, 1.1, 9))
    assert "DOES NOT COUNT" in verdict(ours, sound, ("sna", 1, 1.0, 9))
    assert "DOES NOT COUNT" in verdict(("cssnb", 100, np.nan, 0), sound)
