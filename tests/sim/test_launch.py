"""Devices, launch arguments, and how a launch ends."""

import contextlib
import pickle
import threading
import tracemalloc

import numpy as np
import pytest
from helpers.kernels import Event, fence, filled, findings, gm, kinds, marked_line, order, ub

from ascot import asc, sim
from ascot.sim.device import active_device, run_kernel


@pytest.mark.parametrize(
    ("name", "cores", "ub_bytes", "usable"),
    [
        ("ascend910b", 48, 196_608, 196_352),
        (" ASCEND910B4", 40, 196_608, 196_352),
        ("Ascend910_93", 48, 196_608, 196_352),
        ("310p", 8, 262_144, 262_144),
        ("ascend950", 64, 253_952, 253_952),
    ],
)
def test_socs(name, cores, ub_bytes, usable):
    device = sim.Device(name)
    assert (device.cores, device.ub_bytes, device.usable_ub_bytes) == (cores, ub_bytes, usable)


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"soc": "ascend999"}, ValueError, "ascend910b"),
        ({"cores": 0}, ValueError, "cores must be 1 to"),
        ({"cores": 2.5}, TypeError, "cores must be an integer"),
        ({"ub_bytes": 100}, ValueError, "multiple of 32"),
    ],
)
def test_bad_devices(options, error, text):
    with pytest.raises(error, match=text):
        sim.Device(**options)


def test_devices_nest_and_record_their_own_launches():
    kernel = asc.jit(lambda: None)
    with sim.Device("ascend950") as outer:
        with sim.Device() as inner:
            kernel[2]()
        kernel[3, None]()
    assert [[launch.blocks for launch in d.launches] for d in (outer, inner)] == [[3], [2]]
    assert active_device() is None


def test_warnings_are_not_lost_without_a_device():
    with pytest.warns(sim.KernelWarning, match="leak") as caught:
        asc.jit(lambda: asc.set_flag(Event.V_S))[4]()  # here
    assert [w.lineno for w in caught] == [marked_line(test_warnings_are_not_lost_without_a_device)]


@pytest.mark.parametrize(
    ("argument", "error", "text"),
    [
        (np.ones((4, 4))[:, :2], ValueError, "contiguous"),
        (np.ones(4, ">f4"), ValueError, "byte order"),
        (np.ones(4, np.complex64), TypeError, "complex64"),
        ([1.0, 2.0], TypeError, "x must be an array"),
    ],
)
def test_bad_arguments(argument, error, text):
    def kernel(x: asc.GlobalAddress): ...

    with pytest.raises(error, match=text):
        asc.jit(kernel)[1](argument)


def test_what_a_kernel_receives():
    seen = []

    @asc.jit(debug=True)
    def kernel(flags, n, *, tile: asc.ConstExpr[int]):
        seen.append((asc.get_block_idx(), asc.get_block_num(), flags.dtype, type(n), tile))

    kernel[2](np.ones(4, bool), n=np.uint32(3), tile=asc.ConstExpr(8), always_compile=True)
    assert seen == [(0, 2, asc.uint8, int, 8), (1, 2, asc.uint8, int, 8)]


def test_torch_tensors_are_used_in_place():
    torch = pytest.importorskip("torch")
    x = torch.zeros(16, dtype=torch.bfloat16)
    asc.jit(lambda x: asc.data_copy(gm(x), filled(16, 0, x.dtype), 16))[1](x)
    assert x.tolist() == [1] * 16


def test_read_only_arrays_are_not_written():
    x = np.zeros(8, np.float32)
    x.flags.writeable = False
    assert kinds(lambda x: gm(x).get_value(0), x) == []
    assert kinds(lambda x: gm(x).set_value(0, 1), x) == ["invalid-argument"]
    assert kinds(lambda x: asc.data_copy(gm(x), filled(8), 8), x) == ["invalid-argument"]


def test_options_about_synchronisation():
    def unordered():
        a = ub(8)
        asc.duplicate(a, 1, 8)
        asc.abs(a, a, 8)

    asc.jit(unordered)[1]()
    asc.jit(auto_sync=False, insert_sync=True)(unordered)[1]()
    with pytest.raises(sim.KernelError) as caught:
        asc.jit(auto_sync=False)(unordered)[1]()
    assert pickle.loads(pickle.dumps(caught.value)).kind == "race"


def test_the_api_needs_a_launch():
    with pytest.raises(RuntimeError, match=r"kernel\[blocks\]"):
        asc.jit(asc.get_block_idx)()


def test_an_error_cannot_be_swallowed():
    def kernel():
        with contextlib.suppress(Exception):
            ub(8).get_value(0)

    assert kinds(kernel) == ["uninitialized"]


def test_cores_take_turns_between_barriers():
    turns = []

    def kernel():
        for phase in range(3):
            turns.append((phase, asc.get_block_idx()))
            asc.sync_all()

    assert kinds(kernel, blocks=4) == []
    assert turns == [(phase, core) for phase in range(3) for core in range(4)]
    assert kinds(kernel, blocks=5, cores=4) == ["deadlock"]


@pytest.mark.parametrize("failing", [0, 2])
@pytest.mark.parametrize("error", [ZeroDivisionError, sim.KernelError])
def test_a_failure_at_a_barrier_leaves_no_thread_behind(failing, error):
    def kernel():
        asc.sync_all()
        if asc.get_block_idx() == failing:
            1 / 0 if error is ZeroDivisionError else asc.wait_flag(Event.V_S)
        asc.sync_all()

    before = threading.active_count()
    with pytest.raises(error):
        asc.jit(kernel)[4]()
    assert threading.active_count() == before


def test_the_310p_has_only_the_software_barrier():
    def software(workspace):
        asc.sync_all(gm(workspace), ub(16, 0, asc.int32))

    options = {"blocks": 2, "soc": "ascend310p"}
    assert kinds(asc.sync_all, **options) == ["unsupported"]
    assert kinds(software, np.zeros(16, np.int32), **options) == []
    assert kinds(software, np.ones(16, np.int32), **options) == ["invalid-argument"]
    assert kinds(software, np.zeros(8, np.int32), **options) == ["out-of-bounds"]


def test_a_foreign_front_end_gives_the_line():
    def body(core):
        core.site_is_given, core.site = True, ("kernel.cpp", 7)
        asc.sync_all()
        core.site = ("kernel.cpp", 9)
        if core.index == 1:
            asc.wait_flag(Event.V_S)

    with pytest.raises(sim.KernelError) as caught:
        run_kernel("foreign", body, 2, ("host.py", 1))
    assert (caught.value.file, caught.value.line, caught.value.core) == ("kernel.cpp", 9, 1)


def test_names_that_are_not_modelled_fail_by_name():
    def kernel(ask):
        ask()

    for name, ask in {
        "asc.matmul": lambda: asc.matmul,
        "asc.adv.conv3d": lambda: asc.adv.conv3d,
        "TPosition.A1": lambda: asc.TPosition.A1,
    }.items():
        (finding,) = findings(kernel, ask)
        assert (finding.kind, finding.line) == ("unsupported", ask.__code__.co_firstlineno)
        assert name in finding.message
    with pytest.raises(AttributeError):
        findings(kernel, lambda: np.no_such_name)


def test_bookkeeping_stays_far_below_the_tensors():
    def kernel(x, y):
        a = ub(8192)
        for start in range(asc.get_block_idx() * 8192, 2**21, 4 * 8192):
            asc.data_copy(a, gm(x)[start:], 8192)
            order(Event.MTE2_MTE3)
            asc.data_copy(gm(y)[start:], a, 8192)
            fence()

    x, y = np.ones((2, 2**21), np.float32)
    tracemalloc.start()
    found = kinds(kernel, x, y, blocks=4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == []
    assert peak < x.nbytes / 4
