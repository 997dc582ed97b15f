"""A record's reference, with all of its project that it uses, as the source of one module."""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import resolve_name
from types import FunctionType, ModuleType
from typing import Any

_LAMBDA_NAME = "reference"


class NotCopied(Exception):
    """The function cannot stand alone. The text says why."""


@cache
def _parsed(text: str) -> ast.Module:
    return ast.parse(text)


def _source(module: ModuleType) -> str:
    try:
        return inspect.getsource(module)
    except (OSError, TypeError):
        raise NotCopied(f"the source of {module.__name__} cannot be read") from None


def _own_names(node: ast.AST) -> set[str]:
    """Return the names that a statement binds or changes in its own scope."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Lambda | ast.comprehension):
        return set()
    if isinstance(node, ast.Name | ast.Subscript) and isinstance(node.ctx, ast.Store):
        return {ast.unparse(node).partition("[")[0]}
    return {name for child in ast.iter_child_nodes(node) for name in _own_names(child)}


def _fills(statement: ast.stmt, name: str, module: ModuleType) -> bool:
    """Say whether a statement is like `TABLE.update(...)`."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner)))) if owner == name:
            return isinstance(vars(module).get(name), list | dict | set)
    return False


def _global_reads(node: ast.AST, hidden: frozenset[str] = frozenset()) -> Iterator[ast.expr]:
    """Yield each name that is read from the module, with the first attribute taken from it."""
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        hidden |= {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        body = node.body if isinstance(node.body, list) else []
        hidden |= {name for statement in body for name in _own_names(statement)}
    elif isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
        hidden |= {name for each in node.generators for name in _own_names(each.target)}
    elif isinstance(node, ast.ImportFrom) and node.level:
        raise NotCopied(f"line {node.lineno} imports from its own package inside a block")
    name = node.value if isinstance(node, ast.Attribute) else node
    if isinstance(name, ast.Name):
        if name.id not in hidden and isinstance(node, ast.expr):
            yield node
        return
    for child in ast.iter_child_nodes(node):
        yield from _global_reads(child, hidden)


class Bundle:
    """Copies from the function's own package and from ascot. Anything else stays an import."""

    def __init__(self, function: Callable[..., Any]) -> None:
        function = inspect.unwrap(function)
        if not isinstance(function, FunctionType) or function.__closure__:
            raise NotCopied("it is not a function at the top of a module, or a plain lambda")
        module = sys.modules.get(function.__module__)
        if module is None:
            raise NotCopied(f"the module {function.__module__} is not loaded")
        self._packages = {"ascot", function.__module__.partition(".")[0]}
        self.imports: dict[str, None] = {}
        self.definitions: list[str] = []
        self._origins: dict[str, ModuleType] = {}
        self._needed: set[tuple[ModuleType, str]] = set()
        self._copied: set[ast.AST] = set()
        self.name = function.__name__
        if self.name == "<lambda>":
            self.name = self._copy_lambda(module, function)
        elif function.__qualname__ == self.name:
            self._need(module, self.name)
        else:
            raise NotCopied("it is not a function at the top of a module, or a plain lambda")

    @property
    def names(self) -> set[str]:
        return {*self._origins, self.name}

    def _copy_lambda(self, module: ModuleType, function: FunctionType) -> str:
        code = function.__code__
        found = [
            node
            for node in ast.walk(_parsed(_source(module)))
            if isinstance(node, ast.Lambda)
            and node.lineno == code.co_firstlineno
            and [each.arg for each in node.args.args] == list(code.co_varnames[: code.co_argcount])
        ]
        if len(found) != 1:
            raise NotCopied("it shares its line with another lambda")
        head = f"({ast.unparse(found[0].args)}):\n    return {ast.unparse(found[0].body)}"
        text = self._with_needs(module, found[0], head)
        name = _LAMBDA_NAME + "_" * (_LAMBDA_NAME in self._origins)
        self.definitions.append(f"def {name}{text}")
        return name

    def _is_own(self, module: str) -> bool:
        return module.partition(".")[0] in self._packages

    def _need(self, module: ModuleType, name: str) -> None:
        """Copy the statements that give a module's global its value."""
        if (module, name) in self._needed:
            return
        self._needed.add((module, name))
        text = _source(module)
        for statement in _parsed(text).body:
            if name not in _own_names(statement) and not _fills(statement, name, module):
                if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
                    self._import_from(module, statement, ast.alias(name), if_there=True)
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                for alias in (each for each in statement.names if name in _own_names(each)):
                    if isinstance(statement, ast.ImportFrom):
                        self._import_from(module, statement, alias)
                    else:
                        self.imports[ast.unparse(ast.Import([alias]))] = None
            elif statement not in self._copied and name in vars(module):
                self._copied.add(statement)
                self._claim(module, name)
                marks = [statement, *getattr(statement, "decorator_list", [])]
                lines = text.split("\n")[min(m.lineno for m in marks) - 1 : statement.end_lineno]
                self.definitions.append(self._with_needs(module, statement, "\n".join(lines)))

    def _claim(self, module: ModuleType, name: str) -> None:
        earlier = self._origins.setdefault(name, module)
        if vars(earlier)[name] is not vars(module)[name]:
            raise NotCopied(f"it uses two things that are both called {name}")

    def _import_from(
        self, module: ModuleType, node: ast.ImportFrom, alias: ast.alias, if_there: bool = False
    ) -> None:
        origin = resolve_name("." * node.level + (node.module or ""), module.__package__)
        if if_there and not hasattr(sys.modules[origin], alias.name):
            return
        if not self._is_own(origin):
            self.imports[ast.unparse(ast.ImportFrom(origin, [alias], 0))] = None
            return
        self._need(sys.modules[origin], alias.name)
        if alias.asname not in (None, alias.name):
            self._claim(module, alias.asname or "")
            self.definitions += {f"{alias.asname} = {alias.name}"} - set(self.definitions)

    def _with_needs(self, module: ModuleType, node: ast.AST, text: str) -> str:
        """Copy what `node` uses, and return its text with `helpers.f` as plain `f`."""
        for read in _global_reads(node):
            name = ast.unparse(read).partition(".")[0]
            value = vars(module).get(name)
            if not (isinstance(value, ModuleType) and self._is_own(value.__name__)):
                self._need(module, name)
            elif isinstance(read, ast.Attribute) and _is_plain(getattr(value, read.attr, value)):
                self._need(value, read.attr)
                text = re.sub(rf"(?<![\w.]){name}\.(?={read.attr}\b)", "", text)
            else:
                raise NotCopied(f"it uses the module {name} as a whole")
        return text


def _is_plain(value: object) -> bool:
    return not isinstance(value, ModuleType)
