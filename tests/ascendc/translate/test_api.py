"""Every call of the kernel API, in each of its forms, gives the same bits when exported."""

import re
import subprocess

import numpy as np
import pytest
from helpers.both_ways import Kernels, check_with_clang

from ascot import asc
from ascot.asc.registry import Handwritten
from ascot.ascendc.loader import launching
from ascot.ascendc.loader.compiler import INCLUDE_DIR
from ascot.ascendc.names import ENTRIES, METHODS

KERNELS = Kernels()
N = 256
FLOATS = np.linspace(0.5, 9, N, dtype=np.float32)
ALL_LANES = 2**64 - 1


def start(pipe, x, buffer):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x, N)
    pipe.init_buffer(buf=buffer, num=8 * N * x.dtype.sizeof())
    a = buffer.get(x.dtype)
    asc.duplicate(a, 0, 8 * N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(a, x_gm, count=x_gm.get_size())
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    return a


def point(gm, pointer):
    gm.set_global_buffer(pointer)


def finish(out, a):
    out_gm = asc.GlobalTensor()
    point(out_gm, out)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(out_gm, a, repeat_params=asc.DataCopyParams(block_len=N * a.dtype.sizeof() // 4))


@KERNELS.called_with(FLOATS, np.zeros(8 * N, np.float32))
@KERNELS.called_with(FLOATS.astype(np.float16), np.zeros(8 * N, np.float16))
def arithmetic(x, out):
    pipe, buffer = asc.TPipe(), asc.TBuf()
    a = start(pipe, x, buffer)
    b, c = a[N:], a[2 * N :]
    unary, binary = asc.UnaryRepeatParams(), asc.BinaryRepeatParams(1, 1, 1, 8, 8, 8)
    binary.src1_rep_stride = 0
    lanes = [ALL_LANES - 2, 0]
    asc.add(b, a, a, N)
    asc.sub(c, b, a, mask=lanes, repeat_times=2, repeat_params=binary)
    asc.mul(b, b, a, 17, 2, binary)
    asc.div(b, b, a, count=N)
    asc.max(c, c, a, [5], 1, binary)
    asc.min(c, c, b, N, True)
    asc.adds(b, b, 0.1, N)
    asc.muls(b, b, 3, 64, 2, unary)
    asc.maxs(b, b, 4.5, N)
    asc.mins(b, b, scalar=40, count=N)
    asc.axpy(c, a, -2, N)
    asc.leaky_relu(c, c, 0.25, N)
    asc.abs(c, c, N)
    asc.exp(a[3 * N], a, N)
    asc.ln(b, b, N)
    asc.sqrt(c, c, 0, 1, unary)
    asc.rsqrt(a[4 * N :], a, N)
    asc.reciprocal(a[5 * N :], a, N)
    asc.relu(c, c, N)
    asc.adds(c, c, asc.get_sub_block_idx() + asc.get_sub_block_num() + asc.get_task_ratio(), N)
    asc.dump_acc_chk_point(c, 1, 8, asc.get_data_block_size_in_bytes())
    finish(out, a)


@KERNELS.called_with(FLOATS, np.zeros(8 * N, np.float32), asc.CMPMODE.GT)
def choices_and_reductions(x, out, mode: asc.ConstExpr):
    pipe, buffer, other = asc.TPipe(), asc.TBuf(), asc.TBuf(asc.TPosition.VECCALC)
    a = start(pipe, x, buffer)
    pipe.init_buffer(other, 8192)
    b, c, d = a[N:], a[2 * N :], a[3 * N :]
    bits, scratch = other.get(asc.uint8, 256), other.get_with_offset(N, 1024, asc.float32)
    asc.create_vec_index(b, -3, N)
    asc.compare(bits, a, b, mode, N)
    asc.select(c, bits, a, b, asc.SelMode.VSEL_TENSOR_TENSOR_MODE, N)
    asc.compare_scalar(bits, a, 4, asc.CMPMODE.LE, N)
    asc.select(c, bits, c, 7, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, N)
    asc.reduce_sum(d, c, scratch, N)
    asc.reduce_sum(d[8:], c, scratch, 64, 2, 8)
    asc.reduce_max(d[16:], c, scratch, N, True)
    asc.reduce_min(d[24:], c, scratch, mask=33, repeat_time=3, src_rep_stride=8, cal_index=True)
    asc.whole_reduce_sum(d[32:], c, [0xFF00, 0], 4, 1, 1, 8)
    asc.whole_reduce_max(d[40:], c, 64, 4, 1, 1, 8)
    asc.whole_reduce_min(d[48:], c, 64, 4, 1, 1, 8, order=asc.ReduceOrder.ORDER_ONLY_VALUE)
    asc.block_reduce_sum(d[64:], c, 2, 64, 1, 1, 8)
    asc.brcb(a[4 * N :], a, 1, asc.BrcbRepeatParams())
    asc.copy(a[5 * N :], a, 64, 2, asc.CopyRepeatParams(1, 1, 8, 0))
    asc.duplicate(a[6 * N :], 2.5, mask=9, repeat_times=2, dst_repeat_stride=4)
    asc.adv.sign(a[7 * N :], b, 64, other.get_with_offset(4096, 4096, asc.uint8))
    asc.adv.sign(a[7 * N + 64 :], b, count=8)
    finish(out, a)


def bytes_of(dtype, count):
    return count * dtype.sizeof()


@KERNELS.called_with(np.arange(N, dtype=np.int32) * 4, np.zeros(8 * N, np.int32))
def bits_and_gathers(x, out):
    pipe, buffer = asc.TPipe(), asc.TBuf()
    a = start(pipe, x, buffer)
    offsets, words = a.reinterpret_cast(asc.uint32), a[N:].reinterpret_cast(asc.uint16)
    asc.bitwise_not(words, a.reinterpret_cast(asc.uint16), N)
    asc.shift_left(words[N:], words, 3, N)
    asc.shift_right(words, words, 1, N)
    asc.bitwise_and(words, words, words[N:], 100)
    asc.bitwise_or(words, words, words[N:], 50)
    asc.transpose(a[2 * N :].reinterpret_cast(asc.uint16), words)
    asc.gather(a[3 * N :], a[N:], offsets, 0, 100)
    asc.gather(a[4 * N :], a[N:], offsets, 32, mask=10, repeat_times=2)
    kept = asc.gather_mask(a[5 * N :], a, 2, False, 0, asc.GatherMaskParams(1, 2, 8, 0))
    kept += asc.gather_mask(a[6 * N :], a, offsets[8:], True, 64, asc.GatherMaskParams())
    wide = asc.float32 if x.dtype.sizeof() == 4 else asc.half
    asc.cast(a[7 * N :].reinterpret_cast(wide), a, asc.RoundMode.CAST_RINT, kept)
    a.set_value(0, bytes_of(wide, kept) + a.get_length() + a[8:].get_phy_addr())
    a.set_value(2, a.get_value(9))
    a.set_value(1, a.get_position() == asc.TPosition.VECCALC)
    finish(out, a)


def release(queue, tensor):
    queue.free_tensor(tensor)


def round_trip(queue, dst, src, count):
    tile = queue.alloc_tensor(src.dtype)
    pad = asc.DataCopyPadExtParams(src.dtype, True, 1, 2, -1.5)
    asc.data_copy_pad(tile, src, asc.DataCopyExtParams(block_len=4 * count), pad)
    queue.enque(tile)
    tile = queue.deque(src.dtype)
    asc.data_copy_pad(dst, tile, asc.DataCopyParams(1, 4 * (count + 3), 0, 0))
    release(queue, tile)


@KERNELS.called_with(FLOATS, np.zeros(64, np.float32), 2)
def queues_and_events(x, out, depth: asc.ConstExpr[int]):
    x_gm, out_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + 1)
    out_gm.set_global_buffer(out)
    pipe = asc.TPipe()
    bound = asc.TQueBind(asc.TPosition.VECIN, asc.TPosition.VECOUT, depth)
    queue = asc.TQue(asc.TPosition.VECIN, 2 * depth - 1)
    pipe.init_buffer(bound, depth, 256)
    pipe.init_buffer(que=queue, num=1, len=256)
    round_trip(bound, out_gm, x_gm[2:], 5)
    queue.enque(queue.alloc_tensor(asc.half))
    state = queue.get_tensor_count_in_que() + 2 * queue.has_tensor_in_que()
    state += 4 * queue.vacant_in_que() + 8 * queue.has_idle_buffer()
    queue.free_tensor(queue.deque(asc.half))
    queue.free_all_event()
    event = pipe.alloc_event_id(asc.HardEvent.MTE3_S)
    asc.set_flag(asc.HardEvent.MTE3_S, event)
    asc.wait_flag(asc.HardEvent.MTE3_S, event)
    pipe.release_event_id(event, asc.HardEvent.MTE3_S)
    tail = asc.GlobalTensor()
    tail.set_global_buffer(out_gm.get_phy_addr(32))
    tail.set_value(asc.get_block_idx(), state + asc.get_block_num())
    asc.data_cache_clean_and_invalid(asc.CacheLine.SINGLE_CACHE_LINE, tail)
    asc.data_cache_clean_and_invalid(
        asc.CacheLine.ENTIRE_DATA_CACHE, asc.DcciDst.CACHELINE_OUT, tail
    )
    asc.sync_all()
    asc.printf('%d "is"\t100%% é??/\n', asc.get_tpipe_ptr().fetch_event_id(asc.HardEvent.V_S))
    asc.dump_tensor(x_gm, 7, 2)
    pipe.reset()
    pipe.destroy()
    pipe.init()


@KERNELS.called_with(np.zeros(64, np.float32), 5, soc="ascend950")
def library_calls(out, seed):
    out_gm = asc.GlobalTensor()
    out_gm.set_global_buffer(out)
    ping = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 64)
    pong = asc.LocalTensor(asc.float32, addr=256, tile_size=64)
    mask = asc.LocalTensor(asc.uint8, addr=512, tile_size=128)
    scratch = asc.LocalTensor(asc.uint8, addr=1024, tile_size=4096)
    mask.set_size(64)
    asc.duplicate(mask.reinterpret_cast(asc.uint16), 1, 32)
    asc.adv.philox_random(ping, [seed, 1], (0, seed + 1, 0, 0), 64)
    info = asc.adv.SelectWithBytesMaskShapeInfo(2, 32, 32)
    for i in range(3):
        asc.adv.select_with_bytes_mask(pong, i, ping, mask, scratch, info, is_reuse_mask=False)
        ping, pong = pong, ping
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(out_gm, ping, 64)


def tensor(pointer):
    gm = asc.GlobalTensor()
    gm.set_global_buffer(pointer)
    return gm


def settle():
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def padded(dst, src, padding):
    asc.data_copy_pad(dst, src, asc.DataCopyParams(1, 3 * src.dtype.sizeof(), 0, 0), padding)


@KERNELS.called_with(FLOATS.astype(np.float16), np.zeros(112, np.float16), -1.5)
@KERNELS.called_with(np.arange(1, 9, dtype=np.int16), np.zeros(112, np.int16), -2)
def every_pair_of_pad_records(x, out, value):
    ub, source = asc.LocalTensor(x.dtype, tile_size=112), tensor(x)
    plain, extended = asc.DataCopyParams(1, 6, 0, 0), asc.DataCopyExtParams(1, 6, 0, 0)
    stored = asc.DataCopyPadParams(True, 1, 12, value)
    asc.data_copy_pad(ub, source, plain, asc.DataCopyPadParams(True, 0, 13, 1))
    padded(ub[16:], source, stored)
    stored.padding_value *= 2
    asc.data_copy_pad(ub[32:], source, extended, stored)
    asc.data_copy_pad(ub[48:], source, plain, asc.DataCopyPadExtParams(x.dtype, True, 2, 11, 7))
    asc.data_copy_pad(ub[64:], source, plain)
    asc.data_copy_pad(ub[80:], source, extended)
    asc.set_pad_value(asc.number(value, x.dtype))
    asc.data_copy_pad(ub[96:], source, plain, asc.DataCopyPadParams(False, 0, 13))
    settle()
    asc.data_copy(tensor(out), ub, 112)


@KERNELS.called_with(FLOATS, np.zeros(256, np.uint8), np.ones(40, np.float32))
def atomics_and_waits(x, workspace, out):
    pipe, buffer = asc.TPipe(), asc.TBuf()
    a, target = start(pipe, x, buffer), tensor(out)
    asc.set_atomic_add(asc.half)
    asc.set_atomic_type(asc.float32)
    asc.data_copy(target, a, 8)
    asc.set_atomic_max(asc.float32)
    asc.data_copy(target[8:], a[8:], 8)
    asc.set_atomic_min(asc.float32)
    asc.data_copy(target[16:], a[8:], 8)
    asc.set_atomic_none()
    asc.set_store_atomic_config(asc.AtomicDtype.ATOMIC_F16, asc.AtomicOp.ATOMIC_SUM)
    dtype_number, operation = asc.get_store_atomic_config()
    asc.set_store_atomic_config(asc.AtomicDtype.ATOMIC_NONE, asc.AtomicOp.ATOMIC_SUM)
    asc.init_global_memory(target[24:], 8, 2.5 + dtype_number + operation)
    asc.init_output(target[32:], 8, 4.5)
    settle()
    flags, spare = tensor(workspace.reinterpret_cast(asc.int32)), a[N:].reinterpret_cast(asc.int32)
    asc.init_determine_compute_workspace(flags, spare)
    asc.wait_pre_block(flags, spare[64:])
    asc.notify_next_block(flags[0:], spare)
    asc.ib_set(flags[16:], spare, 0, 0)
    asc.ib_wait(flags[16:], spare, 0, 0)
    asc.sync_all(tensor(workspace)[128:], spare)
    asc.cross_core_set_flag(3, 0, asc.PipeID.PIPE_MTE3)
    asc.cross_core_wait_flag(3)
    asc.data_sync_barrier(asc.MemDsbT.DDR)
    word = workspace.reinterpret_cast(asc.int32) + 60
    asc.write_gm_by_pass_dcache(word, asc.get_sub_block_num() + asc.get_sub_block_idx())
    sizes = asc.get_task_ratio() + asc.get_data_block_size_in_bytes()
    asc.write_gm_by_pass_dcache(word + 1, asc.read_gm_by_pass_dcache(word) + sizes)
    asc.dump_acc_chk_point(a, 1, 8, 2)
    asc.init_soc_state()


def carve(pool, queue, size):
    pool.init_buffer(queue, 1, size)


@KERNELS.called_with(FLOATS, np.zeros(64, np.float32), 8)
def pools_and_tensors_in_place(x, out, rows):
    pipe, queue, buffer = asc.TPipe(), asc.TQue(asc.TPosition.VECIN, 0), asc.TBuf()
    pool, twin = asc.TBufPool(), asc.TBufPool(asc.TPosition.VECCALC, 2)
    pipe.init_buf_pool(pool, 1024)
    pipe.init_buf_pool(twin, 512, pool)
    carve(pool, queue, 256)
    source, tile = tensor(x), asc.LocalTensor(asc.float32)
    source.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)
    queue.alloc_tensor(tile)
    asc.data_copy(tile, source, 64)
    tile.set_user_tag(5)
    queue.enque(tile)
    queue.deque(tile)
    settle()
    tile.set_shape_info(asc.ShapeInfo([rows, 8], (7, 3)))
    info, view = tile.get_shape_info(), asc.LocalTensor(asc.float32)
    view.set_addr_with_offset(tile, 8)
    view.set_buffer_len(64)
    view.set_value(0, info.shape(0) * 100 + info.original_shape(-1) * 10 + tile.get_user_tag())
    view.set_value(1, view.get_size() + source.reinterpret_cast(asc.int32).get_value(0) % 7)
    settle()
    asc.data_copy(tensor(out), tile, 64)
    queue.free_tensor(tile)
    settle()
    pool.reset()
    twin.init_buffer(buffer, 64)
    stack = asc.pop_stack_buffer(asc.half)
    asc.duplicate(stack, 1, 16)
    pipe.destroy_without_pipe_all()


@KERNELS.called_with(FLOATS, np.zeros(64, np.float32))
def spilling(x, out):
    pipe = asc.TPipe()
    tile, target = asc.LocalTensor(asc.float32, tile_size=16), tensor(out)
    pipe.init_spm_buffer(target[32:], 128)
    asc.data_copy(tile, tensor(x), 16)
    pipe.write_spm_buffer(tile, 16, 8)
    asc.duplicate(tile, 0, 16)
    pipe.read_spm_buffer(tile, asc.DataCopyParams(1, 1, 0, 0), 16)
    settle()
    asc.data_copy(target, tile, 16)


@KERNELS.called_with(np.arange(512, dtype=np.float16), np.zeros(512, np.float16))
def copies_that_change_the_layout(x, out):
    allocator, source, target = asc.LocalMemAllocator(), tensor(x), tensor(out)
    allocator.alloc(asc.TPosition.VECCALC, asc.float32, 128)
    ub = allocator.alloc(asc.TPosition.VECIN, asc.half, allocator.get_cur_addr())
    asc.data_copy(ub, source, asc.Nd2NzParams(1, 4, 32, 0, 32, 4, 1, 0))
    asc.data_copy(
        ub[128:], source, [asc.SliceInfo(0, 31, 0, 1, 32)], [asc.SliceInfo(16, 63, 16, 1, 64)], 1
    )
    settle()
    asc.data_copy(target, ub, intri_params=asc.Nz2NdParamsFull(1, 4, 16, 1, 4, 16, 1))
    asc.data_copy(target[128:], ub[128:], 32)


@KERNELS.called_with(FLOATS, np.full(64, 6, np.uint32), soc="ascend950")
def only_on_a_950(x, out):
    ub, target = asc.LocalTensor(asc.float32, tile_size=32), tensor(out)
    lock = asc.alloc_mutex_id()
    asc.mutex_lock(asc.PipeID.PIPE_MTE2, lock)
    asc.set_loop_mode_para(asc.LoopModeParams(2, 1, 64, 32), asc.DataCopyMVType.OUT_TO_UB)
    asc.data_copy(ub, tensor(x), asc.DataCopyParams(1, 1, 0, 0))
    asc.reset_loop_mode_para(asc.DataCopyMVType.OUT_TO_UB)
    asc.mutex_unlock(asc.PipeID.PIPE_MTE2, lock)
    asc.release_mutex_id(lock)
    settle()
    asc.data_copy(target[32:].reinterpret_cast(asc.float32), ub, 16)
    old = asc.atomic_add(out, 2) + asc.atomic_max(out + 1, 9) + asc.atomic_min(out + 2, 1)
    asc.atomic_exch(out + 3, old + asc.atomic_cas(out + 4, 6, 77))


@KERNELS.called_with(np.zeros(16, np.float32), soc="ascend310p")
def a_flush_on_a_310p(out):
    target = tensor(out)
    target.set_value(0, 1)
    asc.data_cache_clean_and_invalid(asc.CacheLine.SINGLE_CACHE_LINE, target)
    asc.data_cache_clean_and_invalid(asc.CacheLine.ENTIRE_DATA_CACHE)


ROWS = [np.arange(6, dtype=np.int32).reshape(2, 3), np.full((5, 1), 7, np.int32)]


def last_axis(desc):
    return desc.get_shape(desc.get_dim() - 1)


def first_of(tensors, index):
    return tensor(tensors.get_data_ptr(index, asc.int32)).get_value(0)


@KERNELS.called_with(ROWS, np.zeros(16, np.int32))
def a_list_of_tensors(x, out):
    tensors, again, target = asc.ListTensorDesc(x), asc.ListTensorDesc(), tensor(out)
    again.init(x)
    desc = asc.TensorDesc(out.dtype)
    desc.set_shape_addr(0)
    for index in range(tensors.get_size()):
        tensors.get_desc(desc, index)
        target.set_value(5 * index, last_axis(desc))
        target.set_value(5 * index + 1, desc.get_index())
        target.set_value(5 * index + 2, desc.get_data_obj().get_size())
        target.set_value(5 * index + 3, tensor(desc.get_data_ptr()).get_value(4))
        target.set_value(5 * index + 4, first_of(again, index))
    target.set_value(10, out.dtype.is_signed() + 2 * out.dtype.is_float())
    asc.data_cache_clean_and_invalid(asc.CacheLine.ENTIRE_DATA_CACHE)


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return KERNELS.compile(tmp_path_factory.mktemp("api") / "api.cpp")


@pytest.mark.parametrize("number", range(len(KERNELS.calls)), ids=KERNELS.ids)
def test_both_ways_agree(kernels, number, capsys):
    assert kernels.run(number)[-1].any()
    printed = capsys.readouterr().out
    assert printed == 2 * printed[: len(printed) // 2]


def test_these_kernels_use_every_name(kernels):
    handwritten = [each for each in ENTRIES.values() if isinstance(each, Handwritten)]
    names = {*(each.c_name for each in handwritten), *METHODS.values()}
    assert [n for n in names if f"{n}(" not in kernels.text and f"{n}<" not in kernels.text] == []


def test_a_pad_value_is_a_number_in_python_and_bits_in_ascend_c(kernels):
    number = KERNELS.ids.index(next(i for i in KERNELS.ids if i.startswith("every_pair")))
    out = kernels.run(number)[-1].reshape(7, 16)
    assert out[:, -1].tolist() == [1, -2, -4, 7, 1, 1, -2]


@pytest.mark.parametrize("in_a_worker", [False, True])
def test_a_list_gives_its_shapes_and_its_tensors(kernels, in_a_worker, monkeypatch):
    monkeypatch.setattr(launching, "guards_arrays", in_a_worker)
    number = KERNELS.ids.index(next(i for i in KERNELS.ids if i.startswith("a_list")))
    assert kernels.run(number)[-1][:11].tolist() == [3, 0, 24, 4, 0, 1, 1, 20, 7, 7, 1]


def test_a_310p_gets_the_flush_that_it_has(kernels):
    flags = ["-E", "-P", "-std=c++17", f"-I{INCLUDE_DIR}", "-D__CCE_AICORE__=200", kernels.path]
    text = subprocess.run(["c++", *flags], capture_output=True, text=True, check=True).stdout
    assert set(re.findall("AscendC::DataCacheCleanAndInvalid<(.*?)>", text)) == {"T, lines"}


def test_clang_accepts_them(kernels):
    check_with_clang(kernels.path)


def test_scalars_have_the_tensors_type_as_cann_demands(kernels):
    assert "AscendC::Adds(b, b, static_cast<T>(0.1f), N);" in kernels.text
    assert "KERNEL_TYPE_MIX_AIV_1_0" in kernels.text
