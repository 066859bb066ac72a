import pytest


@pytest.fixture
def logged(project, monkeypatch):
    """A project whose compiler logs its runs."""
    monkeypatch.setenv("CXX", project.wrap_compiler())
    return project
