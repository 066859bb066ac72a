"""The training examples, memory over many calls, and the layouts that we declare for ourselves."""

import subprocess
import sys
from pathlib import Path

import jaxlib
import pytest

from support.frameworks import (
    Jax,
    Jitted,
    NumPy,
    Paddle,
    PyTorch,
    jax,
    numbers,
    resident_bytes,
    torch,
)
from support.manual import follow_tutorial_in, snippets
from support.projects import ROOT


# Paddle's is in its own suite: imported before PyTorch, it hangs at exit beside conda's OpenMP.
@pytest.mark.parametrize("name", ["pytorch", "jax"])
def test_training_follows_the_loss_of_the_frameworks_own_op(name):
    script = ROOT / f"examples/training/with_{name}.py"
    assert "loss" in subprocess.check_output([sys.executable, script], text=True, timeout=300)


def test_the_manuals_snippets_run(project):
    project.write("silu.cc", (ROOT / "examples/training/silu.cc").read_text())
    script = "".join(snippets("docs/frameworks.md", "python"))
    assert subprocess.run([sys.executable, "-c", script], cwd=project.root).returncode == 0


def test_the_tutorial_does_what_it_says_with_pytorch(tmp_path):
    follow_tutorial_in(tmp_path)


def growth_over(count, call):
    for _ in range(count // 20):
        call()
    before = resident_bytes()
    for _ in range(count):
        call()
    return resident_bytes() - before


@pytest.mark.parametrize(
    "fw", [NumPy(), PyTorch(), Paddle(), Jax(), Jitted()], ids=lambda fw: fw.name
)
def test_a_million_calls_leave_memory_flat(mod, fw):
    x = fw.array(numbers(16))
    op = jax.jit(mod.copy) if fw.name == "jit" else mod.copy
    assert growth_over(1_000_000, lambda: op(x)) < 2 << 20


@pytest.mark.parametrize("fw", [PyTorch(), Paddle()], ids=lambda fw: fw.name)
def test_graphs_are_freed_with_or_without_backward(mod, fw):
    x = fw.array(numbers(2000))
    fw.grad(lambda x: x.sum())(x)
    assert growth_over(20_000, lambda: mod.custom_tanh(x)) < 4 << 20
    assert growth_over(5_000, lambda: mod.sum_and_difference(x * 1, x)) < 4 << 20
    assert growth_over(5_000, lambda: fw.grad(lambda x: mod.custom_tanh(x).sum())(x)) < 4 << 20
    assert growth_over(20_000, lambda: mod.custom_tanh(x).sum().backward()) < 4 << 20


def test_our_structs_have_the_layouts_of_the_real_headers():
    folders = [Path(sys.prefix), Path(torch.__file__).parent, Path(jaxlib.__file__).parent]
    includes = [f"-I{folder}/include" for folder in folders]
    source = Path(__file__).with_name("layouts.cpp")
    done = subprocess.run(
        ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}", *includes, source],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
