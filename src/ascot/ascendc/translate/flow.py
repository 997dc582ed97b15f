"""Which assignments reach which reads, and so where C++ must declare each variable."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from ascot.ascendc.translate.source import Source

# The way to a block: for each level, the statement's index and which of its blocks.
Block: TypeAlias = tuple[tuple[int, int], ...]
# For each name, the assignments that may have set it last. None stands for no assignment.
_State: TypeAlias = dict[str, frozenset[ast.AST | None]]
_UNSET: frozenset[ast.AST | None] = frozenset([None])


class Place(NamedTuple):
    """Where a statement is."""

    block: Block
    position: int

    @property
    def path(self) -> Block:
        """A key that sorts in the order of the source."""
        return (*self.block, (self.position, -1))


START = Place((), -1)


@dataclass(eq=False)
class Variable:
    """Assignments of one name that some read cannot tell apart, and those reads."""

    name: str
    assignments: list[ast.AST] = field(default_factory=list)
    reads: list[ast.AST] = field(default_factory=list)
    maybe_unset: bool = False

    @property
    def is_parameter(self) -> bool:
        return any(isinstance(node, ast.arg) for node in self.assignments)

    @property
    def assigned_once(self) -> bool:
        return len(self.assignments) == 1 and not self.maybe_unset


class Declaration(NamedTuple):
    """`initializer` is the assignment that declares; without one, declare before `place`."""

    place: Place
    initializer: ast.AST | None


def _merge(*states: _State | None) -> _State | None:
    live = [state for state in states if state is not None]
    names = {name for state in live for name in state}
    merged = {n: frozenset().union(*(state.get(n, _UNSET) for state in live)) for n in names}
    return merged if live else None


class Flow:
    """The variables of one function. `variable` has one for each local name in the tree."""

    def __init__(self, source: Source, parameters: Sequence[ast.arg]) -> None:
        self._locals = source.locals
        self._reaching: dict[ast.Name, frozenset[ast.AST | None]] = {}
        self._names: dict[ast.AST, str] = {}
        self._updates: set[ast.AST] = set()  # targets of += and the like
        self._exits: list[dict[type, _State | None]] = []
        self._declarations: dict[tuple[Variable, ...], Declaration] = {}
        self.place: dict[ast.AST, Place] = {}  # of each reachable statement and name
        self.loops: dict[Block, ast.For | ast.While] = {}  # by their bodies
        state: _State = {}
        for parameter in parameters:
            state = self._assign(parameter, parameter.arg, state, START)
        self.falls_off_the_end = self._block(source.body, (), state) is not None
        self.variable = self._join_assignments()

    def _assign(self, node: ast.AST, name: str, state: _State, place: Place) -> _State:
        self._names[node], self.place[node] = name, place
        return state | {name: frozenset([node])}

    def _read(self, tree: ast.AST, state: _State, place: Place) -> None:
        for node in ast.walk(tree):
            if not (isinstance(node, ast.Name) and node.id in self._locals):
                continue
            if node in self._updates or isinstance(node.ctx, ast.Load):
                self._reaching[node], self.place[node] = state.get(node.id, _UNSET), place

    def _write(self, tree: ast.AST, state: _State, place: Place) -> _State:
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                state = self._assign(node, node.id, state, place)
        return state

    def _block(self, body: list[ast.stmt], block: Block, state: _State | None) -> _State | None:
        for position, statement in enumerate(body):
            if state is not None:
                self.place[statement] = Place(block, position)
                state = self._statement(statement, self.place[statement], state)
        return state

    def _statement(self, node: ast.stmt, place: Place, state: _State) -> _State | None:
        if isinstance(node, ast.If):
            self._read(node.test, state, place)
            branches = enumerate((node.body, node.orelse))
            return _merge(*(self._block(body, inner(place, n), state) for n, body in branches))
        if isinstance(node, ast.For | ast.While):
            return self._loop(node, place, state)
        if isinstance(node, ast.Break | ast.Continue):
            exits = self._exits[-1]
            exits[type(node)] = _merge(exits[type(node)], state)
            return None
        if isinstance(node, ast.AnnAssign) and node.value is None:
            return state
        if isinstance(node, ast.AugAssign):
            self._updates.add(node.target)
        self._read(node, state, place)
        return None if isinstance(node, ast.Return | ast.Raise) else self._write(node, state, place)

    def _loop(self, node: ast.For | ast.While, place: Place, state: _State) -> _State | None:
        self.loops[inner(place)] = node
        if isinstance(node, ast.For):
            self._read(node.iter, state, place)
        self._exits.append({ast.Break: None, ast.Continue: None})
        previous = None
        while state != previous:
            previous = entry = state
            if isinstance(node, ast.For):
                entry = self._write(node.target, state, place)
            else:
                self._read(node.test, state, place)
            end = self._block(node.body, inner(place), entry)
            state = _merge(state, end, self._exits[-1][ast.Continue]) or {}
        test = node.test if isinstance(node, ast.While) else None
        endless = isinstance(test, ast.Constant) and bool(test.value)
        return _merge(self._exits.pop()[ast.Break], None if endless else state)

    def _join_assignments(self) -> dict[ast.AST, Variable]:
        variable = {node: Variable(name, [node]) for node, name in self._names.items()}
        for read, reaching in self._reaching.items():
            for node in [*reaching, read]:
                first = next((each for each in reaching if each), None)
                if first and node in variable and variable[node] is not variable[first]:
                    joined = variable[node].assignments
                    variable[first].assignments += joined
                    variable.update(dict.fromkeys(joined, variable[first]))
        for read, reaching in self._reaching.items():
            for node in filter(None, reaching):
                variable[read] = variable[node]
            if reaching != _UNSET:
                variable[read].reads.append(read)
                variable[read].maybe_unset |= None in reaching
        return variable

    def counts_a_loop(self, variable: Variable) -> bool:
        """Say whether only one `for` sets this variable, and only that loop's body reads it."""
        body = inner(self.place[variable.assignments[0]])
        loop = self.loops.get(body)
        return (
            isinstance(loop, ast.For)
            and variable.assignments == [loop.target]
            and all(encloses(body, self.place[read].block) for read in variable.reads)
        )

    def declaration(self, variables: Iterable[Variable]) -> Declaration:
        """Find the narrowest block, and the last moment, for one C++ variable that holds these."""
        key = tuple(variables)
        if key not in self._declarations:
            self._declarations[key] = self._declare(key)
        return self._declarations[key]

    def _declare(self, variables: Sequence[Variable]) -> Declaration:
        assignments = [node for variable in variables for node in variable.assignments]
        reads = [node for variable in variables for node in variable.reads]
        paths = [self.place[node].path for node in assignments + reads]
        shared = takewhile(lambda steps: len(set(steps)) == 1, zip(*paths, strict=False))
        block = tuple(steps[0] for steps in shared if steps[0][1] >= 0)
        if any(variable.maybe_unset for variable in variables):
            block = ()  # its value may come from an earlier turn of any loop
        place = Place(block, min(path[len(block)][0] for path in paths))
        first = [node for node in assignments if self.place[node] == place]
        is_plain = inner(place) not in self.loops and all(self.place[r] != place for r in reads)
        if len(variables) == 1 and self.counts_a_loop(variables[0]):
            return Declaration(Place(inner(place), -1), first[0])
        return Declaration(place, first[0] if len(first) == 1 and is_plain else None)

    def may_follow(self, earlier: Place, later: Place) -> bool:
        """Say whether the statement at `later` may run after the one at `earlier`."""
        return later.path >= earlier.path or any(
            encloses(body, earlier.block) and encloses(body, later.block) for body in self.loops
        )


def inner(place: Place, branch: int = 0) -> Block:
    """Return a block of the statement at `place`: its body, or for 1 its `else`."""
    return (*place.block, (place.position, branch))


def encloses(outer: Block, block: Block) -> bool:
    return block[: len(outer)] == outer
