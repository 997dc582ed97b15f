"""Runs kernels as Python and as their export. Each set is one translation unit, to save time."""

import copy
import importlib.util
import inspect
import shutil
import subprocess

import numpy as np

from ascot import asc, ascendc, sim
from ascot.ascendc.loader.compiler import INCLUDE_DIR


def import_text(path, text):
    path.write_text(text)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def check_with_clang(path, *options):
    """Huawei's compiler is a clang, which is stricter than the loader's settings."""
    if shutil.which("clang++"):
        flags = ["-std=c++17", "-fsyntax-only", "-Werror=shadow", f"-I{INCLUDE_DIR}", *options]
        done = subprocess.run(["clang++", *flags, path], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


class Kernels:
    def __init__(self):
        self.calls = []

    def add(self, kernel, *arguments, soc="ascend910b"):
        self.calls.append((asc.jit(kernel), arguments, soc))

    def called_with(self, *arguments, soc="ascend910b"):
        def decorate(function):
            self.add(function, *arguments, soc=soc)
            return function

        return decorate

    @property
    def ids(self):
        return [f"{call[0].fn.__name__}-{number}" for number, call in enumerate(self.calls)]

    def compile(self, path):
        parts = ['#include "kernel_operator.h"']
        for number, (kernel, arguments, _) in enumerate(self.calls):
            text = ascendc.export(kernel, *arguments)
            head, tail = text.split('extern "C" __global__ __aicore__ void ')
            entry = f"__global__ __aicore__ void entry{number}({tail.partition('(')[2]}"
            parts.append(f"namespace n{number} {{\n{head}{entry}}}")
        self.path, self.text = path, "\n".join(parts)
        path.write_text(self.text)
        self.module = ascendc.load(path)
        return self

    def run(self, number, *arguments):
        """Returns the arrays, which both ways must leave with the same bits."""
        kernel, own, soc = self.calls[number]
        python, cpp = copy.deepcopy(arguments or own), copy.deepcopy(arguments or own)
        annotations = [str(p.annotation) for p in inspect.signature(kernel.fn).parameters.values()]
        launched = [v for v, hint in zip(cpp, annotations, strict=True) if "ConstExpr" not in hint]
        with sim.Device(soc):
            kernel[1](*python)
            assert getattr(self.module, f"entry{number}")[1](*launched).warnings == []
        arrays = [pair for pair in zip(python, cpp, strict=True) if isinstance(pair[0], np.ndarray)]
        for expected, found in arrays:
            assert found.tobytes() == expected.tobytes(), (found.tolist(), expected.tolist())
        return [found for _, found in arrays]
