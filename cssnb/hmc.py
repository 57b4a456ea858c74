"""Hamiltonian Monte Carlo for any smooth target, and the warm-up that tunes it.

Each parameter has its own momentum, as usual. A target may also name a few collective
:class:`Moves`, such as "stretch all positions" or "raise all sender effects". Each gets one more
momentum, so a trajectory runs along the ridges of a hierarchical model in a few steps, and the
target can stay in its plain, centred form.

A target is a NamedTuple of arrays and numbers. Its module has a density, and caches the loop::

    @helper
    def log_density(target, theta, grad, value): ...

    @kernel
    def advance(target, work):
        return transitions(log_density, target, work, work.tuning.step, 0, len(work.momenta))

and ``sample(advance, target, ...)`` is then one chain for :func:`cssnb.chains.run_chains`.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .chains import Chain
from .jit import VECTORISE, copy, helper

ACCEPTANCE = 0.8
DURATION = 5.0  # of a trajectory, in conditional standard deviations, until it is learnt
MAX_STEPS = 200
LEAD_IN = 25  # iterations on each flattened target
DIVERGENCE = 1000.0  # an error in the energy that shows a trajectory to have blown up

#: Writes the gradient at θ into an array, and returns the log density if asked for the value. Only
#: a trajectory's end needs that. The chain is exact if the value is, whatever the gradient.
Density = Callable[[Any, np.ndarray, np.ndarray, bool], float]


class Moves(NamedTuple):
    """Collective moves: the stretches, the shears, then the shifts. See :func:`moves`."""

    stretches: int
    sources: np.ndarray  # (stretch + shear,): where in θ its direction starts
    spans: np.ndarray  # (move, 2): the start and stop of the parameters that it changes
    patterns: np.ndarray  # (move, parameter): the direction of a shift
    axes: np.ndarray  # (axis, k): the parameters, and then the moves, that belong to each


def moves(
    size: int,
    stretches: Sequence[slice] = (),
    shifts: Sequence[tuple[slice, Any]] = (),
    shears: Sequence[tuple[slice, slice]] = (),
    axes: Sequence[slice] = (),
) -> Moves:
    """Moves of ``size`` parameters: disjoint slices to multiply, (slice, direction) to add, and
    (slice, source) to add a multiple of the source to. No shear may change another's source.

    Warm-up learns which mixtures of them run along ridges. Shifts of single parameters therefore
    give those parameters a dense mass matrix. No move may be a mixture of the others.
    ``axes`` are slices that can be rotated into each other with no change in the density. Each
    needs the same shifts, and is the source of the same shears, in the same order.
    """
    sources = [span.indices(size)[0] for span in [*stretches, *(source for _, source in shears)]]
    spans = [*stretches, *(span for span, _ in [*shears, *shifts])]
    patterns = np.zeros((len(spans), size))
    for row, (span, direction) in enumerate(shifts, len(sources)):
        patterns[row, span] = direction
    ends = np.array([span.indices(size)[:2] for span in spans], np.uint64).reshape(-1, 2)
    anchors = [None] * len(stretches) + [z for _, z in shears] + [z for z, _ in shifts]
    members = [
        [*range(size)[z], *(size + m for m, a in enumerate(anchors) if a == z)] for z in axes
    ]
    grouped = np.array(members if len(axes) > 1 else [[]], np.intp)
    return Moves(len(stretches), np.array(sources, np.uint64), ends, patterns, grouped)


class Tuning(NamedTuple):
    """How fast the momenta drive the parameters and the moves, and for how long."""

    variances: np.ndarray  # (parameter,): the inverse mass of each
    mixing: np.ndarray  # (move, move): the moves' inverse mass matrix
    step: float
    duration: float


class Work(NamedTuple):
    """A batch of iterations: its settings, its randomness and room for its results."""

    moves: Moves
    tuning: Tuning
    gain: float  # how fast the step size follows the acceptance rate; 0 after warm-up
    momenta: np.ndarray  # (iteration, parameter + move)
    uniforms: np.ndarray  # (iteration, 3)
    thetas: np.ndarray  # (1 + iteration, parameter), the first given
    forces: np.ndarray  # (1 + iteration, parameter + move)
    records: np.ndarray  # (iteration, 4): log density, error in the energy, steps, step size
    velocity: np.ndarray  # (parameter + move,)


@helper(fastmath=VECTORISE, forceinline=True)
def _move_forces(moves: Moves, theta: np.ndarray, force: np.ndarray) -> None:
    """After the gradient, write the slope along each move; a stretch adds its log Jacobian's."""
    for m in range(len(moves.spans)):
        start, stop = moves.spans[m, 0], moves.spans[m, 1]
        direction = theta if m < len(moves.sources) else moves.patterns[m]
        source = moves.sources[m] if m < len(moves.sources) else start
        slope = float(stop - start) if m < moves.stretches else 0.0
        for i in range(start, stop):
            slope += force[i] * direction[i - start + source]
        force[len(theta) + m] = slope


@helper(fastmath=VECTORISE, forceinline=True)
def _kick(
    tuning: Tuning, momentum: np.ndarray, velocity: np.ndarray, force: np.ndarray, time: float
) -> float:
    """Apply the force for ``time``, update the velocity and return the kinetic energy."""
    size, energy = len(tuning.variances), 0.0
    for i in range(len(momentum)):
        momentum[i] += time * force[i]
    for i in range(size):
        velocity[i] = tuning.variances[i] * momentum[i]
        energy += velocity[i] * momentum[i]
    pushes, speeds = momentum[size:], velocity[size:]
    for m in range(len(speeds)):
        speed = 0.0
        for other in range(len(speeds)):
            speed += tuning.mixing[m, other] * pushes[other]
        speeds[m] = speed
        energy += speed * pushes[m]
    return energy / 2


@helper(fastmath=VECTORISE, forceinline=True)
def _drift(moves: Moves, theta: np.ndarray, velocity: np.ndarray, time: float) -> float:
    """Move for ``time`` and return the log Jacobian.

    Half of each stretch and shear comes before the shifts and half, in the opposite order, after
    them, which makes the step reversible.
    """
    size, halved, log_jacobian = len(theta), len(moves.sources), 0.0
    for half in range(2):
        for turn in range(halved):
            m = halved - 1 - turn if half else turn
            start, stop, rate = moves.spans[m, 0], moves.spans[m, 1], time * velocity[size + m] / 2
            if m < moves.stretches:
                factor = math.exp(rate)
                log_jacobian += float(stop - start) * rate
                for i in range(start, stop):
                    theta[i] *= factor
            else:
                into, source = theta[start:stop], theta[moves.sources[m] :]
                for j in range(len(into)):
                    into[j] += rate * source[j]
        if half == 0:
            for i in range(size):
                theta[i] += time * velocity[i]
            for m in range(halved, len(moves.spans)):
                amount = time * velocity[size + m]
                for i in range(moves.spans[m, 0], moves.spans[m, 1]):
                    theta[i] += amount * moves.patterns[m, i]
    return log_jacobian


@helper(fastmath=VECTORISE)
def transitions(
    log_density: Density, target: Any, work: Work, step: float, first: int, last: int
) -> float:
    """A trajectory and a Metropolis test for iterations first to last − 1. Returns the step size.

    A pass with no motion comes before them, to measure the start: a second call of the density
    would be compiled a second time.
    """
    moves, tuning, gain, momenta, uniforms, thetas, forces, records, velocity = work
    density = error = time = kinetic = 0.0
    for t in range(first - 1, last):
        theta, force, momentum = thetas[t + 1], forces[t + 1], momenta[max(t, first)]
        moving, steps, proposed = t >= first, 1, density
        if moving:
            copy(thetas[t], theta)
            time = step * (0.6 + 0.6 * uniforms[t, 0])  # jitter, against resonance and corners
            steps += int(min(tuning.duration / step, MAX_STEPS) * (0.6 + 0.8 * uniforms[t, 1]))
            error = density - _kick(tuning, momentum, velocity, forces[t], 0.0)
            _kick(tuning, momentum, velocity, forces[t], time / 2)
        for left in range(steps - 1, -1, -1):
            if moving:
                error -= _drift(moves, theta, velocity, time)
            proposed = log_density(target, theta, force, left == 0)
            _move_forces(moves, theta, force)
            if moving:
                kinetic = _kick(tuning, momentum, velocity, force, time if left else time / 2)
        if not moving:
            density = proposed
            continue
        error -= proposed - kinetic
        error = error if abs(error) < math.inf else math.inf  # NaN too
        acceptance = math.exp(-max(error, 0.0))
        if uniforms[t, 2] < acceptance:
            density = proposed
        else:
            copy(thetas[t], theta)
            copy(forces[t], force)
        records[t, 0], records[t, 1], records[t, 2], records[t, 3] = density, error, steps, step
        step *= math.exp(gain * (acceptance - ACCEPTANCE))
    return step


class Run(NamedTuple):
    """One chain after its warm-up."""

    draws: np.ndarray  # (draw, parameter)
    log_density: np.ndarray  # (draw,)
    divergences: int
    steps: int  # gradients, without the warm-up's

    @classmethod
    def of(cls, thetas: np.ndarray, records: np.ndarray, thin: int) -> "Run":
        """The run that kept these rows of a :class:`Work`'s, one for every ``thin`` iterations."""
        density, error, steps, _ = records.T
        return cls(thetas, density, int((error > DIVERGENCE).sum()), thin * int(steps.sum()))


def inverse_masses(moves: Moves, forces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A :class:`Tuning`'s variances and mixing, from the forces at a window of draws.

    The variance of a force is the curvature in its direction. Unlike the variance of the draws it
    is known after a few iterations, and a configuration's idle rotation does not inflate it. The
    axes share their masses, which must still suit them after the configuration has turned.
    """
    size, count = moves.patterns.shape[1], len(moves.spans)
    squares = np.einsum("ti,ti->i", forces, forces) / len(forces) + 1e-12
    squares[moves.axes] = squares[moves.axes].mean(axis=0)
    for start, stop in moves.spans[: moves.stretches].tolist():
        block = squares[start:stop]  # an actor who idled far away must not come back at full speed
        np.maximum(block, 0.1 * np.sort(block)[len(block) // 2], out=block)
    curvature = np.diag(squares[size:])
    if np.count_nonzero(np.diff(forces[:, 0])) >= 3 * count:
        products = forces[:, size:].T @ forces[:, size:] / len(forces)
        turning = moves.axes[:, moves.axes[0] >= size] - size
        alike = turning[:, :, None], turning[:, None, :]
        shared = products[alike].mean(axis=0)
        products[turning], products[:, turning] = 0, 0
        products[alike] = shared
        curvature = 1e-9 * curvature + products
    curvature += np.diag(2.0 * (np.arange(count) < moves.stretches))  # a speed limit for stretches
    mixing = np.linalg.inv(curvature)
    starts, stops = moves.spans[len(moves.sources) :].T
    squares[starts[stops - starts == 1]] *= 1e6  # a shift of its own already moves it
    return 1 / squares[:size], (mixing + mixing.T) / 2


def best_duration(moves: Moves, tuning: Tuning, thetas: np.ndarray) -> float:
    """About half a swing of the slowest stretched block's size, from a window of draws."""
    slowest = 0.0
    for m, (start, stop) in enumerate(moves.spans[: moves.stretches].tolist()):
        if stop - start > 1:
            squares = thetas[:, start:stop] ** 2
            sums = squares.sum(axis=1)
            speed = np.mean(squares @ tuning.variances[start:stop] / sums**2) + tuning.mixing[m, m]
            slowest = max(slowest, np.log(sums).std() / 2 / math.sqrt(speed))
    return float(np.clip(3.5 * slowest, 2.5, 8))


Advance = Callable[[Any, Work], float]


class Walker:
    """One chain's position and tuning, and the batches in which it advances."""

    def __init__(
        self, advance: Advance, start: np.ndarray, moves: Moves, rng: np.random.Generator, cost: int
    ) -> None:
        self.advance, self.moves, self.rng = advance, moves, rng
        self.theta, size = np.array(start, float), len(start)
        self.tune(Tuning(np.full(size, 0.1), np.eye(len(moves.spans)) / cost, 0.1, 0.5))
        self.batch = int(np.clip(4e6 // (cost + 10 * size), 1, 500))

    def tune(self, tuning: Tuning) -> None:
        """Take new masses."""
        self.tuning = tuning
        self.roots = tuning.variances**-0.5, np.linalg.inv(np.linalg.cholesky(tuning.mixing))

    def leap(self, target: Any, count: int, gain: float = 0.0) -> Work:
        """One batch of ``count`` iterations."""
        size, width = len(self.theta), len(self.theta) + len(self.moves.spans)
        momenta = self.rng.standard_normal((count, width))
        momenta[:, :size] *= self.roots[0]
        momenta[:, size:] = momenta[:, size:] @ self.roots[1]
        thetas, forces = np.empty((count + 1, size)), np.empty((count + 1, width))
        thetas[0], records = self.theta, np.empty((count, 4))
        arrays = momenta, self.rng.random((count, 3)), thetas, forces, records, np.empty(width)
        work = Work(self.moves, self.tuning, gain, *arrays)
        step = self.advance(target, work)
        self.theta = thetas[-1]
        if gain:
            self.tuning = self.tuning._replace(step=step)
        return work

    def walk(self, target: Any, length: int, gain: float, thin: int = 1) -> Chain[list[np.ndarray]]:
        """Every ``thin``-th iteration's θ, records and, while tuning, forces."""
        size, width = len(self.theta), len(self.theta) + len(self.moves.spans)
        kept = [np.empty((length, columns)) for columns in (size, 4, width if gain else 0)]
        batch = max(1, self.batch // thin)
        for start in range(0, length, batch):
            count = min(batch, length - start)
            work = self.leap(target, count * thin, gain)
            results = work.thetas[1:], work.records, work.forces[1:]
            for into, rows in zip(kept, results, strict=True):
                into[start : start + batch] = rows[thin - 1 :: thin, : into.shape[1]]
            yield count
        return kept

    def adapt(self, target: Any, length: int, duration: float) -> Chain[np.ndarray]:
        """Walk, set the masses from the later forces, and return the draws."""
        thetas, _, forces = yield from self.walk(target, length, min(1.0, 8 / length))
        masses = inverse_masses(self.moves, forces[min(length // 2, 10 + length // 10) :])
        self.tune(Tuning(*masses, max(self.tuning.step, 0.2) if length > 25 else 0.3, duration))
        return thetas

    def warm_up(self, target: Any, length: int, duration: float | None = None) -> Chain[None]:
        """Set the masses in ever longer windows, the duration unless given, and the step size."""
        ends = (length * np.array([0, 0.05, 0.1, 0.2, 0.4, 0.8, 1])).astype(int)
        *windows, last = np.diff(ends).tolist()
        for window in windows:
            thetas = yield from self.adapt(target, window, duration or DURATION)
        if duration is None and len(thetas) >= 50:
            learnt = best_duration(self.moves, self.tuning, thetas)
            self.tuning = self.tuning._replace(duration=learnt)
        _, records, _ = yield from self.walk(target, last, min(1.0, 8 / last))
        step = math.exp(np.log(records[last // 4 :, 3]).mean())
        self.tuning = self.tuning._replace(step=step)


def sample(
    advance: Advance,
    target: Any,
    start: np.ndarray,
    moves: Moves,
    rng: np.random.Generator,
    warmup: int,
    draws: int,
    cost: int,
    *,
    duration: float | None = None,
    thin: int = 1,
    lead_in: Sequence[Any] = (),
) -> Chain[Run]:
    """One chain, which yields ``warmup + draws`` in all. ``warmup`` is at least 20.

    ``cost`` is roughly the nanoseconds that a gradient takes. ``duration`` is a trajectory's mean
    length in conditional standard deviations; about 2 suits independent parameters, and by default
    warm-up learns it. The chain first passes through the ``lead_in`` targets, ever less flattened,
    to settle in the best mode.
    """
    walker = Walker(advance, start, moves, rng, cost)
    for flattened in lead_in:
        for _ in walker.adapt(flattened, LEAD_IN, duration or DURATION):
            yield 0
    yield from walker.warm_up(target, warmup, duration)
    thetas, records, _ = yield from walker.walk(target, draws, 0.0, thin)
    return Run.of(thetas, records, thin)
