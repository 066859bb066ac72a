"""Reads the manual's code, and follows the tutorial as its reader would."""

import contextlib
import importlib.util
import io
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from support.projects import ROOT


def blocks_of(page):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def snippets(page, language):
    return [text for kind, text in blocks_of(page) if kind == language]


def apply_diff(file, diff):
    before, after = (
        "".join(line[1:] for line in diff.splitlines(True) if line[0] == sign) for sign in "-+"
    )
    assert before in file.read_text()
    file.write_text(file.read_text().replace(before, after))


def follow_tutorial():
    """In the working folder. What the page shows as printed must be among what was."""
    names, printed = {}, None
    site = os.path.abspath("site")
    shell = os.environ | {"PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"}
    shell |= {"PIP_TARGET": site, "PIP_NO_DEPS": "1", "PIP_NO_INDEX": "1", "PYTHONPATH": site}
    sys.path.insert(0, "")
    for kind, text in blocks_of("docs/tutorial.md"):
        if named := re.match(r"(?://|#) (\w+\.\w+)\n", text):
            Path(named[1]).write_text(text)
        elif kind == "diff":
            apply_diff(Path("softplus.cc"), text)
        elif kind == "sh":
            subprocess.check_call(["bash", "-ec", text], env=shell)
        elif kind == "text":
            for line in text.splitlines() if printed is not None else []:
                assert line.removesuffix("...") in printed, printed
        elif "import torch" in text and not importlib.util.find_spec("torch"):
            printed = None
        else:
            with contextlib.redirect_stdout(io.StringIO()) as output:
                exec(text, names)
            printed = output.getvalue()


def follow_tutorial_in(folder):
    script = f"import sys; sys.path.append({str(ROOT / 'tests')!r})\n"
    script += "from support.manual import follow_tutorial; follow_tutorial()"
    subprocess.check_call([sys.executable, "-c", script], cwd=folder)
