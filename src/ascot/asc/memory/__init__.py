"""Tensors, queues, copies and synchronisation."""

from ascot.asc.memory.copies import data_copy, data_copy_pad
from ascot.asc.memory.queues import TQue, TQueBind
from ascot.asc.memory.sync import (
    data_cache_clean_and_invalid,
    pipe_barrier,
    set_flag,
    sync_all,
    wait_flag,
)
from ascot.asc.memory.tensors import GlobalAddress, GlobalTensor, LocalTensor
from ascot.asc.memory.tpipe import TBuf, TPipe, get_tpipe_ptr

__all__ = [
    "GlobalAddress",
    "GlobalTensor",
    "LocalTensor",
    "TBuf",
    "TPipe",
    "TQue",
    "TQueBind",
    "data_cache_clean_and_invalid",
    "data_copy",
    "data_copy_pad",
    "get_tpipe_ptr",
    "pipe_barrier",
    "set_flag",
    "sync_all",
    "wait_flag",
]
