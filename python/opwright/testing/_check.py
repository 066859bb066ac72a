"""One check, as the functions, the command and the pytest plugin all run it."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeAlias

import numpy as np

from opwright import _native
from opwright._dtypes import numpy_dtype
from opwright._errors import OpError, OpValueError
from opwright._native import Op
from opwright.testing._arguments import (
    by_name,
    of_type,
)
from opwright.testing._cases import Case, case_from_arguments
from opwright.testing._findings import CheckReport, Finding, Tally
from opwright.testing._options import Options
from opwright.testing._references import (
    Reference,
    attr_order,
    declared_reference,
    name_of,
    native_reference,
)
from opwright.testing._replay import spell

CaseMaker: TypeAlias = Callable[["np.random.Generator", np.dtype[Any]], Case | Iterable[Case]]
Cases: TypeAlias = Case | Iterable[Case] | CaseMaker | None


@dataclass(frozen=True)
class Check:
    op: Op
    reference: Reference | None
    cases: Cases = None
    options: Options = field(default_factory=Options)
    of_gradients: bool = False
    # Those of the cases and options that are meant for another check's reference.
    ignored_attrs: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.op.__name__ + (".grad" if self.of_gradients else "")

    def start(
        self, share: Iterable[str] = (), progress: Callable[[int], None] | None = None
    ) -> _native.Check:
        return _native.Check(self.of_gradients, self.op, *self.native_arguments(share, progress))

    def native_arguments(
        self, share: Iterable[str] = (), progress: Callable[[int], None] | None = None
    ) -> tuple[str, object, dict[str, object]]:
        """The reference's name, the reference, and the options."""
        if not isinstance(self.op, Op):
            raise TypeError(f"op must be an op of a loaded module, not {type(self.op).__name__}")
        options = self.options.for_native(self.op) | {"share": list(share), "progress": progress}
        options["attrs"] = self._heeded(self.options.attrs)
        reference = self.effective_reference()
        if reference is None:
            return "", None, options
        if isinstance(reference, str) and ":" in reference:
            raise OpValueError(
                f"{reference!r} is no built-in op; import the function, and pass that"
            )
        order = attr_order(self.op, self.options.attr_names)
        native = native_reference(reference, self.op, order, self.options.framework)
        return self._apart_from_op(name_of(reference)), native, options

    def _apart_from_op(self, name: str) -> str:
        """A function that has the op's own name goes by its module too."""
        function = self.reference
        if not inspect.isfunction(function) or function.__module__ == "__main__":
            return name
        module = inspect.getmodulename(inspect.getfile(function))
        return f"{module}.{name}" if module and name == self.op.__name__ else name

    def effective_reference(self) -> Reference | None:
        if self.reference is not None or self.of_gradients:
            return self.reference
        if declared_reference(self.op) is None:
            raise TypeError(f"{self.name} declares no reference, so it must be given one")
        return declared_reference(self.op)

    def given_cases(self, dtypes: Iterable[str]) -> Iterator[tuple[Case, str | None]]:
        """Each with the dtype that it was made for, if it was made for one."""
        for dtype in dtypes if callable(self.cases) else [None]:
            made = self.cases
            if callable(made) and dtype is not None:
                rng = np.random.default_rng([self.options.seed, _native.dtype_names.index(dtype)])
                made = made(rng, numpy_dtype(dtype))
            for case in [made] if isinstance(made, Case) else of_type(made, Iterable, "cases"):
                if self.ignored_attrs & of_type(case, Case, "each of the cases").attrs.keys():
                    case = replace(case, attrs=self._heeded(case.attrs))
                yield case, dtype

    def run(
        self,
        share: Iterable[str] = (),
        progress: Callable[[int], None] | None = None,
        replay: Callable[[Case], str] | None = None,
    ) -> CheckReport:
        """`share` has the dtypes for this run, if other runs have the rest.

        `progress` is given the number of cases so far. `replay` spells the line that reruns a case.
        """
        engine = self.start(share, progress)
        if self.cases is None:
            engine.add_own_cases()
        else:
            for case, dtype in self.given_cases(engine.dtypes()):
                engine.add(case, dtype)
        if callable(self.cases):
            for case, dtype in self.given_cases(engine.fallback_dtypes()):
                engine.add(case, dtype)
        found = engine.finish(
            lambda case: (replay or self._replay_in_python)(case_from_arguments(case))
        )
        found["tallies"] = {dtype: Tally(**tally) for dtype, tally in found["tallies"].items()}
        found["findings"] = [
            Finding(**each | {"case": each["case"] and case_from_arguments(each["case"])})
            for each in found["findings"]
        ]
        found["message"] += self._generated_source(found["findings"])
        return CheckReport(**found)

    def _generated_source(self, findings: list[Finding]) -> str:
        cases = [finding.case for finding in findings if finding.case]
        if not cases or not hasattr(self.op, "get_source"):
            return ""
        try:
            source = self.op.get_source(
                self.options.device, [each.dtype for each in cases[0].specs]
            )
        except OpError:  # The op refuses those dtypes, as the findings say.
            return ""
        return f"\n\nthe generated source:\n{textwrap.indent(source.rstrip(), '  ')}"

    def _heeded(self, attrs: Mapping[str, Any] | None) -> dict[str, Any]:
        given = by_name(attrs, "attrs")
        return {name: given[name] for name in given if name not in self.ignored_attrs}

    def _replay_in_python(self, case: Case) -> str:
        cases = spell([case], saves_arrays=True)
        if self.of_gradients:
            arguments = [cases] + [f"reference={spell(self.reference)}"] * (
                self.reference is not None
            )
        else:
            arguments = [self._apart_from_op(spell(self.reference)), cases]
        # The case already holds its attrs, its dtypes and the seeds of its inputs.
        for option in fields(Options):
            value = getattr(self.options, option.name)
            if (
                option.name not in ("attrs", "dtypes", "seed", "skip", "broadcast")
                and value != option.default
            ):
                arguments.append(f"{option.name}={spell(value)}")
        function = "check_grad" if self.of_gradients else "check_op"
        return f"{function}({self.op.__name__}, {', '.join(arguments)})"
