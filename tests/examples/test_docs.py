"""The manual's code runs, and its list of ops is complete."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import opwright as ow
from opwright._cli import main
from support.manual import follow_tutorial_in, snippets
from support.projects import ROOT


def test_the_tutorial_does_what_it_says(tmp_path):
    follow_tutorial_in(tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/checking.md",
        "docs/comparing.md",
        "docs/expressions.md",
        "docs/diagnosis.md",
    ],
)
def test_python_snippets_run(page, project):
    project.write("relu.cc", snippets("README.md", "cpp")[0])
    (script,) = snippets(page, "python")
    assert subprocess.run([sys.executable, "-c", script], cwd=project.root).returncode == 0


def test_the_cuda_snippets_and_the_recipe_for_ci_run(project):
    project.write("twice.cu", snippets("docs/cuda.md", "cpp")[0])
    project.write("doubled.py", "def twice(x): return 2 * x")
    suite = 'version = 1\nsources = ["twice.cu"]\ndevice = "cuda"\n'
    project.write("opwright.toml", suite + 'ops.twice.reference = "doubled.py:twice"')
    (script,) = snippets("docs/cuda.md", "python")
    simulated = os.environ | {"OPWRIGHT_BACKEND": "cuda:simulator"}
    subprocess.check_call([sys.executable, "-c", script], cwd=project.root, env=simulated)
    steps = snippets("docs/simulator.md", "sh")[1].splitlines()[1::2]
    for step in steps[0 if shutil.which("nvcc") else 1 : 2]:
        line = step.replace(" opwright ", f" {sys.executable} -m opwright ")
        subprocess.check_call(line, shell=True, cwd=project.root)


def test_the_shipping_and_cache_commands_and_the_setup_file_run(project):
    project.write("relu.cc", snippets("README.md", "cpp")[0])
    project.write("setup.py", snippets("docs/shipping.md", "python")[0])
    script = f"""opwright() {{ {sys.executable} -m opwright "$@"; }}
        {sys.executable} setup.py build_ext --inplace
        {sys.executable} -c 'from my_ops import custom_relu'
        rm -r my_ops
        {snippets("docs/shipping.md", "sh")[0]}
        {snippets("docs/cli.md", "sh")[-1]}
    """
    own_cache = os.environ | {"OPWRIGHT_CACHE_DIR": str(project.cache)}
    subprocess.check_call(["bash", "-ec", script], cwd=project.root, env=own_cache)


def test_the_diagnosis_commands_run(project):
    shutil.copytree(ROOT / "examples/diagnosis", project.root, dirs_exist_ok=True)
    script = snippets("docs/diagnosis.md", "sh")[0].replace(
        "opwright check", "python -m opwright check"
    )
    subprocess.check_call(
        ["bash", "-ec", script.replace("python", sys.executable)], cwd=project.root
    )


def test_the_porting_snippet_runs(project):
    project.write("relu.cc", (ROOT / "examples/paddle/relu.cc").read_text())
    (script,) = snippets("docs/paddle.md", "python")
    assert subprocess.run([sys.executable, "-c", script], cwd=project.root).returncode == 0


def test_the_op_in_the_guide_works():
    forward, grad = snippets("docs/writing-ops.md", "cpp")
    kernel = "auto AxpyGrad(const ow::Tensor& g, float) { return std::pair(g, g); }\n"
    axpy, x = ow.load_inline("guide", forward + kernel + grad).axpy, np.ones(2, "f4")
    assert axpy(x, x, alpha=2).tolist() == [3, 3]
    assert len(axpy.grad(x)) == 2


def test_the_commands_the_suite_and_the_pytest_example_run(project):
    project.write("relu.cc", snippets("README.md", "cpp")[0])
    project.write("opwright.toml", snippets("docs/suites.md", "toml")[0])
    project.write("test_relu.py", snippets("docs/suites.md", "python")[0])
    lines = "".join(snippets("docs/cli.md", "sh")).splitlines()
    for line in [*(line for line in lines if "relu.cc" in line or ".toml" in line), "pytest"]:
        subprocess.check_call([sys.executable, "-m", *line.split()], cwd=project.root)


@pytest.mark.parametrize(
    ("position", "libraries", "printed"),
    [
        (0, [], "all match"),
        (1, ["-lgmock", "-lgtest", "-lgtest_main"], "OK ] Relu/cpu_simd_float64"),
    ],
)
def test_the_cpp_programs_run(project, position, libraries, printed):
    project.write("relu.cc", snippets("README.md", "cpp")[0])
    source = project.write("main.cc", snippets("docs/cpp.md", "cpp")[position])
    include = Path(ow.include_paths()[0])
    runtime = include.with_name("lib")
    flags = [
        f"-I{include}/opwright-host",
        f"-I{include}",
        f"-L{runtime}",
        f"-Wl,-rpath,{runtime}",
        "-lopwright",
    ]
    subprocess.check_call(["c++", "-std=c++20", source, *flags, *libraries], cwd=project.root)
    assert printed in subprocess.check_output("./a.out", cwd=project.root, text=True)


def test_each_built_in_is_listed_with_its_parameters():
    page = (ROOT / "docs/ops.md").read_text()
    listed = dict(re.findall(r"^\| `(\w+)\((.*?)\)`", page, re.MULTILINE))
    assert {*listed, *re.findall(r"also `(\w+)`", page)} == set(ow.ops.__all__)
    for name, parameters in listed.items():
        keywords = [parameter.split("=")[0] for parameter in parameters.split(", ")]
        assert [*keywords, "out"] == list(inspect.signature(getattr(ow.ops, name)).parameters)


@pytest.mark.parametrize(
    "command", ["new", "check", "bench", "build", "inspect", "cache", "doctor"]
)
def test_each_option_of_a_command_is_listed(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(
        re.findall(r"^  (?:-\w\b.*?, )?(--[\w-]+)", capsys.readouterr().out, re.MULTILINE)
    )
    section = (
        (ROOT / "docs/cli.md").read_text().split(f"## `opwright {command}`")[1].split("\n## ")[0]
    )
    assert options - set(re.findall(r"--[\w-]+", section)) == {"--help"}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_each_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`(?!\])", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_includes_point_the_way_that_the_table_of_layers_says():
    rows = re.findall(
        r"^\| `(\S+/)` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE
    )
    assert len(rows) > 10
    for folder, others in rows:
        allowed = (folder, *re.findall(r"`(.*?)`", others))
        for file in (ROOT / folder).rglob("*"):
            text = file.read_text() if file.suffix in (".h", ".cc") else ""
            for name in re.findall(r'^#include [<"](.*/.*)[>"]', text, re.MULTILINE):
                for path in name, f"include/{name}":
                    assert path.startswith(allowed) or not (ROOT / path).exists(), file
