"""`opwright new`, `build`, `inspect` and `cache`."""

import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest

import opwright as ow
from support.projects import constant_op, run_python

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 features")


def test_a_new_project_passes_its_workflow_and_follows_its_readme(opwright, project):
    assert opwright("new 'a folder/my-ops'").status == 0
    root = project.root / "a folder/my-ops"
    readme = dict(re.findall(r"```(\w+)\n(.*?)```", (root / "README.md").read_text(), re.DOTALL))
    steps = re.findall(r"run: (.*)", (root / ".github/workflows/ci.yml").read_text())
    assert steps[0] == f'pip install "opwright>={ow.__version__}"'
    site = project.root / "site"
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PIP_TARGET": str(site),
        "PIP_NO_DEPS": "1",
        "PIP_NO_INDEX": "1",
    }
    for line in steps[1:] + readme["sh"].splitlines():
        subprocess.check_call(line, shell=True, cwd=root, env=environment)
    os.chdir(root)
    assert run_python(readme["python"], PYTHONPATH=str(site), PATH="") == "[-0.1  2. ]"
    assert 'tests="2" failures="0"' in (root / "report.xml").read_text()
    assert (root / "compile_commands.json").exists()


def test_new_replaces_nothing(opwright, project):
    readme = project.write("mine/README.md", "precious")
    done = opwright("new mine")
    assert (done.status, "README.md exists already" in done.text) == (2, True)
    assert (os.listdir(readme.parent), readme.read_text()) == (["README.md"], "precious")


@pytest.mark.parametrize("name", ["2d", "class", "'a b'", "é", "opwright", "_ops", "'$(x)'"])
def test_new_refuses_a_name_that_cannot_be_shipped(opwright, project, name):
    assert opwright(f"new {name}").status == 2
    assert os.listdir(project.root) == ["ops.so"]


@on_x86
def test_a_wheel_is_for_any_python_and_cpu_and_passes_auditwheel(opwright, project):
    project.write("op.cc", constant_op("VALUE"))
    done = opwright("build op.cc --wheel --name my-ops --version 1.2 --cxx-flags=-DVALUE=3")
    wheel = "dist/my_ops-1.2-py3-none-linux_x86_64.whl"
    assert done == (0, wheel + "\n")
    audit = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", wheel], text=True)
    assert re.search(
        r'consistent with the following platform tag: "manylinux', " ".join(audit.split())
    )
    facts = json.loads(opwright(f"inspect {wheel} --json").text)
    assert (facts["cpu_features"], facts["ops"][0]["location"][:6]) == ([], "op.cc:")
    subprocess.check_call([sys.executable, "-m", "zipfile", "-e", wheel, "site"])
    assert "Requires-Dist: opwright>=" in Path("site/my_ops-1.2.dist-info/METADATA").read_text()
    assert sorted(os.listdir("site/my_ops")) == [
        "__init__.py",
        "__init__.pyi",
        "my_ops.ops.so",
        "py.typed",
    ]
    assert str(project.root).encode() not in Path("site/my_ops/my_ops.ops.so").read_bytes()
    assert run_python("import my_ops; print(my_ops.answer())", PYTHONPATH="site", PATH="") == "3"


def test_a_rebuilt_library_replaces_the_one_that_is_loaded(opwright, project):
    modules = []
    for value in 1, 2:
        project.write("op.cc", constant_op(value))
        assert opwright("build op.cc -o out/lib.so") == (0, "out/lib.so\n")
        modules.append(ow.load_library("out/lib.so"))
    assert [module.answer() for module in modules] == [1, 2]


@on_x86
def test_packaging_for_the_native_cpu_warns(opwright, project):
    project.write("op.cc", constant_op(1))
    with pytest.warns(ow.BuildWarning, match="a flag asks for the native CPU"):
        assert opwright("build op.cc --cxx-flags=-march=native").status == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("build", "there is no opwright.toml here"),
        ("build ops.so", "is built already"),
        ("build op.cc -o op.cc", "end in .so"),
        ("build op.cc --wheel -o a.whl", "give --output a folder"),
        ("build op.cc --wheel --version soon", "Invalid version: 'soon'"),
        ("build op.cc --wheel --name 'a b'", "cannot be imported"),
        ("build op.cc -o op.cc/x.so", "cannot write"),
        ("build plain.cc", "none of its sources includes"),
        ("inspect op.cc", "no ELF file"),
        ("inspect text.whl", "is no wheel"),
        ("cache clear --directory absent", "there is no folder 'absent'"),
        ("cache purge", "invalid choice"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(opwright, project, arguments, words):
    project.write("op.cc", constant_op(1))
    project.write("plain.cc", "int x;")
    project.write("text.whl", "")
    done = opwright(arguments)
    assert (done.status, words in done.text) == (2, True), done.text
    assert sorted(os.listdir()) == ["op.cc", "ops.so", "plain.cc", "text.whl"]


def test_inspect_shows_what_it_can_of_a_library_that_cannot_load(opwright, project):
    built = ow.load_inline("ops", constant_op(1)).path
    assert re.fullmatch(
        r"ABI version +3\nCompilers +\w+.*\nCPU features .*\nGPU targets +none\n"
        r"Ops +answer\(\) -> out\n",
        opwright(f"inspect {built}").text,
    )
    project.write("newer.so", Path(built).read_bytes().replace(b"abi=3\0", b"abi=9\0"))
    done = opwright("inspect newer.so")
    assert (done.status, done.text.split()[2], "upgrade opwright" in done.text) == (2, "9", True)
    assert opwright("inspect newer.so --no-load").status == 0


def test_the_cache_is_shown_trimmed_and_cleared(opwright, project, monkeypatch):
    monkeypatch.setenv("OPWRIGHT_CACHE_DIR", str(project.cache))
    assert "0.0 MiB of at most 2.0 GiB" in opwright("cache").text
    project.write("op.cc", constant_op(1))
    opwright("build op.cc")
    assert re.search(r"libraries +1 ", opwright("cache trim").text)
    assert "libraries" not in opwright("cache clear").text
    assert not list(project.cache.glob("*/*/*"))
