"""How Ascend C spells the Python kernel API's names and values."""

import operator
from enum import IntEnum
from typing import Any

from ascot import asc
from ascot.asc import registry
from ascot.asc.registry import DECLARED_TYPES, ENTRIES, METHODS, camel_case, handwritten

# These are not declared beside their meanings yet.
_UNDECLARED = """
    data_copy data_copy_pad set_flag wait_flag pipe_barrier sync_all data_cache_clean_and_invalid
    get_block_idx get_block_num
"""
_UNDECLARED_METHODS = """
    set_global_buffer get_value set_value get_size set_size get_length get_position get_phy_addr
    reinterpret_cast alloc_tensor free_tensor free_all_event get_tensor_count_in_que
    has_tensor_in_que vacant_in_que has_idle_buffer get get_with_offset init_buffer init reset
    destroy
"""
for _name in [*_UNDECLARED.split(), "get_tpipe_ptr"]:
    if _name not in ENTRIES:
        _c_name = camel_case("_" + _name.rpartition(".")[2]).replace("Tpipe", "TPipe")
        handwritten(_c_name)(operator.attrgetter(_name)(asc))
METHODS.update(
    {name: camel_case(f"_{name}") for name in _UNDECLARED_METHODS.split()},
    enque="EnQue",
    deque="DeQue",
    fetch_event_id="FetchEventID",
    alloc_event_id="AllocEventID",
    release_event_id="ReleaseEventID",
)

__all__ = ["C_TYPES", "ENTRIES", "METHODS", "cpp_literal"]

C_TYPES = {asc.DataType(name): c_type for name, c_type in registry.C_TYPES.items()}


def cpp_literal(value: Any) -> str:
    """Spell a default value for code inside the namespace AscendC."""
    if isinstance(value, IntEnum):
        declared = DECLARED_TYPES[type(value)]
        return f"{declared.c_name}::{value.name}" if declared.scoped else value.name
    if type(value) in DECLARED_TYPES:
        return f"{DECLARED_TYPES[type(value)].c_name}()"
    if value is None:
        return "nullptr"
    return str(value).lower() if isinstance(value, bool) else repr(value)
