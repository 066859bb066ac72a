"""Finds the bad op of train.py, replays its failure, and works around it."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path


def run(*arguments, **settings):
    print("$", *(f"{name}={value}" for name, value in settings.items()), "python", *arguments)
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | settings, capture_output=True, text=True
    )
    print(done.stderr + done.stdout)
    return done


def has_right_loss(done):
    ours, right = re.findall(r"\d+\.\d+", done.stdout)
    return ours == right


train = Path(__file__).with_name("train.py")
compared = run(train, OPWRIGHT_AUTOCOMPARE="my_.*")
assert not has_right_loss(compared)
assert re.findall(r"(\S+) did not match", compared.stderr) == ["my_silu", "my_silu.grad"]

for line in re.findall(r"replay: (.*)", compared.stderr):
    assert run("-m", *shlex.split(line)).returncode == 1

assert has_right_loss(run(train, OPWRIGHT_FALLBACK="my_silu"))
print("with my_silu on its reference, the losses match")
