import pytest

from tests.engine.site import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Site(tmp_path / "site")
    monkeypatch.setattr("docedit.engine.workspace.projects.choose_model", lambda spec, options: site)
    monkeypatch.chdir(site.root)
    return site
