import pytest


@pytest.fixture(scope="package", autouse=True)
def _temporary_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCOT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield
