"""The chain runner, the diagnostics, the kernel cache and the fast arithmetic."""

import _thread
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError
from contextvars import copy_context

import numpy as np
import pytest
from scipy.signal import lfilter

from cssnb import chains, diagnostics
from cssnb.fastmath import exp32, exp64, log32, log64


def slow(steps, action=lambda: None):
    for _ in range(steps):
        time.sleep(0.01)
        yield 1
    action()
    return steps


def test_an_interrupt_or_an_error_stops_every_chain():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        chains.run_chains([slow(10**6), slow(5, _thread.interrupt_main), slow(10**6)], 1, threads=2)
    with pytest.raises(ZeroDivisionError):
        chains.run_chains([slow(10**6), slow(1, lambda: 1 / 0)], 1, threads=2)
    assert threading.active_count() == before


def test_an_event_cancels_a_run():
    event, context = threading.Event(), copy_context()
    context.run(chains.cancel.set, event)
    with pytest.raises(CancelledError):
        context.run(chains.run_chains, [slow(10**6), slow(2, event.set)], 1, threads=2)


def test_only_a_long_run_shows_progress(capsys, monkeypatch):
    assert chains.run_chains([slow(1), slow(2)], 3) == [1, 2]
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(chains, "PROGRESS_AFTER", 0)
    chains.run_chains([slow(60)], 60)
    assert "Sampling" in capsys.readouterr().err


def test_ess_of_an_autoregression_and_warnings():
    noise = np.random.default_rng(0).standard_normal((4, 4000, 30))
    rhat, ess = diagnostics.rhat_ess(lfilter([1], [1, -0.5], noise[..., :1], axis=1))
    assert ess[0] == pytest.approx(16_000 / 3, rel=0.15) and rhat[0] < 1.01
    assert diagnostics.convergence_note({"x": noise, "fixed": np.ones((4, 4000))}) is None
    for fault in (lambda x: x + 0.4, lambda x: lfilter([0.1], [1, -0.995], x), lambda x: 3 * x):
        broken = noise.copy()
        broken[0, :, 17] = fault(broken[0, :, 17])
        assert "not have converged" in diagnostics.convergence_note({"x": broken})


def test_the_shortest_interval_of_an_exponential_starts_at_zero():
    draws = np.random.default_rng(0).exponential(size=100_000)
    assert diagnostics.interval(draws, 0.95, shortest=True) == pytest.approx([0, 3], abs=0.05)


def test_notes_are_shown_as_text():
    table = diagnostics.with_notes(diagnostics.summarise({"x": np.ones((1, 9))}), ["<b>mind</b>"])
    assert repr(table).startswith("<b>mind</b>") and "&lt;b&gt;mind" in table._repr_html_()


def test_exp_and_log():
    x = np.linspace(-80, 80, 2001, dtype=np.float32)
    assert [exp32(v) for v in x] == pytest.approx(np.exp(x, dtype=float), rel=3e-7, abs=0)
    y = np.exp(x)
    assert [log32(v) for v in y] == pytest.approx(np.log(y, dtype=float), rel=3e-7, abs=1e-9)
    x = np.linspace(-690, 690, 2001)
    assert [exp64(v) for v in x] == pytest.approx(np.exp(x), rel=1e-14, abs=0)
    assert [log64(v) for v in np.exp(x / 9)] == pytest.approx(np.log(np.exp(x / 9)), rel=1e-14)


def test_a_cached_kernel_follows_a_helper_in_another_file(tmp_path):
    (tmp_path / "outer.py").write_text(
        "from cssnb.jit import kernel\nfrom inner import f\n@kernel\ndef g(): return f()"
    )
    runs = []
    for value in (1, 1, 22):
        (tmp_path / "inner.py").write_text(
            f"from cssnb.jit import helper\n@helper\ndef f(): return {value}"
        )
        command = [sys.executable, "-c", "import outer; print(outer.g())"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        runs.append((int(run.stdout), "compiling" in run.stderr))
    assert runs == [(1, True), (1, False), (22, True)]


def test_a_helper_can_be_called_from_python_and_leaves_the_collector_as_it_was(tmp_path):
    (tmp_path / "own.py").write_text(
        "from cssnb.jit import helper\n"
        "@helper\ndef last(x, back): return x[len(x) - back]\n"
        "@helper\ndef ends(x): return last(x, 1) + last(x, 2)"
    )
    code = (
        "import gc, numpy, own; before = gc.get_threshold(); "
        "print(own.ends(numpy.arange(5)), len(own.last.signatures), gc.get_threshold() == before)"
    )
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.split() == ["7", "1", "True"]


def test_a_second_process_compiles_no_sampler_again():
    code = (
        "import cssnb; d, space = cssnb.datasets, cssnb.LatentSpaceModel('distance'); "
        "brief = dict(seed=1, chains=1, draws=10, warn=False); "
        "cssnb.fit_lsm(d.alliances(), space, **brief); cssnb.fit_css(d.village(), **brief); "
        "cssnb.fit_css(d.firm(), cssnb.CSSModel(tie_prior=space), **brief)"
    )
    for _ in range(2):
        run = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert run.stderr == b""
