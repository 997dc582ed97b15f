"""An unknown name in a branch of an `if constexpr` matters only if that branch is taken."""

import shutil

import numpy as np
import pytest

from ascot import ascendc
from ascot.sim import KernelError

SOURCE = """template <class T>
__aicore__ int Size() {
  if constexpr (sizeof(T) == 8) {
    AscendC::NoSuchParams params;
    if constexpr (sizeof(T) > 1) { AscendC::NoSuchCall<T>(params); }
    return 8;
  } else if constexpr (sizeof(T) == 4) {
    return 4;
  } else
    return (int)AscendC::RoundMode::NO_SUCH_MODE;
}
__global__ __aicore__ void kernel(__gm__ int* out, int size) {
  if ASCEND_IS_AIC { NoSuchCube(); }
  *out = size == 8 ? Size<double>() : size == 4 ? Size<float>() : Size<char>();
}"""


@pytest.mark.parametrize("compiler", ["clang++", pytest.param("g++", marks=pytest.mark.slow)])
def test_the_branch_fails_by_name_when_it_is_taken(load_text, monkeypatch, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    monkeypatch.setenv("CXX", compiler)
    kernel, out = load_text(SOURCE).kernel[1], np.zeros(1, np.int32)
    kernel(out, 4)
    assert out[0] == 4
    for size, name, line in ((8, "NoSuchParams", 5), (1, "NO_SUCH_MODE", 11)):
        with pytest.raises(KernelError, match=name) as caught:
            kernel(out, size)
        assert (caught.value.kind, caught.value.line) == ("unsupported", line)


def test_an_unknown_name_elsewhere_does_not_compile(load_text):
    with pytest.raises(ascendc.CompileError, match="Misspelled"):
        load_text(SOURCE.replace("*out =", "Misspelled(); *out ="))
