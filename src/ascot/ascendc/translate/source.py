"""A Python function's syntax tree, comments and globals, and the error that points into them."""

import ast
import builtins
import inspect
import io
import tokenize
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType

_SUBSET = (
    *(ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Pass, ast.Return, ast.Raise),
    *(ast.If, ast.For, ast.While, ast.Break, ast.Continue, ast.Assert),
    *(ast.Name, ast.Constant, ast.Attribute, ast.Subscript, ast.Slice, ast.Call, ast.Starred),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Tuple, ast.List),
    *(ast.JoinedStr, ast.FormattedValue),
)
_DESCRIPTIONS = {
    ast.FunctionDef: "a nested function",
    ast.ClassDef: "a class",
    ast.NamedExpr: "`:=`",
    ast.Delete: "`del`",
    ast.ImportFrom: "`import`",
    ast.Dict: "a dict",
    ast.Set: "a set",
} | dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), "a comprehension")


class ExportError(ValueError):
    """Python that has no faithful translation. `file` and `line` say where."""

    def __init__(self, message: str, file: str, line: int) -> None:
        super().__init__(message, file, line)
        self.file, self.line = file, line

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.args[0]}"


class Refusal(Exception):
    """An ExportError that has yet to learn its line."""


class MixedTypes(Exception):
    """One text cannot serve all the dtypes of a template parameter."""


class _SpellOutDivision(ast.NodeTransformer):
    """`n /= 2` may make a float of an int, so its two sides must be free to be two variables."""

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        if not (isinstance(node.op, ast.Div) and isinstance(node.target, ast.Name)):
            return node
        old = ast.copy_location(ast.Name(node.target.id, ast.Load()), node.target)
        quotient = ast.copy_location(ast.BinOp(old, node.op, node.value), node)
        return ast.copy_location(ast.Assign([node.target], quotient), node)


class Source:
    """The text of one function."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        code = function.__code__
        self.file, self._first = code.co_filename, code.co_firstlineno
        if hasattr(function, "__wrapped__"):
            raise Refusal(f"{function.__name__} has a decorator other than asc.jit")
        if code.co_name == "<lambda>":
            raise Refusal("a lambda is outside the subset; use def")
        try:
            self._lines = inspect.getsourcelines(code)[0]
        except OSError:
            raise Refusal(f"{code.co_name} has no source to read; define it in a file") from None
        # Dedenting would change multi-line strings.
        indented = self._lines[0][0].isspace()
        self.text = ("if True:\n" if indented else "\n") + "".join(self._lines)
        top = _SpellOutDivision().visit(ast.parse(self.text)).body[0]
        node = top.body[0] if isinstance(top, ast.If) else top
        if not isinstance(node, ast.FunctionDef):
            raise Refusal(f"{code.co_name} is not a plain function")
        self.node = node
        self.docstring = ast.get_docstring(node) or ""
        self.body = node.body[ast.get_docstring(node) is not None :]
        self.locals = {*code.co_varnames, *code.co_cellvars}
        tokens = tokenize.generate_tokens(io.StringIO(self.text).readline)
        self._comments = {
            token.start[0]: token.string[1:].strip()
            for token in tokens
            if token.type == tokenize.COMMENT and not token.string.startswith(("# noqa", "# type:"))
        }
        self._require_subset()

    def _require_subset(self) -> None:
        nodes = [each for statement in self.body for each in ast.walk(statement)]
        written = [node for node in nodes if isinstance(node, ast.stmt | ast.expr)]
        for node in sorted(written, key=lambda node: node.lineno):
            if isinstance(node, ast.For | ast.While) and node.orelse:
                raise self.error(node, "a loop's `else` is outside the subset")
            if not isinstance(node, _SUBSET):
                what = _DESCRIPTIONS.get(type(node), f"`{type(node).__name__.lower()}`")
                raise self.error(node, f"{what} is outside the subset")

    def _line(self, number: int) -> str:
        return self._lines[number - 2].strip()

    def error(self, node: ast.stmt | ast.expr | ast.arg, message: str) -> ExportError:
        text = f"cannot export {self.node.name}: {message}\n    {self._line(node.lineno)}"
        return ExportError(text, self.file, self._first + node.lineno - 2)

    @contextmanager
    def at(self, node: ast.stmt | ast.expr | ast.arg) -> Iterator[None]:
        """Give a Refusal the line of `node`."""
        try:
            yield
        except Refusal as refusal:
            raise self.error(node, str(refusal)) from None

    def lookup(self, name: str) -> object:
        """Return the value of a name that is not a local variable."""
        if name in self.function.__code__.co_freevars:
            raise Refusal(f"{name} comes from a closure; make it a parameter or a module constant")
        for namespace in (self.function.__globals__, vars(builtins)):
            if name in namespace:
                return namespace[name]
        raise Refusal(f"{name} is not defined")

    def notes(self, statement: ast.stmt) -> list[str | None]:
        """Return the comments above and beside a statement, with None for each blank line."""
        first = statement.lineno
        if not self._line(first).startswith(self.spelling(statement)):
            return []  # it shares its line with an earlier statement
        while self._line(first - 1)[:1] in ("", "#"):
            first -= 1
        last = statement.lineno if hasattr(statement, "body") else statement.end_lineno or 0
        above = [self._comments.get(line) for line in range(first, statement.lineno)]
        beside = range(statement.lineno, last + 1)
        return above + [self._comments[line] for line in beside if line in self._comments]

    def spelling(self, node: ast.stmt | ast.expr) -> str:
        """Return a node's first line as it was typed."""
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return self._lines[node.lineno - 2].encode()[node.col_offset : end].decode().strip()
