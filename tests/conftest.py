import pytest
from support import Workspace


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory, worker_id):
    """One cache for all tests of a worker. The workers share what g++ has made, which no test removes."""
    cache = tmp_path_factory.mktemp("cache")
    whole_run = cache.parent if worker_id == "master" else cache.parent.parent
    for kind in ("ascend", "headers", "kernels"):
        (whole_run / kind).mkdir(exist_ok=True)
        (cache / kind).symlink_to(whole_run / kind)
    return cache


@pytest.fixture
def workspace(tmp_path, shared_cache):
    return Workspace(tmp_path / "workspace", shared_cache)


@pytest.fixture(scope="module")
def module_workspace(tmp_path_factory, shared_cache):
    return Workspace(tmp_path_factory.mktemp("workspace"), shared_cache)
