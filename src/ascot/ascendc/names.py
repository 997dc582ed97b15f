"""What Ascend C calls each name of the Python kernel API."""

from ascot import asc


def _camel_case(names: str) -> dict[str, str]:
    return {name: name.rpartition(".")[2].title().replace("_", "") for name in names.split()}


# Keys are attribute paths under `asc`.
FUNCTIONS = _camel_case(
    """
    add sub mul div max min adds muls maxs mins axpy leaky_relu shift_left shift_right
    abs exp ln sqrt rsqrt reciprocal relu cast compare compare_scalar select duplicate
    create_vec_index brcb transpose gather gather_mask copy data_copy data_copy_pad
    whole_reduce_sum whole_reduce_max whole_reduce_min reduce_sum reduce_max reduce_min
    block_reduce_sum set_flag wait_flag pipe_barrier sync_all data_cache_clean_and_invalid
    get_block_idx get_block_num dump_tensor adv.sign adv.philox_random adv.select_with_bytes_mask
    """
) | {
    "bitwise_and": "And",
    "bitwise_or": "Or",
    "bitwise_not": "Not",
    "get_tpipe_ptr": "GetTPipePtr",
    "printf": "printf",
}

# Of tensors, queues, TBuf and TPipe.
METHODS = _camel_case(
    """
    set_global_buffer get_value set_value get_size set_size get_length get_position get_phy_addr
    reinterpret_cast alloc_tensor free_tensor free_all_event get_tensor_count_in_que
    has_tensor_in_que vacant_in_que has_idle_buffer get get_with_offset init_buffer init reset
    destroy
    """
) | {
    "enque": "EnQue",
    "deque": "DeQue",
    "fetch_event_id": "FetchEventID",
    "alloc_event_id": "AllocEventID",
    "release_event_id": "ReleaseEventID",
}

# Other classes and enumerations, and all their members, have the same name in both languages.
RENAMED_TYPES = {"SelMode": "SELMODE", "PipeID": "pipe_t"}

C_TYPES = {
    asc.float16: "half",
    asc.bfloat16: "bfloat16_t",
    asc.float32: "float",
    asc.float64: "double",
} | {
    asc.DataType(f"{sign}int{bits}"): f"{sign}int{bits}_t"
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
}
