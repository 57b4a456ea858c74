"""Exercises for lesson 06, Model comparison."""

from functools import cache

import numpy as np
from scipy.special import betaln, softmax

from cssnb import CSSModel, datasets, fit_css, koskinen_models, teaching

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value
from .lesson01 import truth


def record() -> np.ndarray:
    """The hits of managers 3 and 4 on others' ties, and their misses."""
    firm = datasets.firm()
    return teaching.counts(firm.select(~firm.own), truth(), "perceiver").to_numpy()[2:4, :2].T


def for_different(a: float = 1) -> float:
    counts = record()
    return betaln(*a + counts).sum() - betaln(*a + counts.sum(axis=1)) - betaln(a, a)


def by_best_fit() -> float:
    counts = record()
    return np.sum(counts * np.log(counts / counts.sum(0) / (counts.sum(1) / counts.sum())[:, None]))


@cache
def evidence(model: CSSModel) -> float:
    return fit_css(datasets.firm(), model, seed=1, progress=False, warn=False).log_evidence


def paper(name: str) -> CSSModel:
    return koskinen_models(datasets.firm())[name]


EXERCISES: dict[str, Exercise] = {
    "6.1": Value(
        right=for_different,
        tolerance=0.06,
        mistakes=[
            (lambda: -for_different(), "That is *same* against *different*. Turn it round."),
            (lambda: np.exp(for_different()), "That is the Bayes factor itself. Give its log."),
            (
                by_best_fit,
                "That compares the two best fits. The evidence averages over the prior instead.",
            ),
        ],
        hint="Repeat the cell above with `hit` and `miss`. The log of a ratio is a difference "
        "of logs.",
        solution=r"""
        ```python
        log_bayes_factor = log_evidence(hit, miss) - log_evidence(hit.sum(), miss.sum())
        ```
        It is 13.7<!--= log_bayes_factor --> nats, or about a million to
        one<!--? 7e5 < np.exp(log_bayes_factor) < 1.5e6 -->. Notice the lopsidedness. Even if these
        two had had identical records, *same* would have won by less than
        2<!--given--><!--? 0 < log_evidence(hit.sum(), miss.sum()) - 2 *
        log_evidence(hit.mean(), miss.mean()) < 2 --> nats. Data can refute a simple model
        quickly, but they confirm it only slowly.
        """,
    ),
    "6.2": Challenge(
        rules=[
            Rule(lambda a: np.ndim(a) == 0 and a > 0, "Give one number, above 0.", 0),
            Rule(
                lambda a: a < 1,
                "A strong prior makes the two models alike, so neither can win by much. Try the "
                "other end of the curve.",
                1e6,
            ),
            Rule(
                lambda a: for_different(a) <= -np.log(20),
                "That is the right direction, but *same* does not yet lead by enough. With only "
                "one extra parameter to pay for, you need to go much further than the chart does.",
                1e-4,
            ),
        ],
        hint="Pass `a` twice to `log_evidence`, as its last two arguments, and try powers of ten.",
        solution=r"""
        ```python
        rigged_a = 1e-8
        lead = log_evidence(hit.sum(), miss.sum(), rigged_a, rigged_a)
        lead -= log_evidence(hit, miss, rigged_a, rigged_a)
        ```
        *Same* now leads by 3.6<!--= lead --> nats. For small $a$, each parameter costs about
        $\log(2/a)$, which grows without limit, while the reward for fitting stays as it was. The
        posteriors barely move: manager 3's mean sensitivity is
        0.731<!--= hit[0] / (hit[0] + miss[0]) -->, against
        0.725<!--= (hit[0] + 1) / (hit[0] + miss[0] + 2) --> under the flat prior. So nothing in the
        estimates would warn you.
        """,
    ),
    "6.3": Function(
        right=lambda logs, priors: softmax(logs + np.log(priors)),
        cases=lambda: [
            (np.array([-1.0, -2.0, -4.0]), np.array([0.2, 0.3, 0.5])),
            (np.array([-4606.0, -4607.5]), np.array([0.1, 0.9])),
        ],
        mistakes=[
            (
                lambda logs, priors: np.exp(logs) * priors / (np.exp(logs) @ priors),
                "The formula is right, but `np.exp(-4606)` is 0 to a computer, and you get 0 / 0. "
                "Subtract the largest log evidence from them all first.",
            ),
            (lambda logs, priors: softmax(logs), "You have left out the prior probabilities."),
            (
                lambda logs, priors: np.exp(logs - logs.max()) * priors,
                "Nearly there. Divide by the total, so that they add up to 1.",
            ),
            (
                lambda logs, priors: logs * priors / (logs @ priors),
                "Those are *log* evidences. Bayes' rule multiplies the evidences themselves.",
            ),
        ],
        hint="Posterior is proportional to evidence times prior. Adding a constant to every log "
        "evidence changes nothing, so choose one that keeps `np.exp` in range.",
        solution=r"""
        ```python
        def model_probabilities(log_evidences, priors):
            weights = np.exp(log_evidences - log_evidences.max()) * priors
            return weights / weights.sum()
        ```
        Only differences of log evidence matter. The last line is where an assumption slips in:
        dividing by the total declares that one of these models is true. Some model will get a high
        probability even if all of them are bad.
        """,
    ),
    "6.4": Choice(
        right="b",
        mistakes={
            "a": "The harmonic mean is computed from posterior draws alone. With about eighty "
            "reports from each manager, how much do those draws change?",
            "c": "That is true of the posterior. But look again at the left end of the curve in "
            "*The prior never washes out*.",
            "d": "Which of the two uses the prior directly, and which sees only the posterior?",
        },
        hint="Ask two questions. Does the evidence depend on the prior? Does the posterior?",
        solution=r"""
        ```python
        answer = "b"
        ```
        The true log evidence falls by 127<!--= exact - log_evidence(hits, misses, 0.001, 0.001) -->
        nats. But the posterior hardly moves, so neither do its draws, nor anything that is computed
        from their likelihoods alone. An estimator that cannot see the prior cannot be estimating
        the evidence.
        """,
    ),
    "6.5": Challenge(
        rules=[
            Rule(
                lambda model: isinstance(model, CSSModel),
                "Give the model itself, as `CSSModel(...)`. The check will fit it.",
                "M1",
            ),
            Rule(
                lambda model: not isinstance(model.tie_prior, np.ndarray),
                "A prior for each tie could be made from the reports or the truth, and that would "
                "be no prediction. Give `tie_prior` one number, or a `Beta`.",
                lambda: CSSModel(tie_prior=np.full((21, 21), 0.2)),
            ),
            Rule(
                lambda model: evidence(model) > evidence(paper("M1")) - 1,
                'That does worse than M1. Keep its partition, `("perceiver", "own")`, which is '
                "right, and improve its priors.",
                lambda: paper("M4"),
            ),
            Rule(
                lambda model: evidence(model) > evidence(paper("M1")) + 10,
                "That is about as good as M1. What share of the pairs does M1 expect to be tied, "
                "and what share are?",
                lambda: paper("M1"),
            ),
        ],
        hint="M1 is all but sure that about half of the pairs are tied. A `Beta` as the "
        "`tie_prior` lets a model learn the density.",
        solution=r"""
        ```python
        m1 = models["M1"]
        better = CSSModel(m1.partition, m1.sensitivity, m1.specificity, tie_prior=Beta(1, 1))
        gain = cssnb.fit_css(reports, better, seed=1).log_evidence - table.log_evidence["M1"]
        ```
        Learning the density gains 62<!--= gain ± 1 --> nats, and M1's probability falls from nearly
        1 to nearly 0. All six models shared one bad assumption, so no comparison among them could
        reveal it. Be careful, though. Priors that you tune after seeing the data are no longer
        predictions, and their evidence flatters them.
        """,
    ),
    "6.6": Choice(
        right="d",
        mistakes={
            "a": "That is the chance of choosing M1 if M1 is true, over all surveys. You want the "
            "reverse, for the one survey that you have.",
            "b": "Better than five rivals is not the same as good. Remember the last exercise.",
            "c": "Some surveys are more telling than others. The study averages over clear and "
            "unclear ones.",
        },
        hint="Each number is a conditional probability. Write down what each is conditional on.",
        solution=r"""
        ```python
        answer = "d"
        ```
        The study describes the design: how often it yields a survey that points the right way. The
        posterior probability describes your survey, which happens to be a clear one. Both assume
        that the truth is among the six. To learn whether the winner is any good, simulate reports
        from its posterior and see whether they look like yours, as lesson 10 does.
        """,
    ),
}
