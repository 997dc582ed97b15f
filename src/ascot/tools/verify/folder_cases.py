"""Chooses a folder's cases: from the options, else from its tables and example, else by guess."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ascot.ascendc.loader.ge import FORMATS
from ascot.cann.aclnn.recording import record_example
from ascot.cann.cases import asked
from ascot.cann.cases.case import FolderCase, Typing, nearest, own_case
from ascot.cann.cases.guesses import guesses
from ascot.cann.cases.rows import MAX_ELEMENTS
from ascot.cann.cases.sample import Operand, Sample, shapes_of
from ascot.cann.cases.sizes import Sizes
from ascot.cann.cases.smaller import SUFFIX, elements_of, smaller_twins
from ascot.cann.cases.tables import as_samples, named, own_tables
from ascot.cann.cases.values import draw_inputs
from ascot.cann.cases.vary import most_elements, other_typings, probe, variations
from ascot.cann.folder import Prototype, Refused
from ascot.sim import KernelError
from ascot.sim.device import recording
from ascot.sim.soc import find_soc
from ascot.tools.verify.folder_check import try_case
from ascot.tools.verify.folder_launch import Bench, as_groups, filled
from ascot.tools.verify.options import Options
from ascot.tools.verify.outcome import Outcome

# Of a folder's own tables, the smallest rows run: this many, with this many elements in all.
_QUICK_ROWS, _QUICK_ELEMENTS = 16, 2**20
_ROWS, _ELEMENTS = 200, 2**25
_QUICK_EXAMPLE_CALLS = 4
_MOST_GUESSED_LAUNCHES = 12
_QUICK_VARIED_ELEMENTS = 2**18
# A variation has about this many instructions and waits at most.
_QUICK_STEPS, _STEPS = 100_000, 1_000_000
_NAMES_A_TILE = re.compile(r"tile|ub_?(factor|former|len)", re.IGNORECASE)
_TILE_ELEMENTS = range(64, 2**17)
_LONG_VECTOR = 2**21
_HOST_FAILURES = (Refused, KernelError)


class Chooser:
    """`ask(function, *arguments)` calls a function in the worker."""

    def __init__(
        self,
        ask: Callable[..., Any],
        bench: Bench,
        prototype: Prototype,
        choices: list[Typing],
        options: Options,
        outcome: Outcome,
    ) -> None:
        self._ask, self._bench, self._prototype = ask, bench, prototype
        self._choices, self._options, self._outcome = choices, options, outcome
        self.given = asked.read_for(prototype, options.given)
        self._wanted = asked.asked_typings(choices, self.given)

    def cases(self) -> list[FolderCase]:
        options = self._options
        cases = self._described() if options.is_one_call else self._generated()
        cases = [asked.as_asked(case, self._prototype, self.given) for case in cases]
        return [replace(case, cores=options.cores or case.cores) for case in cases]

    def _described(self) -> list[FolderCase]:
        options = self._options
        rows = self._rows()
        # An example costs a build, which a named row of a table does not need.
        is_row = any(row.name == options.case for row in rows)
        samples = ([] if is_row or options.table else self._examples()) + rows
        if not options.table and not is_row and (not samples or "guess" in (options.case or "")):
            samples = self._guesses()
        if not samples:
            return []
        sample = named(samples, options.case) if options.case else samples[0]
        sample = asked.with_given(sample, self.given)
        case = FolderCase(sample, nearest(self._wanted, sample), sample.input_shapes)
        typings = [case.typing]
        if not options.case:
            typings = other_typings(case, self._wanted, quick=True)
            case = replace(case, sample=asked.with_default_attributes(sample, self._prototype))
        return [replace(case, typing=typing, seed=options.seed) for typing in typings]

    def _generated(self) -> list[FolderCase]:
        options = self._options
        rows = self._own_cases(self._rows())
        if options.table and options.quick:
            return self._within(self._of_wanted(rows), _QUICK_ROWS, _QUICK_ELEMENTS)
        if options.table:
            return self._of_wanted(rows)
        examples = self._examples()
        calls = self._own_cases(examples[: _QUICK_EXAMPLE_CALLS if options.quick else None])
        if calls and not calls[0].sample.is_inferable:
            doubt = "its outputs' shapes come from a shape inference that the example contradicts"
            rows = [
                case
                if case.sample.outputs
                else replace(case, sample=replace(case.sample, doubt=doubt))
                for case in rows
            ]
        smallest = sorted(rows, key=lambda case: elements_of(case.sample))
        # A row of single elements has no size to vary.
        bases = calls[:1] or [c for c in smallest if Sizes(c.sample, self._bench.roles).free][:1]
        if not calls and not rows:
            bases = calls = self._own_cases(self._guesses())
        limits = (_QUICK_ROWS, _QUICK_ELEMENTS) if options.quick else (_ROWS, _ELEMENTS)
        cases = self._of_wanted(calls) + self._within(self._of_wanted(smallest), *limits)
        return cases + [varied for base in bases for varied in self._varied(base)]

    def _of_wanted(self, cases: list[FolderCase]) -> list[FolderCase]:
        return [case for case in cases if case.typing in self._wanted]

    def _within(self, cases: list[FolderCase], most: int, elements: int) -> list[FolderCase]:
        """The smallest row runs whatever its size."""
        kept: list[FolderCase] = []
        for case in sorted(cases, key=lambda case: elements_of(case.sample))[:most]:
            elements -= elements_of(case.sample)
            if elements >= 0 or not kept:
                kept.append(case)
        ran = {case.sample.name for case in kept}
        rows = [case.sample.name for case in cases if not case.sample.name.endswith(SUFFIX)]
        if left := [name for name in rows if name not in ran]:
            twins = sum(name + SUFFIX in ran for name in left)
            instead = f" Smaller twins of {twins} were." * bool(twins)
            self._outcome.note(
                f"The largest {len(left)} of {len(rows)} rows were not run.{instead} "
                "--cases FILE without --quick runs them all."
            )
        return kept

    def _own_cases(self, samples: list[Sample]) -> list[FolderCase]:
        cases = []
        for sample in samples:
            try:
                given = asked.with_given(sample, self.given)
                cases.append(own_case(given, self._choices, self._bench.roles.constants))
            except Refused as refusal:
                self._outcome.note(f"A known call is left out: {refusal}.")
        return cases

    def _rows(self) -> list[Sample]:
        rows, problems = self._options.rows, list[str]()
        if not self._options.table:
            rows, problems = own_tables(self._bench.folder.path)
        samples, reasons = as_samples(rows, asked.interface(self._prototype))
        self._outcome.note(*(f"A table is left out: {each}" for each in problems), *reasons)
        runnable = []
        for sample in (*samples, *smaller_twins(samples, self._bench.roles)):
            shapes = (each.shape for group in sample.tensors.values() for each in group)
            if all(math.prod(filter(None, shape)) <= MAX_ELEMENTS for shape in shapes):
                runnable.append(sample)
            else:
                self._outcome.note(
                    f"A row is past the limit of {MAX_ELEMENTS} elements in a tensor."
                )
        return runnable

    def _examples(self) -> list[Sample]:
        try:
            samples, problem = self._ask(_record, self._bench, self._options.seconds, timeout=None)
        except KernelError as error:
            samples, problem = [], error.finding.message
        if problem:
            self._outcome.note(f"No case comes from an example: {problem}")
        return [replace(each, is_inferable=self._is_inferable(each)) for each in samples]

    def _is_inferable(self, sample: Sample) -> bool:
        with suppress(*_HOST_FAILURES):
            case = own_case(sample, self._choices)
            inferred = self._ask(
                _inferred, self._bench, replace(case, sample=replace(sample, outputs={}))
            )
            return all(inferred.get(n) == g for n, g in shapes_of(sample.outputs).items() if g)
        return False

    def _guesses(self) -> list[Sample]:
        """The first guess that the tiling takes, with and without the optional inputs.

        Unless all its tensors have one shape, the kernel must take it too, or it is in doubt.
        """
        taken: dict[int, Sample] = {}
        doubted: dict[int, Sample] = {}
        launches = _MOST_GUESSED_LAUNCHES
        given = replace(self.given, shape=None, shapes={})
        candidates = list(
            guesses(self._prototype, self._choices[0], self._bench.roles, self.given.attributes)
        )
        for sample in candidates:
            present = sum(map(bool, sample.inputs.values()))
            if present in taken or not launches:
                continue
            case = own_case(asked.with_given(sample, self.given), self._choices)
            case = asked.as_asked(case, self._prototype, given)
            try:
                is_plain = self._ask(_has_one_shape, self._bench, case)
                if not (is_plain or self._options.is_one_call):
                    launches -= 1
                    doubt = sample.doubt or "the shapes that the kernel needs are not known"
                    doubted.setdefault(present, replace(sample, doubt=doubt))
                    if self._ask(try_case, self._bench, case).result == "failed":
                        continue
            except _HOST_FAILURES as error:
                if isinstance(error, KernelError) and error.kind == "timeout":
                    break
                continue
            taken[present] = sample
        chosen = list((doubted | taken).values()) or candidates[:1]
        return [replace(each, name=each.name + "2" * n) for n, each in enumerate(chosen)]

    def _varied(self, case: FolderCase) -> list[FolderCase]:
        quick, sizes = self._options.quick, Sizes(case.sample, self._bench.roles)
        typings = other_typings(case, self._wanted, quick)
        tiles: dict[int, list[int]] = {}
        for typing in [] if quick else typings:
            long = replace(sizes.resized(case, sizes.of_total(_LONG_VECTOR, 1)), typing=typing)
            # An operator may refuse the shape. Its real faults show in the cases.
            with suppress(Exception):
                tiles[typing.index] = self._ask(_tiles, self._bench, long)
        cores = find_soc(self._bench.soc).cores
        steps = 0
        with suppress(Exception):
            steps = self._ask(_steps, self._bench, replace(probe(case, sizes), typing=typings[0]))
        most = most_elements(steps, _QUICK_STEPS if quick else _STEPS)
        most = min(most, _QUICK_VARIED_ELEMENTS) if quick else most
        return variations(case, sizes, typings, cores, None if quick else tiles, most)


def _record(bench: Bench, seconds: float) -> tuple[list[Sample], str | None]:
    recorded = record_example(bench.folder, bench.soc, timeout=seconds)
    samples = []
    for number, call in enumerate(recorded.calls, 1):
        inputs, outputs = (
            {
                name: tuple(
                    Operand(a.shape, a.dtype, FORMATS.get(call.formats.get(name, -1), "ND"), a)
                    for a in group
                )
                for name, group in as_groups(tensors).items()
            }
            for tensors in (call.inputs, call.outputs)
        )
        name, origin = f"example{number if number > 1 else ''}", f"the call at {call.origin}"
        samples.append(
            Sample(name, origin, inputs, outputs, call.attributes, call.aliases, call.prefilled)
        )
    return samples, recorded.problem


def _inferred(bench: Bench, case: FolderCase) -> dict[str, tuple[Any, ...]]:
    outputs = as_groups(bench.folder.infer(bench.call(case), bench.soc).outputs)
    return {name: tuple(spec.shape for spec in group) for name, group in outputs.items()}


def _has_one_shape(bench: Bench, case: FolderCase) -> bool:
    """Raises Refused unless the tiling takes the case."""
    call = bench.plan(case, None).call
    groups = as_groups({**call.inputs, **call.outputs}).values()
    return len({spec.shape for group in groups for spec in group}) == 1


def _steps(bench: Bench, case: FolderCase) -> int:
    inputs = draw_inputs(case, bench.roles)
    plan = bench.plan(case, case.cores, inputs)
    with recording() as launches:
        bench.launch(case, plan, case.cores, inputs, filled(plan, 0), 0, [])
    return sum(len(steps) for each in launches for steps in each.journal.steps.values())


def _tiles(bench: Bench, case: FolderCase) -> list[int]:
    """The likely number of elements in a tile, going by the names in the tiling data."""

    def numbers(fields: dict[str, Any]) -> Iterator[int]:
        for name, value in fields.items():
            if isinstance(value, dict):
                yield from numbers(value)
            elif _NAMES_A_TILE.search(name) and isinstance(value, int) and value in _TILE_ELEMENTS:
                yield value

    return sorted(numbers(bench.folder.tiling_fields(bench.plan(case, 1))))[-1:]
