import pytest
from support import ROOT, Workspace

# A worker takes a whole file at a time. With these last, longest first, the workers finish together.
QUICK_FILES = ["file_limits", "model_limits", "names", "saved_files", "pictures", "scan", "bad_input"]


def pytest_collection_modifyitems(items):
    places = {f"{name}_test": place for place, name in enumerate(QUICK_FILES)}
    items.sort(key=lambda item: places.get(item.path.stem, -1))


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory, worker_id):
    """One cache for all tests of a worker. What g++ made, which no test removes, serves later runs too."""
    cache = tmp_path_factory.mktemp("cache")
    whole_run = cache.parent if worker_id == "master" else cache.parent.parent
    lasting = [ROOT / "build/cache" / kind for kind in ("ascend", "headers", "objects")]
    for shared in (*lasting, whole_run / "kernels"):
        shared.mkdir(parents=True, exist_ok=True)
        (cache / shared.name).symlink_to(shared)
    return cache


@pytest.fixture(scope="session")
def cold_workspace(tmp_path_factory, shared_cache):
    """Makes workspaces with a cache of their own, which shares only the parsed headers."""

    def make():
        cache = tmp_path_factory.mktemp("cache")
        (cache / "headers").symlink_to(shared_cache / "headers")
        return Workspace(tmp_path_factory.mktemp("workspace"), cache)

    return make


@pytest.fixture
def workspace(tmp_path, shared_cache):
    return Workspace(tmp_path / "workspace", shared_cache)


@pytest.fixture(scope="module")
def module_workspace(tmp_path_factory, shared_cache):
    return Workspace(tmp_path_factory.mktemp("workspace"), shared_cache)
