import pytest

from cssnb.widgets import fitting, schedule


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(schedule, "PAUSE", 0)


@pytest.fixture
def short_fits(monkeypatch):
    """For tests of the controls and not of the numbers."""
    monkeypatch.setattr(fitting, "QUIET", fitting.QUIET | {"chains": 1, "draws": 120, "warmup": 40})
    monkeypatch.setattr(fitting, "patient_refit", fitting.refit)
