"""Checks one case of an operator folder. This runs in a worker process."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ascot.base.arrays import Array
from ascot.base.blame import blame
from ascot.base.dtypes import COMPLEX64, FLOAT32
from ascot.cann.cases.case import FolderCase
from ascot.cann.cases.reference import Reference
from ascot.cann.cases.sample import Span
from ascot.cann.cases.values import draw_inputs, may_leave_domain
from ascot.cann.folder import Plan, Refused, Unsupported
from ascot.cann.folder.errors import NoBlocks
from ascot.sim import KernelError
from ascot.sim.soc import find_soc
from ascot.tools.compare import bits, listing, poisoned, unlike_on_other_cores
from ascot.tools.verify.check import compare_input, compare_output
from ascot.tools.verify.folder_launch import Arrays, Bench, as_arguments, as_groups, filled
from ascot.tools.verify.outcome import Trial

# These make numbers of opposite signs. A filler near 0 could pass for a right result, and a huge
# one would swallow what a kernel adds to it.
_STALE_BYTES = (0x47, 0xC6)
_FEW_CORES = 3
_UNDECLARED_UPDATE = (
    "Fix: if the operator is meant to update this input, give its definition an output of the "
    "same name."
)
_NO_BLOCKS = (
    "The tiling reports success but asks for no blocks, so nothing writes the outputs. "
    "Check how its SetBlockDim rounds."
)
_KEEPS_STATE = (
    "The tiling gives other data when it gets the same call again. Look in op_host/ for a global "
    "or static variable that it changes. This is one result of it:"
)


def explain(trial: Trial, error: Exception) -> Trial:
    """Record what an exception from a folder's code means."""
    if isinstance(error, Refused):
        return trial.stop("refused", error)
    if isinstance(error, Unsupported):
        return trial.stop("unsupported", error)
    return trial.raised(error)


def try_case(bench: Bench, case: FolderCase) -> Trial:
    trial = Trial()
    try:
        _Check(bench, case, trial).run()
    except NoBlocks as error:
        # A tiling may be written for the whole chip, which no real device lacks.
        if case.cores:
            return explain(trial, error)
        trial.fail("the tiling asks for no blocks", [_NO_BLOCKS])
    except Exception as error:
        explain(trial, error)
    return trial


def _pairs(first: Arrays, second: Arrays) -> Iterator[tuple[str, Array, Array]]:
    for name, group in second.items():
        for number, pair in enumerate(zip(first[name], group, strict=True)):
            yield (name if len(group) == 1 else f"{name}[{number}]"), *pair


def _are_identical(first: Arrays, second: Arrays) -> bool:
    return all(np.array_equal(bits(a), bits(b)) for _, a, b in _pairs(first, second))


def _as_real(array: Array) -> Array:
    return array[..., None].view(FLOAT32) if array.dtype == COMPLEX64 else array


class _Check:
    def __init__(self, bench: Bench, case: FolderCase, trial: Trial) -> None:
        self._bench, self._case, self._trial = bench, case, trial
        self._prototype = bench.folder.prototype
        self._inputs = draw_inputs(case, bench.roles)
        self._all_cores = find_soc(bench.soc).cores

    def run(self) -> None:
        case, trial, reference = self._case, self._trial, self._bench.reference
        plan = self._bench.plan(case, case.cores, self._inputs)
        trial.attributes = plan.call.attributes
        trial.arguments = describe(plan)
        expected = self._expected(reference, plan) if reference else None
        try:
            if reference is None or expected is None:
                self._check_consistency(plan)
            else:
                self._compare(plan, expected, reference.tolerance)
        except KernelError as error:
            trial.raised(error)
        if trial.result == "failed":
            self._blame_a_tiling_with_state(plan)

    def _blame_a_tiling_with_state(self, plan: Plan) -> None:
        """Otherwise its faults would be shown in the kernel, and would come and go."""
        try:
            again = self._bench.plan(self._case, self._case.cores, self._inputs).data
        except Refused:
            again = None
        if again != plan.data:
            self._trial.fault, self._trial.other_cores = "the tiling keeps state", None
            self._trial.problem.insert(0, _KEEPS_STATE)

    def _launch(self, plan: Plan, cores: int | None, outputs: Arrays, byte: int) -> Arrays:
        trial = self._trial
        try:
            results, after = self._bench.launch(
                self._case, plan, cores, self._inputs, outputs, byte, trial.findings
            )
        except KernelError as error:
            # A tiling may be written for the whole chip, which no real device lacks.
            if error.kind == "deadlock" and self._all_cores >= plan.blocks > (cores or plan.blocks):
                raise Refused("its tiling asks for more cores than the case has") from None
            raise
        for name, before, now in _pairs(self._inputs, after):
            if not trial.problem:
                compare_input(trial, name, before, now)
                if trial.problem:
                    trial.problem.append(_UNDECLARED_UPDATE)
        return results

    def _over_stale(self, plan: Plan, cores: int | None, which: int) -> Arrays:
        byte = _STALE_BYTES[which]
        return self._launch(plan, cores, filled(plan, byte), byte)

    def _check_consistency(self, plan: Plan) -> None:
        """Two launches are enough if they agree. Only if they do not is the cause looked for."""
        case, trial = self._case, self._trial
        first = self._over_stale(plan, case.cores, 0)
        if trial.problem:
            return
        other = _FEW_CORES if (case.cores or self._all_cores) > _FEW_CORES else self._all_cores
        trial.other_cores = other
        try:
            other_plan = self._bench.plan(case, other, self._inputs)
            second = self._over_stale(other_plan, other, 1)
        except Refused:
            other_plan, other, trial.other_cores = plan, case.cores or self._all_cores, None
            second = self._over_stale(plan, other, 1)
        if trial.problem:
            trial.arguments = describe(other_plan)
        elif not _are_identical(first, second):
            trial.other_cores = None
            self._check_stale(first, self._over_stale(plan, case.cores, 1))
            if not trial.problem:
                trial.other_cores, trial.arguments = other, describe(other_plan)
                self._check_stale(self._over_stale(other_plan, other, 0), second)
            if not trial.problem:
                trial.other_cores, trial.arguments = None, describe(plan)
                self._check_cores(first, second, other)

    def _check_stale(self, first: Arrays, second: Arrays) -> None:
        for name, a, b in _pairs(first, second):
            if a.shape != b.shape:
                problem = f"{name} has the shape {a.shape}, or {b.shape} over other stale memory"
                self._trial.fail(f"{name} depends on stale memory", [problem])
                continue
            marks = [int.from_bytes(bytes([byte] * a.itemsize)) for byte in _STALE_BYTES]
            unwritten = np.flatnonzero((bits(a) == marks[0]) & (bits(b) == marks[1]))
            if unwritten.size and unwritten.size == np.count_nonzero(bits(a) != bits(b)):
                ends = [list(map(int, np.unravel_index(unwritten[i], a.shape))) for i in (0, -1)]
                problem = (
                    f"{name}: {unwritten.size} of {a.size} elements are never written; "
                    f"the first is at {ends[0]} and the last at {ends[1]}"
                )
                self._trial.fail(f"{name} is not fully written", [problem])
            else:
                verb = "depend on what the outputs or the workspace held before the launch"
                lines = listing(name, bits(a) != bits(b), verb, a, b, ("first", "then"))
                self._trial.fail(f"{name} depends on stale memory", lines)

    def _check_cores(self, first: Arrays, second: Arrays, other: int) -> None:
        labels = (f"on {self._case.cores or self._all_cores} cores", f"on {other}")
        for name, a, b in _pairs(first, second):
            if a.shape == b.shape:
                a, b = _as_real(a), _as_real(b)
                verb = "change with the number of cores"
                lines = listing(name, unlike_on_other_cores(a, b), verb, a, b, labels)
            else:
                lines = [f"{name} has the shape {a.shape} {labels[0]}, and {b.shape} {labels[1]}"]
            self._trial.fail(f"{name} depends on the number of cores", lines)

    def _expected(self, reference: Reference, plan: Plan) -> Arrays | None:
        """None if the folder's own golden cannot do this case, which is no fault of the kernel."""
        try:
            return self._call_reference(reference, plan)
        except (Exception, SystemExit) as error:
            if not reference.operator:
                raise ValueError(f"the reference {reference} fails: {blame(error)}") from None
            self._trial.notes.append(
                f"Some cases were only checked for consistency. The golden fails: {blame(error)}"
            )
            return None

    def _call_reference(self, reference: Reference, plan: Plan) -> Arrays:
        tensors, attributes = self._prototype.inputs, plan.call.attributes
        context = self._context(plan)
        drawn = as_arguments(tensors, self._inputs)
        prepared = reference.prepared(list(drawn.values()), {**context, **attributes})
        changed = as_groups(dict(zip(drawn, prepared, strict=False)))
        self._inputs |= {
            name: [np.array(a, self._case.typing.dtypes[name], order="C") for a in group]
            for name, group in changed.items()
        }
        copies = {name: [a.copy() for a in group] for name, group in self._inputs.items()}
        results = reference(list(as_arguments(tensors, copies).values()), attributes, context)
        # A golden returns a list of tensors either as a list or one by one.
        flat = [a for each in results for a in (each if isinstance(each, list) else [each])]
        arrays = [array for array in flat if array is not None]
        specs = as_groups(plan.call.outputs)
        if len(arrays) < (needed := sum(map(len, specs.values()))):
            raise ValueError(f"it returns {len(arrays)} outputs, and the operator has {needed}")
        expected: Arrays = {name: [] for name in specs}
        for tensor in self._prototype.outputs:
            for spec in specs.get(tensor.name, []):
                with np.errstate(all="ignore"):
                    array = np.array(arrays.pop(0), order="C").astype(spec.dtype)
                if not tensor.shape_from_data:
                    if array.size != np.prod(spec.shape):
                        raise ValueError(
                            f"it gives {tensor.name} the shape {array.shape}, "
                            f"and the operator gives it {spec.shape}"
                        )
                    array = array.reshape(spec.shape)
                expected[tensor.name].append(array)
        return expected

    def _context(self, plan: Plan) -> dict[str, Any]:
        """The keywords that CANN's test toolkit gives to every golden."""
        sample, soc = self._case.sample, find_soc(self._bench.soc)
        spans = [group[0].values if group else None for group in sample.inputs.values()]
        context: dict[str, Any] = {
            "testcase_name": sample.name,
            "full_soc_version": soc.name,
            "short_soc_version": soc.family.replace("ascend", "Ascend").replace("b", "B"),
            "input_ranges": [s[:2] if isinstance(s, Span) else (None, None) for s in spans],
        }
        for side, tensors in (("input", plan.call.inputs), ("output", plan.call.outputs)):
            specs = [spec for group in as_groups(tensors).values() for spec in group or [None]]
            context[f"{side}_dtypes"] = [spec and spec.dtype.name for spec in specs]
            for prefix in ("", "ori_"):
                context[f"{side}_{prefix}shapes"] = [spec and spec.shape for spec in specs]
                context[f"{side}_{prefix}formats"] = [spec and spec.format for spec in specs]
        return context

    def _compare(self, plan: Plan, expected: Arrays, tolerance: float | None) -> None:
        outputs = filled(plan, _STALE_BYTES[0])
        for _, wanted, output in _pairs(expected, outputs):
            if wanted.shape == output.shape:
                output[...] = poisoned(wanted)
        results = self._launch(plan, self._case.cores, outputs, _STALE_BYTES[0])
        for name, wanted, found in _pairs(expected, results):
            if wanted.size != found.size:
                problem = f"{name} has the shape {found.shape}, and should have {wanted.shape}"
                self._trial.fail(f"the shape of {name} is wrong", [problem])
                continue
            wanted, found = _as_real(wanted.reshape(found.shape)), _as_real(found)
            if may_leave_domain(self._case) and wanted.dtype.kind not in "biu":
                # The inputs are ours, so a result outside the domain only has to be written.
                is_written = bits(found) != bits(poisoned(wanted))
                wanted = np.where(~np.isfinite(wanted) & is_written, found, wanted)
            compare_output(self._trial, name, wanted, found, tolerance)


def describe(plan: Plan) -> list[str]:
    call = plan.call
    tensors = as_groups({**call.inputs, **call.outputs})
    lines = [
        f"{name}: {group[0].dtype} {', '.join(str(each.shape) for each in group)}"
        for name, group in tensors.items()
        if group
    ]
    lines += [f"{name} = {value}" for name, value in call.attributes.items()]
    return [*lines, f"tiling key {plan.key}, {plan.blocks} block{'s' * (plan.blocks != 1)}"]
