"""C++ text: identifiers, literals, comments and line breaks."""

import math
import re
from collections.abc import Container, Iterable, Iterator
from itertools import count

import numpy as np

from ascot.ascendc.names import ENTRIES

INDENT = "    "
COLUMNS = 100

_KEYWORDS = """
    alignas alignof and_eq asm auto bitand bitor bool case catch char class co_await co_return
    co_yield compl concept const const_cast consteval constexpr constinit decltype default delete do
    double dynamic_cast enum explicit export extern false float friend goto inline int long mutable
    namespace new noexcept not_eq nullptr operator or_eq private protected public register
    reinterpret_cast requires restrict short signed sizeof static static_assert static_cast struct
    switch template this thread_local throw true typedef typeid typename typeof union unsigned using
    virtual void volatile xor xor_eq and or not if else for while break continue return try
"""
# Names that the C library, Huawei's compiler or CANN's headers give a meaning.
_PREDEFINED = """
    main std half assert errno printf stdin stdout stderr linux unix likely unlikely offsetof setjmp
    block_idx block_num g_coreType pipe_barrier set_flag wait_flag AscendC ge gert ops optiling
    NULL EOF BUFSIZ NAN INFINITY ASSERT PRINTF GM_ADDR KERNEL_LOG ascendc_assert
    HUGE_VAL MAXFLOAT BYTE_ORDER BIG_ENDIAN LITTLE_ENDIAN EDOM EINVAL ERANGE
    TRACE_START TRACE_STOP EXTERN_IMPL_BUFPOOL
    ENABLE_PRINTF ENABLE_PRINTF_DUMP_SIZE ENABLE_ASSERT ENABLE_ASSERT_DUMP_SIZE
    sqrt L_ctermid L_cuserid L_tmpnam P_tmpdir sigsetjmp strdupa strndupa
"""
_RESERVED = {*_KEYWORDS.split(), *_PREDEFINED.split(), *(each.c_name for each in ENTRIES.values())}
_MACROS_AND_TYPES = re.compile(
    r"""(u?int\w*|b?float\d+|char\d+|size|wchar|pipe|event)_t
    | (U?INT\w*|U?L?LONG|U?SHRT|[SUW]?CHAR|S?SIZE|FLT|DBL|PATH|NAME|RAND|TMP
       |FILENAME|FOPEN|PTRDIFF|SIG_ATOMIC|WINT)_(MIN|MAX|WIDTH|EPSILON)
    | U?INT(\d+|MAX)_C | (GET|COPY|REGISTER\w*)_TILING(\w*[^_])?
    | (DT|DTYPE|ORIG_DTYPE|M|PIPE|SEEK|ASCOT|ASCENDC?|KERNEL_TASK|TILING_KEY)_\w*[^_] | EVENT_ID\d
    | RENAME_(EXCHANGE|NOREPLACE|WHITEOUT) | asc_\w*[^_]
    """,
    re.VERBOSE,
)
_BRACKETS = {"(": ")", "{": "}", "[": "]"}
_BREAKS = ("; ", ", ", " ? ", " : ", " || ", " && ", " = ", " + ", " - ", " * ")


def identifier(name: str, taken: Container[str] = ()) -> str:
    """Return `name`, or the nearest that is a free and unreserved C++ identifier."""
    name = re.sub(r"[^A-Za-z0-9_]", lambda found: f"u{ord(found[0]):04x}", name)
    name = re.sub(r"^(?=_[_A-Z]|\d|$)", "v", name)
    name = re.sub("_{2,}", "_", name)
    if name in _RESERVED or _MACROS_AND_TYPES.fullmatch(name):
        name += "_"
    candidates = (f"{name.rstrip('_')}_{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def float_literal(value: float) -> str:
    """Spell the nearest float32."""
    with np.errstate(over="ignore"):
        rounded = np.float32(value)
    if math.isfinite(rounded):
        return f"{rounded!s}f"
    sign = "-" if np.signbit(rounded) else ""
    return sign + ("__builtin_inff()" if math.isinf(rounded) else '__builtin_nanf("")')


def string_literal(text: str) -> str:
    escapes = {"\n": r"\n", "\t": r"\t", '"': r"\"", "\\": r"\\", "?": r"\?"}
    characters = map(chr, text.encode(errors="backslashreplace"))
    spelled = (escapes.get(c, c if " " <= c <= "~" else f"\\{ord(c):03o}") for c in characters)
    return f'"{"".join(spelled)}"'


def comment(text: str) -> list[str]:
    """Return `//` lines that no text can break out of."""
    lines = ["".join(c if c.isprintable() else " " for c in line) for line in text.splitlines()]
    # A backslash at the end, or its trigraph, would swallow the next line.
    return [re.sub(r"(\\|\?\?/)$", r"\1 //", f"// {line}".rstrip()) for line in lines]


def indented(lines: Iterable[str]) -> list[str]:
    return [INDENT + line if line else "" for line in lines]


def wrapped(line: str) -> list[str]:
    """Break a long line of code at its outermost commas or operators."""
    code = line.lstrip()
    if len(line) <= COLUMNS or code.startswith(("//", "#")) or '"' in code.replace('"C"', ""):
        return [line]
    margin = line[: -len(code)]
    return [margin + part for part in _break(code, COLUMNS - len(margin))]


def _outermost(code: str) -> Iterator[int]:
    """Yield the positions that are outside all brackets, or are an outermost bracket."""
    depth = 0
    for position, character in enumerate(code):
        depth -= character in _BRACKETS.values()
        if depth == 0:
            yield position
        depth += character in _BRACKETS


def _split(code: str, separator: str) -> list[str]:
    cuts = [at + len(separator) for at in _outermost(code) if code.startswith(separator, at)]
    # A comma between < and > separates template arguments.
    cuts = [cut for cut in cuts if not re.search(r"\w<[^<>()]*$", code[:cut])]
    return [code[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def _fill(parts: list[str], width: int) -> list[str]:
    lines: list[str] = []
    may_join = False
    for part in parts:
        if may_join and len(lines[-1]) + len(part) < width:
            lines[-1] += f" {part}"
        else:
            lines += _break(part, width)
            may_join = len(part) <= width and not part.startswith("/*")
    return lines


def _break(code: str, width: int) -> list[str]:
    if len(code) <= width:
        return [code]
    rest = width - len(INDENT)
    for separator in _BREAKS:
        parts = _split(code, separator)
        if len(parts) > 1 and (separator != " = " or len(parts[-1]) <= rest):
            if separator in ("; ", ", "):
                return _fill(parts, width)
            first, *others = _fill(parts, rest)
            return [first, *(line if line[0] == " " else INDENT + line for line in others)]
    marks = [at for at in _outermost(code) if code[at] in "(){}[]"]
    groups = list(zip(marks[::2], marks[1::2], strict=False))
    start, end = max(groups, key=lambda group: group[1] - group[0], default=(0, 0))
    if end - start < 2:
        return [code]
    inside = code[start + 1 : end]
    if code[start] == "{":
        return [code[: start + 1], *indented(_fill(_split(inside, ", "), rest)), code[end:]]
    lines = _break(inside, rest - len(code[end:]))
    return [code[: start + 1], *indented([*lines[:-1], lines[-1] + code[end:]])]
