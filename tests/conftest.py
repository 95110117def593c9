import pytest
from support import Workspace


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """One cache for all tests, so that the device headers are parsed once."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def workspace(tmp_path, shared_cache):
    return Workspace(tmp_path / "workspace", shared_cache)


@pytest.fixture(scope="module")
def module_workspace(tmp_path_factory, shared_cache):
    return Workspace(tmp_path_factory.mktemp("workspace"), shared_cache)
