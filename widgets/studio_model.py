"""The prior studio's controls, and how they map to a model and back."""

from collections.abc import Hashable
from typing import Any

from cssnb import Beta, CSSModel, Population, Reports, koskinen_models
from cssnb.charts.informants import GROUP_COLORS
from cssnb.css.model import COMPETENCES
from cssnb.css.partitions import as_partition
from cssnb.limits import check_option

from . import controls
from .panel import Values

OWN, ROLES = ["own", "other"], ["sender", "receiver", "other"]
#: Each partition's label, and the groups of categories that have a prior of their own.
PARTITIONS: dict[Hashable, tuple[str, list[str]]] = {
    "pooled": ("pooled", ["all"]),
    "perceiver": ("perceiver", ["all"]),
    "own": ("own, other", OWN),
    ("perceiver", "own"): ("perceiver × own", OWN),
    "role": ("role", ROLES),
    ("perceiver", "role"): ("perceiver × role", ROLES),
    "out_degree": ("perceiver × sender", ["all"]),
    "in_degree": ("perceiver × receiver", ["all"]),
    "M3": ("rank", ["top", "rest"]),
    "M4": ("perceiver × rank", ["top", "rest"]),
    "M5": ("similarity", ["sender", "similar", "dissimilar"]),
    "M6": ("perceiver × similarity", ["sender", "similar", "dissimilar"]),
}
#: Each group's heading, in the order of the controls, and its place among its partition's groups.
GROUPS = {
    "all": ("Every report", 0),
    "own": ("On own ties", 0),
    "sender": ("On own sent ties", 0),
    "receiver": ("On own received ties", 1),
    "other": ("On others' ties", 2),
    "top": ("Top two levels", 0),
    "rest": ("The rest", 1),
    "similar": ("On similar senders' ties", 1),
    "dissimilar": ("On other senders' ties", 2),
}
KINDS = {"plain": "as set", "ordered": "better than chance", "population": "population means"}


class StudioModel:
    """The presets and partitions that suit a survey."""

    def __init__(self, reports: Reports) -> None:
        self.presets = {"default": CSSModel(), **koskinen_models(reports)}
        self.partitions: dict[Hashable, Any] = {}
        for name, (_, groups) in PARTITIONS.items():
            if name in self.presets:
                self.partitions[name] = self.presets[str(name)].partition
            elif name not in ("M3", "M4", "M5", "M6"):
                by_end = groups == ROLES or name in ("out_degree", "in_degree")
                if reports.directed or not by_end:
                    self.partitions[name] = as_partition(name)  # type: ignore[arg-type]

    def controls(self, preset: str) -> dict[str, Any]:
        """The controls that describe a model, set to a preset."""
        check_option("preset", preset, self.presets)
        start, labels = self.settings(preset), {k: PARTITIONS[k][0] for k in self.partitions}
        made = {
            "preset": controls.Choice("Preset", [*self.presets, "custom"], preset),
            "partition": controls.Choice("Partition", labels, start["partition"]),
            "priors": controls.Choice("Beta priors are", KINDS, start["priors"]),
        }
        used = {group for name in self.partitions for group in PARTITIONS[name][1]}
        for group in filter(used.__contains__, GROUPS):
            made[group] = controls.text(GROUPS[group][0])
            for competence in COMPETENCES:
                name = f"{group}_{competence}"
                made[name] = controls.BetaSliders(
                    competence, start.get(name, Beta(3, 2)), color(group), GROUPS[group][0]
                )
        return made | {
            "learn_density": controls.switch("Learn the density", start["learn_density"]),
            "density": controls.BetaSliders("density", start.get("density", Beta(1, 2))),
            "tie_prior": controls.slider("Prior chance of a tie", 0.5, 0.01, 0.99, 0.01),
        }

    def settings(self, preset: str) -> dict[str, Any]:
        """The controls' values under a preset."""
        model = self.presets[preset]
        partition = next(k for k, rule in self.partitions.items() if rule == model.partition)
        learnt = isinstance(model.tie_prior, Beta)
        values = {"partition": partition, "priors": "plain", "learn_density": learnt}
        values["density" if learnt else "tie_prior"] = model.tie_prior
        for competence in COMPETENCES:
            for group, prior in model.priors(competence).items():
                if isinstance(prior, Population):
                    values["priors"], prior = "population", prior.mean
                values[f"{group}_{competence}"] = prior
        return values

    def model(self, v: Values) -> CSSModel:
        """The model that the controls describe."""
        both = []
        for competence in COMPETENCES:
            priors: dict[Any, Any] = betas(v, competence)
            if v.priors == "population":
                priors = {group: Population(prior) for group, prior in priors.items()}
            both.append(priors.get("all", priors))
        tie_prior = v.density if v.learn_density else v.tie_prior
        partition, ordered = self.partitions[v.partition], v.priors == "ordered"
        return CSSModel(partition, both[0], both[1], tie_prior, ordered)


def betas(v: Values, competence: str) -> dict[str, Beta]:
    """The sliders' Beta for each group of the chosen partition."""
    return {group: getattr(v, f"{group}_{competence}") for group in PARTITIONS[v.partition][1]}


def color(group: str) -> str:
    """The colour of a group's sliders, curves and informants."""
    return GROUP_COLORS[GROUPS[group][1]]


def unused(v: Values) -> list[str]:
    """The controls that play no part in the chosen model."""
    groups = [group for group in GROUPS if group not in PARTITIONS[v.partition][1]]
    priors = [f"{group}_{competence}" for group in groups for competence in COMPETENCES]
    return [*groups, *priors, "tie_prior" if v.learn_density else "density"]
