"""How often the evidence picks the right model: a simulation study."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..chains import Chain, resolve_seed, run_chains, stream
from ..limits import check_count, check_option, check_range, check_size
from ..reports import Reports
from .fit import fit_css
from .koskinen import koskinen_models
from .model import COMPETENCES, CSSModel
from .partitions import freeze
from .priors import Beta, Population
from .problem import prepare
from .simulate import simulate_reports

#: A fit whose log evidence has a larger standard error is run again, four times as long.
MAX_SE = 0.5


@dataclass(frozen=True, eq=False)
class ModelChoiceStudy:
    """What :func:`model_choice_study` returns.

    ``results`` has a row per fit: strength, generated, survey, fitted, log_evidence, se and
    probability. The probabilities of a survey are NaN if any of its evidences is.
    """

    results: pd.DataFrame
    seed: int

    @property
    def strengths(self) -> list[float]:
        """The factors by which the fitted priors were strengthened."""
        return self.results["strength"].unique().tolist()

    def confusion(self, strength: float | None = None, probability: bool = False) -> pd.DataFrame:
        """For each generating model, the share of its surveys in which each model is chosen.

        ``probability`` gives the mean posterior probabilities instead. ``strength`` is by default
        the one nearest to 1. Surveys whose evidence could not be estimated count as "undecided".
        """
        if strength is None:
            strength = min(self.strengths, key=lambda s: abs(np.log(s)))
        check_option("strength", strength, self.strengths)
        rows = self.results[self.results["strength"] == strength]
        names = pd.Index(rows["fitted"].unique(), tupleize_cols=False)
        p = rows["probability"].to_numpy().reshape(len(names), -1, len(names))
        undecided = np.isnan(p[..., 0]).mean(axis=1)
        votes = p if probability else p == p.max(axis=2, keepdims=True)
        shares = np.nan_to_num(votes) / np.maximum(np.nansum(votes, axis=2, keepdims=True), 1)
        table = pd.DataFrame(shares.mean(axis=1), names.rename("generated"), names.rename("chosen"))
        return table.assign(undecided=undecided) if undecided.any() else table

    def sweep(self) -> pd.DataFrame:
        """The share of right choices, with a row per strength and a column per generating model."""
        rows = {s: np.diag(self.confusion(s)) for s in self.strengths}
        table = pd.DataFrame(rows, self.confusion().index).T
        return table.rename_axis(index="prior strength")

    def __repr__(self) -> str:
        surveys = self.results["survey"].nunique()
        table = self.sweep().to_string(float_format="{:.2f}".format)
        return f"Share of right choices, in {surveys} simulated surveys from each model\n{table}"


def strengthen(model: CSSModel, factor: float) -> CSSModel:
    """The model with each competence's prior worth ``factor`` times as many reports."""

    def scale(prior: Any) -> Any:
        if isinstance(prior, Mapping):
            return {key: scale(value) for key, value in prior.items()}
        if isinstance(prior, Population):
            return replace(prior, mean=scale(prior.mean))
        return Beta(prior.a * factor, prior.b * factor) if isinstance(prior, Beta) else prior

    return replace(model, **{name: scale(getattr(model, name)) for name in COMPETENCES})


def model_choice_study(
    like: Reports,
    models: Mapping[str, CSSModel] | None = None,
    *,
    surveys: int = 50,
    strengths: ArrayLike = (1,),
    seed: int | None = None,
    draws: int = 300,
    executor: Executor | None = None,
    progress: bool = True,
) -> ModelChoiceStudy:
    """Simulate ``surveys`` surveys from each model, and fit every model to each.

    The surveys ask the questions of ``like``, whose answers are not used. ``models`` are by
    default Koskinen's six. They generate the data as given, and are fitted with their priors
    strengthened by each of ``strengths``: 4 turns Beta(6, 2) into Beta(24, 8).

    A ``seed`` gives the same numbers with any ``executor``, such as a ``ProcessPoolExecutor`` or
    Dask's ``client.get_executor()``, as with none.
    """
    if not isinstance(like, Reports):
        raise TypeError(f"Expected Reports, not {type(like).__name__}.")
    models = koskinen_models(like) if models is None else models
    if not isinstance(models, Mapping) or len(models) < 2:
        raise ValueError('A study needs at least two models by name, as in {"M1": m1, "M2": m2}.')
    check_count("surveys", surveys)
    check_count("draws", draws, 100)
    factors = sorted({check_range("A strength", s, 1e-3, 1e6) for s in np.ravel(strengths)})
    if not factors:
        raise ValueError("`strengths` needs at least one factor, such as (1,).")
    check_size("fits for one study", len(factors) * len(models) ** 2 * surveys, 10_000_000)
    for name, model in models.items():
        if not isinstance(getattr(model, "tie_prior", None), float | Beta | np.ndarray):
            raise ValueError(f"{name!r} must be a CSSModel with independent ties, not {model!r}.")
    # Frozen, a user's function need not be sent to the workers.
    given = [replace(m, partition=freeze(m.partition, like)) for m in models.values()]
    fitted = [[strengthen(model, factor) for model in given] for factor in factors]
    for model in given:
        prepare(like, model)
    seed = resolve_seed(seed)
    jobs = list(product(range(len(given)), range(surveys)))

    def run() -> Chain[list[np.ndarray]]:
        task, done = partial(_one_survey, like, given, fitted, seed, draws), []
        for result in executor.map(task, jobs) if executor else map(task, jobs):
            done.append(result)
            yield 1
        return done

    evidence, se = np.transpose(run_chains([run()], len(jobs), 1, progress)[0], (3, 1, 0, 2))
    weight = np.exp(evidence - evidence.max(axis=2, keepdims=True))
    index = pd.MultiIndex.from_product(
        [factors, list(models), range(surveys), list(models)],
        names=["strength", "generated", "survey", "fitted"],
    )
    columns = {"log_evidence": evidence, "se": se, "probability": weight / weight.sum(2)[..., None]}
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)
    return ModelChoiceStudy(table.reset_index(), seed)


def survey_seed(seed: int, model: int, survey: int) -> int:
    """The seed with which a study simulates and fits one survey from its ``model``-th model."""
    return int(stream(seed, model, survey).integers(2**63))


def _one_survey(
    like: Reports,
    given: list[CSSModel],
    fitted: list[list[CSSModel]],
    seed: int,
    draws: int,
    job: tuple[int, int],
) -> np.ndarray:
    """(strength, model, [log evidence, se]) for one simulated survey."""
    seed = survey_seed(seed, *job)
    survey = simulate_reports(like, given[job[0]], seed)
    quiet: dict[str, Any] = {"chains": 1, "threads": 1, "progress": False, "warn": False}

    def evidence(model: CSSModel) -> tuple[float, float]:
        for length in (draws, 4 * draws, 16 * draws):
            fit = fit_css(survey, model, seed=seed, draws=length, warmup=length // 3, **quiet)
            if fit.log_evidence_se <= MAX_SE:
                break
        return fit.log_evidence, fit.log_evidence_se

    return np.array([[evidence(model) for model in row] for row in fitted])
