"""Hamiltonian Monte Carlo for any smooth target, and the warm-up that tunes it.

Each parameter has its own momentum, as usual. A target may also name a few collective
:class:`Moves`, such as "stretch all positions" or "raise all sender effects". Each gets one more
momentum, so a trajectory runs along the ridges of a hierarchical model in a few steps, and the
target can stay in its plain, centred form.

A target is a NamedTuple of arrays and numbers. Its module registers a density and caches the loop::

    @density_of(Target)
    def _density(target, theta, grad, value): ...

    @kernel(**BARE)
    def advance(target, *state):
        return transitions(target, *state)

and ``sample(advance, target, ...)`` is then one chain for :func:`cssnb.chains.run_chains`.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from .chains import Chain
from .jit import VECTORISE, helper

#: Options for compiled code that allocates nothing, and so need not count references to arrays.
BARE: dict[str, Any] = {"fastmath": VECTORISE, "_nrt": False}

ACCEPTANCE = 0.8
MAX_STEPS = 200
DIVERGENCE = 1000.0  # an error in the energy that shows a trajectory to have blown up


def log_density(target: Any, theta: np.ndarray, grad: np.ndarray, value: bool) -> float:
    """Write the gradient at ``theta`` into ``grad``, and return the log density if ``value``.

    Only a trajectory's end needs the value. The chain is exact if the value is, even where the
    gradient is approximate.
    """
    raise NotImplementedError("Only compiled code can call log_density.")


def density_of(kind: type) -> Callable[[Any], Any]:
    """Register a plain function, which may not allocate, as a target's :func:`log_density`."""

    def register(function: Any) -> Any:
        @overload(log_density, jit_options={**BARE, "error_model": "numpy"}, strict=False)
        def choose(target: Any, theta: Any, grad: Any, value: Any) -> Any:
            return function if getattr(target, "instance_class", None) is kind else None

        return function

    return register


class Moves(NamedTuple):
    """Collective moves: first the stretches, then the shifts. Build them with :func:`moves`."""

    stretches: int
    spans: np.ndarray  # (move, 2): the start and stop of the parameters that it changes
    patterns: np.ndarray  # (move, parameter): the direction of a shift


def moves(
    size: int, stretches: Sequence[slice] = (), shifts: Sequence[tuple[slice, Any]] = ()
) -> Moves:
    """Moves of ``size`` parameters: disjoint slices to multiply, and (slice, direction) to add.

    Warm-up learns which mixtures of them run along ridges. Shifts of single parameters therefore
    give those parameters a dense mass matrix. No move may be a mixture of the others.
    """
    spans = [*stretches, *(span for span, _ in shifts)]
    patterns = np.zeros((len(spans), size))
    for row, (span, direction) in enumerate(shifts, len(stretches)):
        patterns[row, span] = direction
    ends = np.array([span.indices(size)[:2] for span in spans], np.uint64).reshape(-1, 2)
    return Moves(len(stretches), ends, patterns)


class Tuning(NamedTuple):
    """How fast each momentum drives its parameter or the moves, and for how long."""

    scales: np.ndarray  # (parameter,)
    mixing: np.ndarray  # (move, move): the moves' speeds are mixing @ their momenta
    step: float
    duration: float


@helper(**BARE)
def _forces(target: Any, moves: Moves, theta: np.ndarray, force: np.ndarray, value: bool) -> float:
    """The gradient, followed by the slope along each move; a stretch adds its log Jacobian's."""
    size = len(theta)
    density = log_density(target, theta, force, value)
    for m in range(len(moves.spans)):
        start, stop = moves.spans[m, 0], moves.spans[m, 1]
        direction = theta if m < moves.stretches else moves.patterns[m]
        slope = float(stop - start) if m < moves.stretches else 0.0
        for i in range(start, stop):
            slope += force[i] * direction[i]
        force[size + m] = slope
    return density


@helper(**BARE)
def _kick(tuning: Tuning, momentum: np.ndarray, force: np.ndarray, time: float) -> None:
    size, count = len(tuning.scales), len(tuning.mixing)
    for i in range(size):
        momentum[i] += time * tuning.scales[i] * force[i]
    for m in range(count):
        push = 0.0
        for other in range(m + 1):
            push += tuning.mixing[other, m] * force[size + other]
        momentum[size + m] += time * push


@helper(**BARE)
def _drift(
    moves: Moves, tuning: Tuning, theta: np.ndarray, momentum: np.ndarray, time: float
) -> float:
    """Move for ``time`` and return the log Jacobian. Half of each stretch comes before the shifts
    and half after, which makes the step reversible."""
    size, count, log_jacobian = len(theta), len(moves.spans), 0.0
    for turn in range(count + moves.stretches + 1):
        if turn == count:
            for i in range(size):
                theta[i] += time * tuning.scales[i] * momentum[i]
            continue
        m = turn if turn < count else turn - count - 1
        start, stop, amount = moves.spans[m, 0], moves.spans[m, 1], 0.0
        for other in range(m, count):
            amount += time * tuning.mixing[m, other] * momentum[size + other]
        if m < moves.stretches:
            factor = math.exp(amount / 2)
            log_jacobian += float(stop - start) * amount / 2
            for i in range(start, stop):
                theta[i] *= factor
        else:
            for i in range(start, stop):
                theta[i] += amount * moves.patterns[m, i]
    return log_jacobian


@helper(forceinline=True, **BARE)
def _copy(source: np.ndarray, into: np.ndarray) -> None:
    for i in range(len(source)):
        into[i] = source[i]


@helper(forceinline=True, **BARE)
def _kinetic(momentum: np.ndarray) -> float:
    energy = 0.0
    for i in range(len(momentum)):
        energy += momentum[i] * momentum[i] / 2
    return energy


@helper(**BARE)
def transitions(
    target: Any,
    moves: Moves,
    tuning: Tuning,
    gain: float,
    momenta: np.ndarray,
    uniforms: np.ndarray,
    thetas: np.ndarray,
    forces: np.ndarray,
    records: np.ndarray,
) -> float:
    """One leapfrog trajectory and Metropolis test for each row of ``momenta``, from ``thetas[0]``.

    Fills the later rows of ``thetas`` and ``forces``, and of ``records`` with the log density, the
    error in the energy and the number of steps. Returns the step size, which follows the
    acceptance rate unless ``gain`` is 0.
    """
    step = tuning.step
    density = _forces(target, moves, thetas[0], forces[0], gain >= 0)
    for t in range(len(momenta)):
        theta, force, momentum = thetas[t + 1], forces[t + 1], momenta[t]
        _copy(thetas[t], theta)
        time = step * (0.6 + 0.6 * uniforms[t, 0])  # jitter, against resonance and tight corners
        steps = 1 + int(min(tuning.duration / step, MAX_STEPS) * (0.6 + 0.8 * uniforms[t, 1]))
        error, proposed = density - _kinetic(momentum), density
        _kick(tuning, momentum, forces[t], time / 2)
        for left in range(steps - 1, -1, -1):
            error -= _drift(moves, tuning, theta, momentum, time)
            proposed = _forces(target, moves, theta, force, left == 0)
            _kick(tuning, momentum, force, time if left else time / 2)
        error -= proposed - _kinetic(momentum)
        error = error if math.isfinite(error) else math.inf
        acceptance = math.exp(-max(error, 0.0))
        if uniforms[t, 2] < acceptance:
            density = proposed
        else:
            _copy(thetas[t], theta)
            _copy(forces[t], force)
        records[t, 0], records[t, 1], records[t, 2] = density, error, steps
        step *= math.exp(gain * (acceptance - ACCEPTANCE))
    return step


class Run(NamedTuple):
    """One chain after its warm-up."""

    draws: np.ndarray  # (draw, parameter)
    log_density: np.ndarray  # (draw,)
    divergences: int
    steps: int  # gradients, without the warm-up's
    tuning: Tuning


def retune(moves: Moves, tuning: Tuning, thetas: np.ndarray, forces: np.ndarray) -> Tuning:
    """Tuning from a window of draws.

    The variance of a force is the curvature in its direction. Unlike the variance of the draws it
    is known after a few iterations, and a configuration's idle rotation does not inflate it.
    """
    size, count = thetas.shape[1], len(moves.spans)
    scales = 1 / np.sqrt(np.mean(forces**2, axis=0) + 1e-12)
    mixing = np.diag(scales[size:])
    if count and len(forces) >= 3 * count:
        unit = forces[:, size:] * scales[size:]
        ridge = 1e-9 + np.mean(forces[1:, 0] == forces[:-1, 0]) ** 8  # few distinct draws
        curvature = unit.T @ unit / len(unit) + ridge * np.eye(count)
        mixing = np.triu(mixing @ np.linalg.inv(np.linalg.cholesky(curvature)).T)
    scales = scales[:size]
    starts, stops = moves.spans[moves.stretches :].T
    scales[starts[stops - starts == 1]] = 0  # a shift of its own already moves it
    return Tuning(scales, mixing, tuning.step, tuning.duration)


def sample(
    advance: Callable[..., float],
    target: Any,
    start: np.ndarray,
    moves: Moves,
    rng: np.random.Generator,
    warmup: int,
    draws: int,
    cost: int,
    duration: float = 3.0,
) -> Chain[Run]:
    """One chain, which yields ``warmup + draws`` in all.

    ``cost`` is roughly the nanoseconds that a gradient takes, and only sizes the batches.
    """
    size, count = len(start), len(moves.spans)
    batch = int(np.clip(4e6 // (cost + 10 * size), 1, 500))
    theta = np.array(start, float)

    def run(length: int, tuning: Tuning, gain: float) -> Chain[tuple[Any, ...]]:
        nonlocal theta
        thetas, records = np.empty((length + 1, size)), np.empty((length, 3))
        forces = np.empty((1 + (length if gain else batch), size + count))
        thetas[0] = theta
        for t in range(0, length, batch):
            now = min(batch, length - t)
            noise = rng.standard_normal((now, size + count)), rng.random((now, 3))
            into = thetas[t:], forces[t if gain else 0 :], records[t:]
            tuning = tuning._replace(step=advance(target, moves, tuning, gain, *noise, *into))
            yield now
        theta = thetas[-1]
        return tuning, thetas[1:], forces[1:], records

    first = 1 / math.sqrt(cost)
    tuning = Tuning(np.full(size, 0.3), first * np.eye(count), 0.1, 0.5)
    ends = np.unique((warmup * np.array([0, 0.05, 0.1, 0.2, 0.4, 0.8, 1])).astype(int))
    for begin, end in zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True):
        gain = min(2.0, 8 / (end - begin))
        tuning, thetas, forces, records = yield from run(end - begin, tuning, gain)
        if end < warmup:
            kept = slice((end - begin) // (2 if end < 0.3 * warmup else 10), None)
            tuning = retune(moves, tuning, thetas[kept], forces[kept])
            tuning = tuning._replace(duration=duration)
            if end <= 0.1 * warmup:
                tuning = tuning._replace(step=0.3)
    tuning, thetas, _, records = yield from run(draws, tuning, 0.0)
    density, error, steps = records.T
    return Run(thetas, density, int((error > DIVERGENCE).sum()), int(steps.sum()), tuning)
