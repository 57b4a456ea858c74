"""The rows of a chart say what its input says."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

import cssnb
from cssnb import Network, charts
from tests.charts import gallery
from tests.charts.fields import check_fields


def frame(figure, name):
    return pd.DataFrame(figure.datasets[name])


def test_a_matrix_has_senders_in_rows_and_tells_missing_from_absent():
    figure = charts.sociomatrix.figure(Network([[0, 1], [np.nan, 0]], actors=["a", "b"]))
    assert figure.datasets["cells"] == [
        {"j": 0, "k": 1, "sender": "a", "receiver": "b", "value": 1}
    ]
    assert [(row["j"], row["k"]) for row in figure.datasets["gaps"]] == [(1, 0)]
    assert figure.view["layer"][0]["encoding"]["y"]["field"] == "sender"


@pytest.mark.parametrize(
    ("draw", "name"), [(charts.sociogram, "ties"), (charts.sociomatrix, "changes")]
)
def test_changes_are_matched_to_the_reference_by_label(draw, name):
    net = Network([[0, 1, 0], [0, 0, 1], [0, 0, 0]], actors=list("abc"))
    reference = Network([[0, 0, 1], [1, 0, 0], [0, 0, 0]], actors=list("cba"))
    ties = frame(draw.figure(net, reference=reference), name).query("series != 'in both'")
    assert set(ties.sender + ties.receiver + " " + ties.series) == {"ab added", "ca missing"}


def test_an_arrow_points_at_its_receiver_and_fades_with_probability():
    net = Network([[0, 1, 0.5], [0, 0, 0], [0, 0.01, 0]])
    ties = frame(
        charts.sociogram.figure(net, positions=[[0, 0], [1, 0], [0, 1]]), "ties"
    ).set_index("k")
    assert ties.angle.to_dict() == {1: 90, 2: 0}
    assert 0.9 < ties.x2[1] < 1 and 0.9 < ties.y2[2] < 1
    assert ties.ink[2] == pytest.approx(ties.ink[1] / 2, abs=1e-3)


@pytest.mark.parametrize(
    "values", [np.zeros((1, 1)), np.zeros((9, 9)), np.ones((9, 9)), np.full((3, 3), np.nan)]
)
@pytest.mark.parametrize("self_ties", [False, True])
def test_networks_without_structure(values, self_ties):
    net = Network(values, self_ties=self_ties)
    assert pdist(charts.layout(net)).min(initial=1) > 0.15
    for draw in charts.sociogram, charts.sociomatrix:
        assert check_fields(json.loads(json.dumps(draw.figure(net).to_dict(), allow_nan=False)))


def test_two_hundred_actors_are_reduced_openly():
    values = np.random.default_rng(0).random((200, 200))
    figure = charts.sociogram.figure(values, positions=values[:, :2])
    assert len(figure.datasets["ties"]) == 5_000
    assert frame(figure, "ties").value.min() > 0.86
    assert "5,000" in figure.view["title"]["text"]
    cells = charts.sociomatrix(values).to_dict(validate=False)["datasets"].values()
    assert max(map(len, cells)) > 39_000


def test_the_hierarchy_follows_level_and_department():
    people = pd.DataFrame({"level": [1, 2, 2, 3, 3], "department": [0, 1, 2, 2, 3]})
    ties = frame(charts.organisation.figure(people), "ties")
    assert set(zip(ties.j, ties.k, strict=True)) == {(0, 1), (0, 2), (2, 3), (0, 4)}


def test_slices_hold_each_yes():
    cells = frame(charts.slices.figure(gallery.reports()), "panels").dropna()
    said = gallery.reports().to_frame().query("tie == 1")
    assert set(cells.panel + cells.sender + cells.receiver) == set(
        said.perceiver + said.sender + said.receiver
    )


def test_the_roc_plane_plots_hits_against_false_alarms():
    fit = gallery.css()
    known = {"sensitivity": {gallery.LABELS[0]: 0.7}, "specificity": {gallery.LABELS[0]: 0.9}}
    figure = charts.roc_plane.figure(fit, truth=known, pinned=gallery.css(1))
    points = frame(figure, "points")
    assert points.y.to_numpy() == pytest.approx(fit.draws["sensitivity"].mean((0, 1)), abs=0.05)
    assert points.x.to_numpy() == pytest.approx(1 - fit.draws["specificity"].mean((0, 1)), abs=0.05)
    assert ((points.left < points.x) & (points.x < points.right)).all()
    assert frame(figure, "truth")[["x", "y"]].to_numpy() == pytest.approx(
        np.array([[0.1, 0.7]] * 2)
    )
    assert len(figure.datasets["pinned"]) == len(points)


def test_a_region_is_the_fits_ellipse():
    fit = gallery.lsm()
    ring = frame(charts.latent_positions.figure(fit, regions=0.8), "regions").query("i == 0")
    offset = ring[["x", "y"]].to_numpy() - fit.positions[0]
    precision = np.linalg.inv(np.cov(fit.position_draws[:, :, 0].reshape(-1, 2).T))
    radii = np.einsum("ij,jk,ik->i", offset, precision, offset)
    assert radii == pytest.approx(radii.mean(), rel=0.02)


@pytest.mark.parametrize("scale", [1, 1 / 420, None])
def test_a_histogram_has_area_one_and_no_comb(scale):
    rng = np.random.default_rng(0)
    values = rng.integers(100, 300, 100_000) * scale if scale else rng.random(100_000)
    bins = frame(charts.histogram.figure(np.append(values, np.nan)), "bins")
    assert ((bins.x2 - bins.x) * bins.y).sum() == pytest.approx(1)
    assert bins.y[:-1].max() < 1.25 * bins.y[:-1].min()


def test_a_marginal_keeps_its_mass_at_a_bound():
    draws = np.random.default_rng(0).exponential(size=(4, 5_000))
    curve = frame(charts.marginals.figure({"rate": draws}), "0_curves")
    assert curve.x.min() >= 0
    assert curve.y.to_numpy() == pytest.approx(stats.expon.pdf(curve.x), abs=0.12)


def test_a_beta_is_shaded_over_its_interval():
    curve = frame(charts.beta_densities.figure(cssnb.Beta(900, 300), interval=0.8), "curves")
    assert np.trapezoid(curve.shade, curve.x) == pytest.approx(0.8, abs=0.005)


def test_a_long_trace_keeps_its_extremes():
    path = np.zeros(100_001)
    path[[777, 90_001]] = 5, -3
    drawn = frame(charts.traces.figure({"x": path}), "0_paths").set_index("x").y
    assert len(drawn) < 1_000
    assert drawn[[778, 90_002, 100_001]].tolist() == [5, -3, 0]


def test_tidy_and_wide_tables_give_the_same_lines():
    wide = pd.DataFrame({"a": [3, 0, 1], "b": [4, 5, 6]}, index=pd.Index([2, 1, 3], name="x"))
    tidy = wide.reset_index().melt("x")
    figure = charts.lines.figure(wide, log_y=True)
    assert (
        figure.datasets == charts.lines.figure(tidy, "x", "value", "variable", log_y=True).datasets
    )
    assert frame(figure, "curves").y.tolist() == [3, 1, 5, 4, 6]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: charts.sociomatrix(np.zeros((501, 501))), "Too many actors"),
        (lambda: charts.scatter(np.ones((100_001, 2)), 0, 1), "Too many marks"),
        (lambda: charts.sociogram(gallery.net(), color="age"), "Unknown attribute 'age'"),
        (lambda: charts.sociogram(gallery.net(), positions=np.ones((5, 2))), "each of the 6"),
        (lambda: charts.lines(gallery.table(), y="z"), "Unknown column 'z'"),
        (lambda: charts.bars({"a": "many"}), "must be numbers"),
        (lambda: charts.traces({"a": [1, 2]}, ["b"]), "Unknown parameter 'b'"),
        (lambda: charts.beta_densities(0.5), "Only a Beta"),
        (lambda: charts.competence_densities(gallery.css(), [9]), "Unknown informant"),
    ],
)
def test_bad_input_is_named(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()


def test_true_values_for_another_partition_are_refused():
    with pytest.raises(ValueError, match="no sensitivity for the fit's categories"):
        charts.competence_intervals(gallery.css(), truth={"sensitivity": np.ones(5)})


def test_true_values_may_come_with_others_that_are_not_numbers():
    table = pd.DataFrame({"mean": [1.0], "lower": [0.0], "upper": [2.0]}, ["a"])
    figure = charts.intervals.figure(table, truth={"a": 1.5, "positions": np.zeros((3, 2))})
    assert figure.datasets["truth"] == [{"label": "a", "mean": 1.5}]


def test_a_long_name_stays_inside_the_roc_plane():
    ends = {"mean": [0.5, 0.98], "lower": 0, "upper": 1, "group": "all", "category": "c"}
    table = pd.DataFrame(ends | {"competence": ["sensitivity", "specificity"]})
    at_the_edge = table.assign(informant="A rather long name", mean=[0.5, 0.02])
    (point,) = charts.roc_plane.figure(at_the_edge).datasets["points"]
    assert point["caption"] == "A rather long name" and point["dx"] < 0


def test_groups_take_the_colours_given():
    figure = charts.roc_plane.figure(gallery.css(), colors={"other": "#123456", "all": "#000000"})
    scale = figure.view["layer"][3]["encoding"]["color"]["scale"]
    assert dict(zip(scale["domain"], scale["range"], strict=True))["other"] == "#123456"
