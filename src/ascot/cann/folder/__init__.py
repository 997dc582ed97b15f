"""CANN operator folders: their own definition, shape inference, tiling and kernel, unchanged."""

from ascot.ascendc.loader.compiler import HOST_INCLUDE_DIR
from ascot.ascendc.loader.toolchain import CompileError
from ascot.cann.folder.calls import Call, Plan, TensorSpec
from ascot.cann.folder.discover import find_folders, is_folder
from ascot.cann.folder.errors import HostFault, Refused, Unsupported
from ascot.cann.folder.folder import Folder
from ascot.cann.folder.prototype import Attribute, Prototype, Signature, Tensor

__all__ = [
    "HOST_INCLUDE_DIR",
    "Attribute",
    "Call",
    "CompileError",
    "Folder",
    "HostFault",
    "Plan",
    "Prototype",
    "Refused",
    "Signature",
    "Tensor",
    "TensorSpec",
    "Unsupported",
    "find_folders",
    "is_folder",
]
