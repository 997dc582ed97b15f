"""`load`: its options, its errors and its cache."""

import os
import shutil

import numpy as np
import pytest

from ascot import asc, ascendc, sim
from ascot.asc.registry import cpp_name
from ascot.sim.findings import api, spelled


def store(expression):
    return f"__global__ __aicore__ void k(__gm__ int64_t* out) {{ *out = {expression}; }}"


def stored(module):
    out = np.zeros(1, np.int64)
    module.k[1](out)
    return out[0]


@pytest.mark.parametrize("dtype", ["half", " FP16 ", np.float16, asc.float16])
def test_dtype_define_and_its_orig_dtype(load_text, dtype):
    text = store("(AscendC::IsSameType<DTYPE_X, half>::value) + 2 * (ORIG_DTYPE_X == DT_FLOAT16)")
    assert stored(load_text(text, defines={"DTYPE_X": dtype})) == 3


def test_text_stays_text(tmp_path):
    folder = tmp_path / '算子 "a" $HOME; -x'
    folder.mkdir()
    source = folder / "add kernel.asc"
    lines = ["// 加法", store("sizeof(TEXT)"), "__global__ void bad() { ASSERT(0); }"]
    source.write_bytes("\r\n".join(lines).encode("gbk"))
    module = ascendc.load(source, defines={"TEXT": '"$(a b);"'})
    assert stored(module) == 8
    with pytest.raises(sim.KernelError) as caught:
        module.bad[1]()
    assert (caught.value.file, caught.value.line) == (str(source), 3)
    assert "Assertion failed" in str(caught.value)


def test_macros_follow_the_device(load_text):
    module = load_text(store("__NPU_ARCH__ * 1000 + __CCE_AICORE__"))
    assert stored(module) == 2201_220
    with sim.Device("ascend310p"):
        assert stored(module) == 2002_200


def test_template_arguments(load_text):
    text = f"template <class T, int n, bool b = true>\n{store('sizeof(T) * n + b')}"
    assert stored(load_text(text, template_args=[np.int16, 10, False])) == 20
    with pytest.raises(ValueError, match="k takes <class T, int n, bool b = true>"):
        load_text(text)


def test_a_host_function_may_launch_a_template_without_its_arguments(load_text):
    text = f"""template <int n>\n{store("n * sizeof(__bf16)")}
        void k_do(int64_t* out) {{ k<<<1, nullptr, nullptr>>>(out); }}"""
    assert stored(load_text(text, template_args=[7])) == 14


def test_template_arguments_may_be_macros_and_dtype_names(load_text):
    text = f"#define MODE 3\ntemplate <class T, int n>\n{store('sizeof(T) * n')}"
    assert stored(load_text(text, template_args=["bf16", "MODE"])) == 6


def test_define_may_be_infinite(load_text):
    text = store("(LOW < -1e308) + 2 * (HIGH > 1e308) + 4 * (NONE != NONE)")
    defines = {"LOW": -np.inf, "HIGH": np.float32("inf"), "NONE": np.nan}
    assert stored(load_text(text, defines=defines)) == 7


def test_report_quotes_the_file_as_last_loaded(load_text):
    for condition in ("1 > 2", "30 > 40"):
        with pytest.raises(sim.KernelError) as caught:
            load_text(f"__global__ void k() {{ ASSERT({condition}); }}").k[1]()
        assert f"{{ ASSERT({condition}); }}" in str(caught.value)


def test_struct_name_stays_a_name(load_text):
    tiling = type("A {}; struct B", (asc.Struct,), {"n": asc.Field(asc.int32)})
    with pytest.raises(ValueError, match="not a C identifier"):
        load_text(store(1), tiling=tiling)


def test_tiling_class_defines_the_struct(load_text):
    class Inner(asc.Struct, pack=1):
        flag = asc.Field(asc.uint8)
        wide = asc.Field(asc.int64)

    class Outer(asc.Struct):
        small = asc.Field(asc.int8, name="smallValue")
        inner = asc.StructField(Inner)
        key = asc.Field(asc.uint32, length=2)

    text = """__global__ void k(__gm__ int64_t* out, GM_ADDR tiling) {
        GET_TILING_DATA(t, tiling);
        GET_TILING_DATA_MEMBER(Outer, inner, inner, tiling);
        out[0] = t.smallValue, out[1] = inner.wide, out[2] = t.key[1], out[3] = sizeof t;
    }"""
    out, tiling = (
        np.zeros(4, np.int64),
        Outer(small=-3, inner=Inner(flag=1, wide=2**40), key=[5, 6]),
    )
    load_text(text, tiling=Outer).k[1](out, tiling)
    assert out.tolist() == [-3, 2**40, 6, 20]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (store("\nAscendC::Matmul()"), r"kernel.cpp:3:\d+: error: .*Matmul"),
        ('#include "missing.h"', "missing.h"),
        ("__global__ void k(GM_ADDR t) { GET_TILING_DATA(d, t); }", "give_load_a_tiling_struct"),
        ("#if TILING_KEY_VAR == 1\n#endif", "#if needs load"),
        (f'extern "C" int elsewhere(); {store("elsewhere()")}', "elsewhere"),
    ],
)
def test_compile_error_has_the_compilers_message(load_text, text, message):
    with pytest.raises(ascendc.CompileError, match=message):
        load_text(text)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"defines": ["A=1"]}, TypeError, "defines must be a dict"),
        ({"defines": {"A B": 1}}, ValueError, "must be an identifier"),
        ({"defines": {"A": "1\n2"}}, ValueError, "must be one line"),
        ({"defines": {"A": [1]}}, TypeError, "a number or a dtype"),
        ({"include_dirs": "include"}, TypeError, "include_dirs must be a list"),
        ({"include_dirs": ["nowhere"]}, FileNotFoundError, "nowhere, which is not a folder"),
        ({"template_args": "half"}, TypeError, "template_args must be a list"),
        ({"template_args": [1]}, ValueError, "k is no template"),
        ({"tiling": dict}, TypeError, "subclass of asc.Struct"),
    ],
)
def test_wrong_option_is_refused(load_text, options, error, message):
    with pytest.raises(error, match=f"^load: .*{message}"):
        load_text(store(1), **options)


def test_nothing_to_load(load_text, tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match="there is no file"):
        ascendc.load(tmp_path / "absent.cpp")
    with pytest.raises(ValueError, match="defines no __global__ function"):
        load_text("__global__ void only_declared();")
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(FileNotFoundError, match="CXX is 'no-such-compiler'"):
        load_text(store(1))


def test_cache_follows_content_not_time(load_text, tmp_path, monkeypatch):
    cache, include = tmp_path / "cache", tmp_path / "include"
    include.mkdir()
    monkeypatch.setenv("ASCOT_CACHE_DIR", str(cache))

    def value_with(number):
        header = include / "value.h"
        header.write_text(f"constexpr int kValue = {number};")
        os.utime(header, (0, 0))
        return stored(load_text(f'#include "value.h"\n{store("kValue")}', include_dirs=[include]))

    def builds():
        return {path: path.stat().st_mtime_ns for path in cache.glob("objects/*/code.o")}

    assert (value_with(1), value_with(2)) == (1, 2)
    before = builds()
    assert value_with(1) == 1
    with pytest.raises(ascendc.CompileError):
        value_with("?")
    assert builds() == before
    assert len(before) == 2


@pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang++")
def test_cxx_chooses_the_compiler_and_may_have_flags(load_text, monkeypatch):
    monkeypatch.setenv("CXX", "clang++ -DEXTRA=40")
    assert stored(load_text(store("EXTRA + __clang__"))) == 41


def test_static_pipe_fails_by_name(load_text):
    text = "AscendC::TPipe pipe; AscendC::TBuf<> b; __global__ void k() { pipe.InitBuffer(b, 32); }"
    with pytest.raises(sim.KernelError, match="global or static"):
        load_text(text).k[1]()


def test_interrupt_leaves_the_kernel(load_text, monkeypatch):
    class Interrupting:
        def write(self, text):
            raise KeyboardInterrupt

    module = load_text('__global__ void k() { for (;;) printf("again"); }')
    monkeypatch.setattr("sys.stdout", Interrupting())
    with pytest.raises(KeyboardInterrupt):
        module.k[2]()


def test_only_marked_names_are_respelled():
    text = "copy it from data_copy.cpp:3 to argument sync_all (4 bytes), or add a cast"
    assert spelled(text, cpp_name) == text
    fix = f"call {api('data_copy_pad')} before {api('deque')}, and {api('TPipe.init_buffer')}."
    assert spelled(fix, cpp_name) == "call DataCopyPad before DeQue, and TPipe::InitBuffer."
