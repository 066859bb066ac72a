"""Projects with a setup.py, as Paddle's users write them."""

import os
import subprocess
import sys
import textwrap
import zipfile

import pytest

from support.projects import ROOT, constant_op, run_python

IMPORTS = "from opwright.cpp_extension import *\n"


@pytest.fixture
def python(project):
    def run(*arguments, status=0):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=project.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    return run


def write_setup(project, text):
    project.write("setup.py", IMPORTS + textwrap.dedent(text))


def test_a_paddle_project_installs_with_setup_py_and_needs_no_compiler_afterwards(project, python):
    project.write("relu.cc", (ROOT / "examples/paddle/relu.cc").read_text())
    prelude = "#include <a.h>\n#include <b.h>\nint linked();"
    project.write("answer.cc", constant_op("A + B + C + D + linked()", prelude=prelude))
    project.write("one/a.h", "#define A 1")
    project.write("two/b.h", "#define B 10")
    project.write("linked.cc", "int linked() { return 10000; }")
    archive = "c++ -fPIC -c linked.cc && ar rcs two/liblinked.a linked.o"
    subprocess.check_call(archive, shell=True, cwd=project.root)
    write_setup(
        project,
        """
        setup(name="custom_setup_ops", include_dirs=["two"], ext_modules=CppExtension(
            sources=["relu.cc", "answer.cc"], include_dirs="one", define_macros=[("C", "100")],
            extra_compile_args={"cc": ["-DD=1000"], "nvcc": ["-O3"]},
            libraries=["linked"], library_dirs=["two"], verbose=True))
        """,
    )
    assert "-DNDEBUG" in python("setup.py", "install", "--root=root", "--install-lib=/site")
    script = """
        from custom_setup_ops import *
        print(answer(), custom_relu(np.array([-1, 2], "f4")))
    """
    site = str(project.root / "root/site")
    assert run_python(script, PYTHONPATH=site, PATH="") == "11111 [0. 2.]"


def test_ops_go_inside_the_users_package_and_the_wheel_requires_opwright(project, python):
    project.write("op.cc", constant_op(5))
    project.write("mine/__init__.py", "from mine._ops import answer")
    project.write("pyproject.toml", '[project]\nname="mine"\nversion="2"\ndependencies=["six"]')
    write_setup(
        project,
        """
        setup(packages=["mine"], ext_modules=[CUDAExtension(["op.cc"], name="mine._ops")],
              cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)})
        """,
    )
    python("-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "--no-index", ".")
    (wheel,) = project.root.glob("mine-2-py3-none-linux_*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(project.root / "site")
        metadata = archive.read("mine-2.dist-info/METADATA").decode()
    assert "Requires-Dist: six\nRequires-Dist: opwright>=" in metadata
    site = str(project.root / "site")
    assert run_python("import mine; print(mine.answer())", PYTHONPATH=site) == "5"


def test_flags_from_every_place_count_and_a_wrapper_keeps_its_name(project, python):
    project.write("op.cc", constant_op("A + B + C + D + E", prelude="#include <e.h>"))
    project.write("more/e.h", "#define E 10000")
    project.write("mine.py", "from mine_C import answer")
    write_setup(
        project,
        """
        class Build(BuildExtension):
            def build_extensions(self):
                self.extensions[0].define_macros.append(("C", "100"))
                super().build_extensions()

        setup(name="mine", py_modules=["mine"], extra_compile_args=["-DA=1"],
              cmdclass={"build_ext": Build}, ext_modules=CppExtension(["op.cc"], name="mine_C",
                  extra_compile_args={"cc": ["-DB=10"]}, extra_link_args="-lm -ldl",
                  define_macros=[("D", "1000")]))
        """,
    )
    python("setup.py", "build_ext", "--inplace", "-Imore")
    assert python("-c", "import mine; print(mine.answer())") == "11111\n"


def test_a_shipped_op_unpickles_from_the_workers_own_install(project, python):
    project.write("op.cc", constant_op(5))
    write_setup(project, 'setup(name="mine", ext_modules=CppExtension(["op.cc"]))')
    python("setup.py", "build_ext", "--inplace")
    python("-c", "import pickle, mine; pickle.dump(mine.answer, open('op', 'wb'))")
    (project.root / "site").mkdir()
    (project.root / "mine").rename(project.root / "site/mine")
    script = "import pickle; print(pickle.load(open(sys.argv[1], 'rb'))())"
    settings = {"PYTHONPATH": str(project.root / "site"), "OPWRIGHT_CACHE_DIR": "/dev/null"}
    assert run_python(script, project.root / "op", **settings) == "5"


def test_an_editable_install_follows_a_rebuild_in_place(project, python):
    project.write("op.cc", constant_op(1))
    write_setup(project, 'setup(name="my-ops", ext_modules=CppExtension(sources=["op.cc"]))')
    install = "pip install --no-build-isolation --no-deps --no-index --prefix=prefix -e ."
    python("-m", *install.split())
    project.write("op.cc", constant_op(2))
    python("setup.py", "build_ext", "--inplace")
    (site,) = project.root.glob("prefix/lib/*/site-packages")
    script = "import site; site.addsitedir(sys.argv[1]); import my_ops; print(my_ops.answer())"
    assert run_python(script, site) == "2"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('setup(ext_modules=CppExtension(["op.cc"]))', "setup() needs a name"),
        (
            'import setuptools; setuptools.setup(name="a", ext_modules=[CppExtension(["op.cc"])], '
            'cmdclass={"build_ext": BuildExtension})',
            "use the setup() of opwright",
        ),
        ('setup(name="a")', "setup() needs ext_modules"),
        ('setup(name="2d", ext_modules=CppExtension(["op.cc"]))', "'2d' cannot be imported"),
        ('setup(name="a", ext_modules=[CppExtension(["op.cc"])] * 2)', "a name of its own"),
        ('setup(name="a", ext_modules=CppExtension(["bad.cc"]))', "error: compiling "),
        ('setup(name="mine", ext_modules=CppExtension(["op.cc"]))', 'name="mine._ops"'),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(project, python, call, words):
    project.write("op.cc", constant_op(1))
    project.write("bad.cc", "oops")
    own = project.write("mine/__init__.py", "precious = 1")
    write_setup(project, call)
    assert words in python("setup.py", "build_ext", "--inplace", status=1)
    assert (own.read_text(), os.listdir(own.parent)) == ("precious = 1", ["__init__.py"])
