"""Small op projects on disk, and fresh interpreters to load them in."""

import os
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

import opwright as ow

ROOT = Path(__file__).parents[2]
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
needs_clang = pytest.mark.skipif(not shutil.which("clang++"), reason="clang++ is not installed")


# getrusage() would report the peak of the parent process, if that is higher.
PRELUDE = """
import os, sys
import numpy as np
import opwright as ow
def peak_kib():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


# Its arguments are the cache, and then the sources.
LOAD_AND_ANSWER = (
    "module = ow.load('ops', sys.argv[2:], build_directory=sys.argv[1]); print(module.answer())"
)


def heed_interrupts():
    """A shell makes its background jobs ignore Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise TimeoutError


def constant_op(value, name="answer", prelude=""):
    """The source of an op with no inputs that returns the C++ expression `value`."""
    return f"""{prelude}
#include <opwright/extension.h>
static opwright::Tensor Kernel() {{
  return opwright::full({{}}, {value}, opwright::DataType::INT64);
}}
OW_BUILD_OP({name}).Outputs({{"Out"}}).SetKernelFn(OW_KERNEL(Kernel));
"""


def inline(body, **options):
    return ow.load_inline("inline_ops", "namespace ow = opwright;\n" + body, **options)


def python_command(script, *arguments):
    return [sys.executable, "-c", PRELUDE + textwrap.dedent(script), *map(str, arguments)]


def run_python(script, *arguments, **environment):
    """Run `script` after PRELUDE, require status 0, and return its output."""
    done = subprocess.run(
        python_command(script, *arguments),
        env=os.environ | environment,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class Project:
    def __init__(self, root):
        self.root = root
        self.cache = root / "cache"

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def load(self, *names, **options):
        sources = [self.root / name for name in names]
        return ow.load("ops", sources, **{"build_directory": self.cache} | options)

    def start_loading(self, *names, cache=None, hold=False, **environment):
        """A process that is about to load them, in a group of its own. `hold` waits for a line."""
        script = f"print(flush=True); {'input(); ' * hold}{LOAD_AND_ANSWER}"
        process = subprocess.Popen(
            python_command(script, cache or self.cache, *(self.root / name for name in names)),
            env=os.environ | environment,
            stdin=subprocess.PIPE if hold else None,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
            preexec_fn=heed_interrupts,
        )
        os.read(process.stdout.fileno(), 1)
        return process

    def load_at_once(self, count, *names, **environment):
        """What each process prints."""
        loaders = [self.start_loading(*names, hold=True, **environment) for _ in range(count)]
        for loader in loaders:
            print(file=loader.stdin, flush=True)
        return [loader.communicate(timeout=120)[0] for loader in loaders]

    def wrap_compiler(self, before="", after=""):
        """A compiler that logs each run, between two shell snippets."""
        script = self.write(
            "compiler",
            f'#!/bin/sh\necho "$@" >> "{self.root}/runs"\n{before}\n'
            f'c++ "$@"\nstatus=$?\n{after}\nexit $status\n',
        )
        script.chmod(0o755)
        return str(script)

    def take_runs(self):
        """The wrapped compiler's command lines since the last call."""
        log = self.root / "runs"
        runs = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return runs

    def take_compiled(self):
        """The names of the sources among those."""
        commands = [run.partition(" -o ")[0] for run in self.take_runs() if " -c " in run]
        return sorted(command.split()[-1].rsplit("/")[-1] for command in commands)
