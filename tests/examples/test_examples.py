import subprocess
import sys

import pytest

from support.projects import ROOT

# The training examples run in the suites of their frameworks, and CMake's in tests/shipping.
FOLDERS = sorted(demo.parent for demo in ROOT.glob("examples/*/demo.py"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda p: p.name)
def test_example_runs(folder, tmp_path):
    assert "match" in subprocess.check_output(
        [sys.executable, folder / "demo.py"], cwd=tmp_path, text=True
    )
