"""The examples' suite files, as a project's CI would run them."""

import json

import pytest

from opwright._cli import main
from support.projects import ROOT


@pytest.mark.parametrize(("folder", "ops"), [("cuda", 3), ("cuda_paddle", 5)])
def test_each_op_passes_and_each_report_says_where(gpu, folder, ops, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("warnings.formatwarning", None)  # The command sets its own.
    files = {kind: tmp_path / kind for kind in ("json", "junit", "html")}
    options = [f"--{kind}={path}" for kind, path in files.items()]
    assert main(["check", str(ROOT / "examples" / folder / "opwright.toml"), *options]) == 0
    checks = json.loads(files["json"].read_text())["checks"]
    assert len({check["op"] for check in checks}) == ops
    assert {(check["device"], check["simulated"]) for check in checks} == {
        ("cuda", gpu == "simulator")
    }
    for text in capsys.readouterr().out, files["junit"].read_text(), files["html"].read_text():
        assert ("simulated" in text) == (gpu == "simulator")
