"""An export's golden is the record's reference, and needs neither the project nor ascot."""

import functools
import importlib
import sys
from dataclasses import replace

import numpy as np
import pytest

import ascot
from ascot.tools.export.deliverables import export_operator
from ascot.tools.export.folder import write_folder

PACKAGE = {
    "__init__.py": "",
    "steps.py": "STEP = 1\nSTEP += 2\n\ndef scaled(x):\n    return x * STEP\n\nUNUSED = 1\n",
    "more.py": "import functools\n\n@functools.cache\ndef offset():\n    return 100\n",
    "main.py": """
import numpy
from ascot import kit
from . import steps
from .more import offset as shift

TABLE = {}
TABLE["b"] = 5
TABLE.update(a=TABLE["b"])
UNUSED = 2

def reference(x):
    UNUSED = [each for each in (TABLE["a"],)]
    return numpy.abs(steps.scaled(x)) + shift() + kit.ceil_div(UNUSED[0], 2)

short = lambda x: -reference(x)
""",
}


def golden_of(reference):
    export = export_operator(replace(ascot.get_operator("sign"), reference=reference))
    return export.files.get("tests/assets/golden.py"), export.notes


def test_it_takes_along_what_the_reference_uses(tmp_path, monkeypatch):
    write_folder(tmp_path / "golden_source", PACKAGE)
    monkeypatch.syspath_prepend(tmp_path)
    main = importlib.import_module("golden_source.main")
    texts = {1: golden_of(main.reference)[0], -1: golden_of(main.short)[0]}
    for name in [each for each in sys.modules if each.startswith("golden_source")]:
        monkeypatch.delitem(sys.modules, name)
    for sign, text in texts.items():
        assert not any(word in text for word in ("import ascot", "from ascot", "from .", "D = 2"))
        module = {}
        exec(text, module)
        golden = module[module["__golden__"]["kernel"]["sign"]]
        result = golden(np.float32([-1, 2]), output_dtypes=["float16"])
        assert (result.dtype, result.tolist()) == (np.float16, [sign * 106, sign * 109])


def scaled(x, factor):
    return x * factor


def closure_over(factor):
    return lambda x: x * factor


@pytest.mark.parametrize("reference", [functools.partial(scaled, factor=2), closure_over(2)])
def test_a_reference_that_cannot_stand_alone_leaves_a_note(reference):
    text, (note,) = golden_of(reference)
    assert text is None and "There is no golden" in note
