"""Tensors as the arguments that CANN's declarations ask for."""

from dataclasses import replace

from ascot import asc
from ascot.ascendc.translate import values
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.values import Binding, Effect, Value, call

# CANN declares tensors or records of these calls as references that are not const.
TAKE_REFERENCES = (
    *("init_determine_compute_workspace", "wait_pre_block", "notify_next_block"),
    *("init_global_memory", "concat", "create_vec_index", "sort"),
    *("adv.sort", "adv.cum_sum", "adv.reduce_xor_sum", "adv.swiglu", "adv.welford_finalize"),
    *("adv.batch_norm", "adv.deep_norm", "adv.group_norm", "adv.layer_norm", "adv.layer_norm_grad"),
    *("adv.layer_norm_grad_beta", "adv.broadcast", "adv.digamma", "adv.transpose"),
    *("adv.pad", "adv.unpad"),
)


def view(frame: Frame, tensor: Value, element: str) -> Value:
    """Return a tensor's bytes as another dtype."""
    if tensor.type.element == element:
        return tensor
    if tensor.type.cls is asc.GlobalTensor:  # Only a 950's has ReinterpretCast.
        viewed = call(f"{frame.support('viewed_as')}<{element}>", tensor.type.of(element), tensor)
    else:
        text = f"{tensor.within(Binding.ATOM)}.template ReinterpretCast<{element}>()"
        viewed = values.derived(text, tensor.type.of(element), tensor)
    return replace(viewed, effect=max(viewed.effect, Effect.READS), constant=False)


def variable(frame: Frame, tensor: Value) -> Value:
    """Return a tensor as something that a reference can bind to, which is not const."""
    if not tensor.root:
        return frame.spill(tensor, "tensor")
    frame.facts.not_const |= {frame.owner(tensor.root)}
    return tensor


def unused_ub(frame: Frame, element: str, position: str = "AscendC::TPosition::VECCALC") -> Value:
    """Return the part of UB that no buffer uses."""
    kind, name = values.LOCAL_TENSOR.of(element), frame.new_name("stack")
    frame.lines += [f"{kind.c} {name};", f"AscendC::PopStackBuffer<{element}, {position}>({name});"]
    frame.effect = Effect.WRITES
    return Value(name, kind)
