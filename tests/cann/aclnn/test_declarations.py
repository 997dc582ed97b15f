import itertools

import numpy as np
import pytest

from ascot.base.dtypes import parse_dtype
from ascot.cann.aclnn.declarations import forms_of, header, header_name
from ascot.cann.aclnn.opdev import promoted
from ascot.cann.folder import Attribute, Prototype, Signature, Tensor


@pytest.mark.parametrize(
    ("function", "name"),
    [
        ("aclnnAddV2", "aclnn_add_v2.h"),
        ("aclnnApplyRMSProp", "aclnn_apply_rms_prop.h"),
        ("aclnnMaxPool3D", "aclnn_max_pool3_d.h"),
        ("aclnnSlice_V3", "aclnn_slice_v3.h"),
    ],
)
def test_header_names(function, name):
    assert header_name(function) == name


def test_parameters_follow_the_definition():
    inputs = (
        Tensor("var"),
        Tensor("parts", "dynamic"),
        Tensor("rate", scalar="scalar"),
        Tensor("axes", value_dependent=True, passed_by_value=True),
    )
    outputs = (Tensor("var", in_place=True), Tensor("norm", "optional"))
    attributes = (Attribute("class", "float", True), Attribute("pads", "list[int]", False))
    column = Signature(tuple(map(np.dtype, "fffqff")), ("ND",) * 6)
    prototype = Prototype("Step", inputs, outputs, attributes, {"ascend910b": (column,)}, {})
    text = header("aclnnStep", "Step", forms_of(prototype, "ascend910b"))
    for suffix, axes in (("", "aclIntArray"), ("Tensor", "aclTensor")):
        assert (
            f"aclnnStep{suffix}GetWorkspaceSize(\n    const aclTensor* input0, "
            f"const aclTensorList* input1, const aclScalar* input2, const {axes}* input3, "
            "double attribute0, "
            "const aclIntArray* attribute1, const aclTensor* output1, uint64_t* workspaceSize"
        ) in text
    assert "{input0, output1}" in text


def test_types_promote_as_in_pytorch():
    torch = pytest.importorskip("torch")
    names = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16"]
    for a, b in itertools.product([*names, "float32", "float64", "complex64"], repeat=2):
        wanted = torch.promote_types(getattr(torch, a), getattr(torch, b))
        assert f"torch.{promoted(parse_dtype(a), parse_dtype(b))}" == str(wanted)
    assert promoted(np.dtype("u4"), np.dtype("i4")) is None
