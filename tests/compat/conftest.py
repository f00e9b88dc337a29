"""Every test here runs once for each folder in fixtures/released/."""

import pytest

from .release import RELEASED, Release


@pytest.fixture(params=sorted(path.name for path in RELEASED.iterdir() if path.is_dir()))
def folder(request):
    return RELEASED / request.param


@pytest.fixture
def untouched(folder, tmp_path):
    """The files exactly as the release left them. The paths in them lead nowhere."""
    return Release(folder, tmp_path / "release")


@pytest.fixture
def release(untouched):
    untouched.relocate_catalog()
    untouched.relocate_plans()
    return untouched
