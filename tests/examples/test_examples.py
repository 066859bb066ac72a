import subprocess
import sys

import pytest

from support.projects import ROOT


@pytest.mark.parametrize("folder", sorted((ROOT / "examples").iterdir()), ids=lambda p: p.name)
def test_example_runs(folder, tmp_path):
    assert "match" in subprocess.check_output(
        [sys.executable, folder / "demo.py"], cwd=tmp_path, text=True
    )
