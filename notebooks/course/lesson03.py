"""Exercises for lesson 03, Conjugate priors."""

import numpy as np

from cssnb import Beta, CSSModel, datasets, fit_css

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value


def expected_ties(prior: Beta) -> float:
    model = CSSModel("perceiver", prior, prior, 0.5)
    return fit_css(datasets.firm(), model, seed=1, warn=False).draws["arcs"].mean()


IS_BETA = Rule(lambda prior: isinstance(prior, Beta), "Give a Beta, such as `Beta(2, 1)`.", (2, 1))

EXERCISES: dict[str, Exercise] = {
    "3.1": Function(
        right=lambda a, b, said: (a + np.sum(said == 0), b + np.sum(said)),
        cases=lambda: [(6, 2, np.array([0, 0, 1, 0, 0])), (1.5, 4, np.array([1, 1, 0]))],
        mistakes=[
            (
                lambda a, b, said: (a + np.sum(said), b + np.sum(said == 0)),
                "The first shape collects the *right* answers. On a pair with no tie, the right "
                "answer is no.",
            ),
            (
                lambda a, b, said: (a + np.sum(said == 0), b + len(said)),
                "The second shape collects only the wrong answers, not all of them.",
            ),
            (
                lambda a, b, said: (np.sum(said == 0), np.sum(said)),
                "Those are the counts. Add them to the prior's shapes.",
            ),
            (
                lambda a, b, said: (a + np.sum(said == 0) - 1, b + np.sum(said) - 1),
                "Those are the exponents of the density. Each shape is one more than its exponent.",
            ),
        ],
        hint="`np.sum(said)` counts the yeses, which here are false alarms. The rest are correct "
        "rejections.",
        solution=r"""
        ```python
        def update_specificity(a, b, said):
            false_alarms = np.sum(said)
            return a + len(said) - false_alarms, b + false_alarms
        ```
        Only the counts matter, and not their order. So you may update after each report, or once
        at the end, and reach the same belief: today's posterior is tomorrow's prior.
        """,
    ),
    "3.2": Value(
        right=32,
        mistakes=[
            (38, "That is the first shape of the posterior. The prior supplied some of it."),
            (40, "That is the posterior's strength. How much of it is new?"),
            (33, "One fewer is enough: the mean need only reach the target, not pass it."),
            (18, "That would do from the flat prior. This one remembers *two* wrong answers."),
        ],
        hint="After $N$ right answers the mean is $(6 + N) / (8 + N)$.",
        solution=r"""
        ```python
        in_a_row = next(r for r in range(100) if Beta(6, 2).update(r, 0).mean >= 0.95)
        ```
        It takes 32<!--= in_a_row -->, since the two imagined errors must become one in twenty. So
        a prior that is weak in the middle of the scale can be stubborn near its ends. In a large,
        sparse network, specificities of $0.99$ and more are usual, and Beta(6, 2) would be a poor
        prior for them.
        """,
    ),
    "3.3": Challenge(
        rules=[
            IS_BETA,
            Rule(
                lambda prior: abs(prior.mean - 0.9) < 0.006,
                "Its mean, $a / (a + b)$, should be $0.9$.",
                Beta(6, 2),
            ),
            Rule(
                lambda prior: prior.cdf(0.8) <= 0.06,
                "The mean is right, but too much lies below $0.8$. Make it stronger.",
                Beta(9, 1),
            ),
            Rule(
                lambda prior: prior.cdf(0.8) >= 0.04,
                "That is surer than the fieldworker is: too little lies below $0.8$. Weaken it.",
                Beta(90, 10),
            ),
        ],
        hint="Print `Beta.from_mean(0.9, strength).cdf(0.8)` for a few strengths, and close in on "
        "$0.05$.",
        solution=r"""
        ```python
        belief = Beta.from_mean(0.9, 30)
        ```
        That is Beta(27, 3)<!--? np.allclose(belief.shapes, (27, 3)) -->, with
        5%<!--= belief.cdf(0.8) --> below $0.8$. Now read it back to the fieldworker: "So your
        experience is worth as much as checking thirty of this person's answers?" If that sounds
        too much, the first statement was too confident.
        """,
    ),
    "3.4": Value(
        right=0.77,
        tolerance=0.004,
        mistakes=[
            (9.2 / 16, "Average the two *means*, and weight each by its network's probability."),
            (0.9, "That is the mean under the likelier network. The other has a share too."),
            (0.38, "The first network has the weight $0.8$. Weight the means, not the shapes."),
        ],
        hint="The mean of a mixture is the weighted average of its parts' means.",
        solution=r"""
        ```python
        mixture_mean = 0.8 * Beta(9, 1).mean + 0.2 * Beta(10, 30).mean
        ```
        It is 0.77<!--= mixture_mean -->. Had we picked the likelier network and treated it as
        true, we would have said 0.90<!--= Beta(9, 1).mean -->, and all but ruled out a value below
        one half<!--? Beta(9, 1).cdf(0.5) < 0.01 -->. The mixture gives that a probability of
        0.20<!--= 0.8 * Beta(9, 1).cdf(0.5) + 0.2 * Beta(10, 30).cdf(0.5) -->. Scoring informants
        against one estimated network always hides some doubt.
        """,
    ),
    "3.5": Choice(
        right="b",
        mistakes={
            "a": "There is just one way to consult nobody. How many ways are there to consult "
            "half of the others?",
            "c": "You may believe that, but this prior does not. What probability does it give "
            "each tie?",
            "d": "A prior on networks is also a prior on everything that can be computed from one.",
        },
        hint="Under this prior each of a person's possible ties is the toss of a fair coin.",
        solution=r"""
        ```python
        answer = "b"
        ```
        The number is binomial, with a mean of 49.5<!--= 99 / 2 --> and a standard deviation
        of 5<!--= (99 / 4) ** 0.5 -->. Hardly anyone consults fifty colleagues. People's ties do not
        grow in step with the size of their organisation, so the larger the network, the worse this
        prior is.
        """,
    ),
    "3.6": Challenge(
        rules=[
            IS_BETA,
            Rule(
                lambda prior: prior.strength <= 3 + 1e-9,
                "That prior is too strong. Keep $a + b$ at $3$ or less.",
                Beta(2, 6),
            ),
            Rule(
                lambda prior: expected_ties(prior) > 290,
                "The posterior still expects fewer ties than that. Which network has very many, "
                "and what must you believe of the informants to prefer it?",
                Beta(2, 1),
            ),
        ],
        hint="The reports cannot tell a network from its mirror image, so the prior has the "
        "casting vote.",
        solution=r"""
        ```python
        prior = Beta(1, 2)
        ```
        A faint suspicion that people are more often wrong than right turns the firm upside down,
        with about 309<!--= cssnb.fit_css(reports, CSSModel("perceiver", prior, prior, 0.5), seed=1,
        warn=False).draws["arcs"].mean() ± 2 --> ties. The likelihood is the same on both sides, so
        more reports would not help. And the prior is less faint than it looks, for it is applied
        42<!--= 2 * reports.m --> times over, once to each competence. `fit_css` warns you when this
        happens, and `ordered=True` in the model prevents it.
        """,
    ),
}
