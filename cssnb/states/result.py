"""The posterior of the model whose ties take more than two states."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import count
from numbers import Real

import numpy as np
import pandas as pd

from ..css.partitions import freeze
from ..diagnostics import convergence_note, summarise, with_notes
from ..fits import Fit
from ..limits import check_option
from ..network import Network
from .data import StateData, Survey, prepare
from .model import REVERSED, StateModel
from .sampler import Trace

#: The names of a trace's arrays in a saved file.
_SAVED = ("confusion", "share", "log_likelihood", "probability")


class StateFit(Fit):
    """What :func:`fit_states` returns."""

    def __init__(
        self, reports: StateData, model: StateModel, seed: int, survey: Survey, sample: Trace
    ) -> None:
        self.reports = dict(reports) if isinstance(reports, Mapping) else reports
        self.model, self.seed, self.survey, self.sample = model, seed, survey, sample
        self.categories = [str(category) for category in survey.categories]
        #: (chain, draw, ...) arrays. "confusion" is P(answer | state) by category, state, answer.
        self.draws = {
            "share": sample.share,
            "log_likelihood": sample.log_likelihood,
            "confusion": sample.confusion.reshape(*sample.share.shape[:2], -1),
        }

    @property
    def draw_labels(self) -> dict[str, list[str]]:
        """The labels of the last axis of each array in ``draws`` that has three."""
        states, answers = self.model.states, self.model.answers
        cells = [f"{c}: {x} given {k}" for c in self.categories for k in states for x in answers]
        return {"share": [str(k) for k in states], "confusion": cells}

    def summary(self, prob: float = 0.95) -> pd.DataFrame:
        """Each scalar's mean, sd, median, shortest interval, R-hat and ESS, under any notes."""
        return with_notes(summarise(self.draws, self.draw_labels, prob, shortest=True), self.notes)

    def confusion(self, category: Hashable = None) -> pd.DataFrame:
        """The posterior mean of P(answer | state), in one category or averaged over the reports."""
        means, weights = self.sample.confusion.mean(axis=(0, 1)), self._sizes + 1e-9
        if category is not None:
            check_option("category", str(category), self.categories)
            weights = np.array(self.categories) == str(category)
        states, answers = pd.Index(self.model.states), pd.Index(self.model.answers)
        table = pd.DataFrame(np.average(means, 0, weights), states, answers)
        return table.rename_axis(index="state", columns="answer")

    @cached_property
    def _sizes(self) -> np.ndarray:
        """The number of reports in each category."""
        data = self.survey.packed
        return np.bincount(data.codes // len(data.allowed), minlength=len(data.prior))

    def _expect(self, values: np.ndarray, name: str) -> Network:
        """Each pair's posterior mean of a value per state. With no report, the shares decide."""
        questions = self.survey.questions
        j, k = divmod(self.survey.cells, questions.n)
        matrix = np.full(questions.pairs.shape, self.sample.share.mean(axis=(0, 1)) @ values)
        matrix[j, k] = self.sample.probability @ values
        if self.model.dyadic:
            matrix[k, j] = self.sample.probability @ values[list(REVERSED)]
            return Network(matrix, actors=questions.actors, name=name)
        return questions.network(matrix[questions.pairs], name)

    def probability(self, state: Hashable) -> Network:
        """Each pair's posterior probability of being in this state."""
        check_option("state", state, self.model.states)
        chosen = np.array([k == state for k in self.model.states], float)
        network = self._expect(chosen, f"Probability of {state}")
        return network.with_values(network.values.clip(0, 1), network.name)

    @cached_property
    def network(self) -> Network:
        """Each pair's expected state; for dyads, the probability of each tie."""
        if self.model.dyadic:
            ties = self.probability("out").values + self.probability("mutual").values
            return self.probability("out").with_values(ties.clip(0, 1), "Tie probabilities")
        if not all(isinstance(state, Real) for state in self.model.states):
            raise ValueError("These states are not numbers and have no mean; use probability().")
        return self._expect(np.array(self.model.states, float), "Expected state")

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with each pair's likeliest state, and its probability of every state."""
        questions, states = self.survey.questions, self.model.states
        p = np.column_stack([self.probability(k).values[questions.pairs] for k in states])
        table = questions.network(p[:, 0]).to_frame()[["sender", "receiver"]]
        columns = {f"P({state})": column for state, column in zip(states, p.T, strict=True)}
        return table.assign(state=pd.Index(states)[p.argmax(axis=1)], **columns)

    @cached_property
    def _switching(self) -> tuple[float, np.ndarray]:
        """How often two states' answers fit each other's priors best: overall, and by category."""
        prior, theta = self.survey.packed.prior, self.sample.confusion
        theta = theta[:, :: max(1, theta.shape[1] // 250)].reshape(-1, *prior.shape)
        means = prior / prior.sum(axis=2, keepdims=True)
        overall, apart = np.zeros(len(theta), bool), np.zeros(len(prior))
        for a, b in zip(*np.triu_indices(prior.shape[1], 1), strict=True):
            edge = ((theta[:, :, a] - theta[:, :, b]) * (means[:, a] - means[:, b])).sum(axis=2)
            overall |= edge @ self._sizes < 0
            apart = np.maximum(apart, (edge < 0).mean(axis=0))
        return float(overall.mean()), apart

    @property
    def switched(self) -> float:
        """The posterior probability that two states have, on the whole, swapped meanings."""
        return self._switching[0]

    @cached_property
    def warnings(self) -> list[str]:
        """Reasons not to trust the fit, in plain words."""
        found, contrary = [], self._switching[1] > 0.95
        if self._sizes @ contrary > 0.2 * self._sizes.sum():
            names = np.array(self.categories)[contrary].tolist()
            found.append(
                f"The answers of {', '.join(names[:8])}{' and others' * (len(names) > 8)} run "
                "against their priors, so the states may not mean what their names say. If some "
                "relations are negative, name them in StateModel.relations."
            )
        elif self.switched >= 0.02:
            found.append(
                f"{self.switched:.0%} of the posterior has two states' meanings swapped. Reports "
                "cannot tell which state is which; only the priors can. Strengthen `prior`, or "
                "merge states that the answers hardly tell apart."
            )
        return found + [note for note in [convergence_note(self.draws)] if note]

    @property
    def notes(self) -> list[str]:
        """The warnings, and a note if the reports are too few to identify the states' shares."""
        # Kruskal's condition: three groups of reports, of which two can each tell all states apart.
        states, answers = len(self.model.states), len(self.model.answers)
        enough = 1 + 2 * next(k for k in count(1) if answers**k >= states)
        thin = np.mean(np.diff(self.survey.packed.edges) >= enough) <= 0.05
        note = f"With fewer than {enough} reports per pair, the shares rest partly on the priors."
        return self.warnings + [note] * int(thin)

    def _storable(self) -> "StateFit":
        model = replace(self.model, partition=freeze(self.model.partition, self.survey.questions))
        return StateFit(self.reports, model, self.seed, self.survey, self.sample)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The draws, for saving."""
        return dict(zip(_SAVED, self.sample, strict=True))

    @classmethod
    def from_arrays(
        cls, data: StateData, model: StateModel, seed: int, arrays: Mapping[str, np.ndarray]
    ) -> "StateFit":
        """The inverse of :meth:`to_arrays`."""
        return cls(
            data, model, seed, prepare(data, model), Trace(*(arrays[name] for name in _SAVED))
        )

    def __repr__(self) -> str:
        chains, draws, _ = self.sample.share.shape
        shares = zip(self.model.states, self.sample.share.mean(axis=(0, 1)), strict=True)
        lines = [
            f"Posterior of each pair's state: {chains} × {draws:,} draws",
            "shares of the states: " + ", ".join(f"{k} ({share:.0%})" for k, share in shares),
        ]
        return "\n".join(lines + [f"Note: {note}" for note in self.notes])
