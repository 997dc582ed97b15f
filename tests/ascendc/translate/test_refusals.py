"""What cannot be translated faithfully is refused, with its line."""

import textwrap

import ml_dtypes
import numpy as np
import pytest
from helpers.both_ways import import_text

from ascot import asc, ascendc

PRELUDE = """
import functools
import math
import numpy
from ascot import asc

class S(asc.Struct):
    n = asc.Field(asc.int64)

SETTINGS = S(n=1)
NARROW = numpy.int32(3)

def pair(n):
    return n, n

class Plain:
    pass

def make(k):
    def closure(n):
        return n + k  # closure
    return closure

add_two = make(2)

def same(s):
    return s

def bump(s):
    s.n += 1
    return s.n

def again(n):
    return again(n)  # recursive

def sometimes(n):  # another None
    if n:
        return 1

def own_pipe():
    pipe = asc.TPipe()

@functools.cache
def cached(n):
    return n

@asc.jit
def kernel(x, n):
    gm = asc.GlobalTensor()
    gm.set_global_buffer(x)
"""
# The comment is on the line to blame, and the message has its words.
BODIES = [
    "try:  # `try`\n    pass\nfinally:\n    pass",
    "with n:  # `with`\n    pass",
    "global N  # `global`",
    "f = lambda: 1  # `lambda`",
    "def f():  # nested function\n    pass",
    "v = [i for i in range(3)]  # comprehension",
    "v = {1: 2}  # dict",
    "v = (k := 2)  # `:=`",
    "for i in range(3):  # `else`\n    pass\nelse:\n    pass",
    "for i in (1, 2):  # range",
    "print(n)  # asc.printf",
    "assert n  # host",
    "v = Plain()  # classes",
    "v = add_two(n)",
    "v = again(n)",
    "v = sometimes(n)",
    "v = cached(n)  # cached()",
    "v = missing  # not defined",
    "v = later  # no value\nlater = 1",
    "v = 2**n  # negative",
    "v = math.exp(n)  # scalar unit has no exp",
    "v = (n / 2) ** 1.5  # scalar unit has no pow",
    "v = n + 2**64  # too large",
    "v = 2**70  # 64 bits",
    "v = n / 2 % 3  # floats have only",
    "v = gm[n / 2 :]  # use //",
    "v = gm[1:2]  # t[offset:]",
    "gm[0] = 1  # set_value",
    "v = round(n / 3, 1)  # round()",
    "v = gm.get_value(0) * 2  # bfloat16",
    "v = (gm.get_value(0) > 0) + (gm.get_value(1) > 0)  # NumPy's bools",
    "a, b = divmod(n, 2)  # divmod()",
    "a, b = n  # unpacking",
    "a, b, c = pair(n)  # 2 values into 3",
    "v = pair(n)[n]  # constant index",
    "v = pair(n)\nv[0] = 1  # cannot be changed",
    "v = [0] * 10**9  # 1024",
    "v = NARROW * n  # NumPy int32",
    "SETTINGS.n = 1  # no name",
    "v = max(gm.get_value(0), 0.1)  # rounds it",
    "v = 257  # rounds it\nif n:\n    v = gm.get_value(0)\nw = v",
    "v = [0.0, 0.0]\nv[0] = gm.get_value(0)  # cannot hold a bfloat16",
    "v = [0.0, 0.0]\nv[0] = n  # one type",
    "v = [gm.get_value(0)]\nv[0] = asc.number(n, asc.float32)  # bfloat16_t and float",
    "v = [gm.get_value(0)]\nv[0] = 0.1  # rounds it",
    "v = n  # one type\nif n:\n    v = 0.5\ngm.set_value(0, v)",
    "v = gm\nif n:\n    v = 1  # one type\nw = v",
    "a = S(n=1)\nb = same(a)  # shares\nb.n = 2",
    "a = S(n=1)\nb = S(n=2)\nif n:\n    b = a  # shares\nbump(b)",
    "a = S(n=1)\nv = n and bump(a) + bump(a)  # order of evaluation",
    "bump(S(n=1))  # no name",
    "q = asc.TQue(asc.TPosition.VECIN, n)  # compile time",
    "if n:\n    pipe = asc.TPipe()  # destroy\nn += 1",
    "own_pipe()  # destroy\nn += 1",
    "if n:\n    q = asc.TBuf()  # reassign\nelse:\n    q = asc.TBuf()\nq.get(asc.half)",
    "v = asc.GlobalTensor()\nw = v.get_value(0)  # set_global_buffer",
    "asc.set_flag()  # missing",
    "asc.data_copy(gm, gm, 8)  # from GM to GM",
    "asc.data_copy_pad(asc.pop_stack_buffer(asc.half), gm, 8)  # DataCopyExtParams",
    "asc.sync_all(False)  # both workspaces",
    "asc.matmul(gm)  # has no matmul",
]
ELSEWHERE = {"add_two": "closure", "again": "recursive", "sometimes": "another None"}


@pytest.mark.parametrize("body", BODIES)
def test_refused_at_its_line(body, tmp_path):
    body += "\n    pass" * body.startswith("for i in (")
    text = PRELUDE + textwrap.indent(body, "    ") + "\n"
    words = body.partition("  # ")[2].partition("\n")[0] or ELSEWHERE[body[4:].partition("(")[0]]
    lines = [n for n, line in enumerate(text.split("\n"), 1) if line.endswith(f"  # {words}")]
    module = import_text(tmp_path / "user.py", text)
    with pytest.raises(ascendc.ExportError) as refusal:
        ascendc.export(module.kernel, np.zeros(4, ml_dtypes.bfloat16), 1)
    assert (refusal.value.file, refusal.value.line) == (module.__file__, lines[-1])
    message = str(refusal.value).partition("\n")[0]
    assert message.startswith(f"{module.__file__}:{lines[-1]}: ")
    assert words in message.partition("cannot export")[2]


def takes_two(x, n):
    pass


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (("takes_two",), TypeError, "needs a Python function"),
        ((takes_two, 1), TypeError, "missing a required argument"),
        ((takes_two, "text", 1), TypeError, "x must be an array"),
        ((takes_two, 1, 2**63), ValueError, "integers are int64"),
        ((asc.jit(takes_two, insert_sync=True), 1, 2), ascendc.ExportError, "insert_sync"),
        ((lambda: 0,), ascendc.ExportError, "use def"),
    ],
)
def test_wrong_calls(arguments, error, words):
    with pytest.raises(error, match=words):
        ascendc.export(*arguments)
