"""Exercises for the notebook on your own data."""

from .exercises import Choice, Exercise, Value

EXERCISES: dict[str, Exercise] = {
    "Y.1": Choice(
        right="c",
        mistakes={
            "a": '`"all"` would record that every pupil denies every tie between two *others*. '
            "Nobody was asked about those.",
            "b": '`"own"` covers both directions. These pupils were not asked who comes to them.',
            "d": '`"listed"` keeps only the rows in the file, and each of those is a yes. With no '
            "report of a no, every informant would seem to say yes to everything.",
        },
        hint="Think of one pupil. About which ties could that pupil have said yes?",
        solution="""
        ```python
        answer = "c"
        ```
        Each pupil could name only the ties that they send, so only those count as a no when they
        are left out. Each tie then has a single report, and one report cannot be checked against
        another: the fit would mostly repeat your priors. Asking the other end as well is the
        cheapest cure.
        """,
    ),
    "Y.2": Value(
        right=32,
        mistakes=[
            (24, "That counts only those with a row. Di answered too, with a no to everything."),
            (40, "That counts Ed as well, who never saw the questions. His reports are missing."),
            (16, "That is one direction only. Each was also asked who comes to them."),
        ],
        hint="`informants` may be a list of the people who answered.",
        solution="""
        ```python
        answered = ["Ann", "Bo", "Cy", "Di"]
        count = len(cssnb.read_reports(named, actors=staff, asked="own", informants=answered))
        ```
        Each of the four was asked about four colleagues in two directions, which makes
        32<!--= count --> reports. Di's are all no, and they count against the ties that others
        claim with her. Ed's are missing, and count neither way. He is still an actor, and the model
        judges his ties by what the other ends say.
        """,
    ),
}
