"""A kernel that is declared to need the cube is refused, where its cube part would be skipped."""

import numpy as np
import pytest

from ascot import ascendc, sim

BODY = "if ASCEND_IS_AIV { *(__gm__ int*)y = 1; }"
# Each kernel's attribute, its first statement, and the words of its refusal.
KERNELS = {
    "cube": ("__cube__", "", "__cube__"),
    "mixed": ("__mix__(1, 2)", "", "__mix__(1, 2)"),
    "typed": ("__aicore__", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);", "MIX_AIC_1_2"),
    "cube_only": ("__aicore__", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);", "AIC_ONLY"),
    "no_cubes": ("__mix__(0, 1)", "", None),
    "vectors": ("__aicore__", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);", None),
}
TEXT = "".join(
    f"__global__ {attribute} void {name}(GM_ADDR y) {{ {first} {BODY} }}\n"
    for name, (attribute, first, _) in KERNELS.items()
)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    launches = "".join(f'if (!strcmp(words[1], "{n}")) {n}<<<1, nullptr>>>(y);' for n in KERNELS)
    path = tmp_path_factory.mktemp("types") / "types.asc"
    path.write_text(
        f'{TEXT}#include <cstring>\n#include "acl/acl.h"\n'
        "int main(int, char** words) { uint8_t* y; aclrtSetDevice(0);\n"
        f"aclrtMalloc((void**)&y, 4, ACL_MEM_MALLOC_HUGE_FIRST); {launches} }}\n"
    )
    return path


@pytest.mark.parametrize("name", KERNELS)
def test_a_loaded_kernel(source, name):
    kernel, y, words = getattr(ascendc.load(source), name), np.zeros(1, np.int32), KERNELS[name][2]
    if words:
        with pytest.raises(sim.KernelError, match="the cube unit") as raised:
            kernel[1](y)
        assert (raised.value.kind, raised.value.line) == ("unsupported", [*KERNELS].index(name) + 1)
        assert words in str(raised.value.finding.message)
    else:
        kernel[1](y)
    assert y[0] == (words is None)


@pytest.mark.parametrize(("name", "status"), [("mixed", 1), ("typed", 1), ("no_cubes", 0)])
def test_a_programs_kernel(source, cli_fd, name, status):
    assert ("the cube unit" in cli_fd("run", source, "--", name, status=status).err) == status


def test_a_type_for_one_tiling_key_holds_for_that_key_only(load_text):
    module = load_text(
        "__global__ __aicore__ void keyed(GM_ADDR y) {\n"
        "  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);\n"
        f"  KERNEL_TASK_TYPE(2, KERNEL_TYPE_MIX_AIC_1_1); {BODY} }}"
    )
    y = np.zeros(1, np.int32)
    module.keyed[1](y, tiling_key=1)
    assert y[0] == 1
    with pytest.raises(sim.KernelError, match="the cube unit"):
        module.keyed[1](y, tiling_key=2)
