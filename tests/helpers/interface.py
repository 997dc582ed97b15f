"""The public interface of the ascot that is installed, as plain data.

Run with a release's Python, this file prints what tests/released keeps for that release.
"""

import enum
import importlib
import inspect
import json

import typer.main

from ascot.cli.app import app

MODULES = ("", ".aclnn", ".aclrand", ".asc", ".asc.adv", ".ascendc", ".kit", ".sim", ".torch")
# These members have no underscore, but they are the simulator's own and no manual has them.
_INTERNAL = "address array assignable attach buffer convert detach journal layout limits over"
_PLAIN = bool | int | float | str | None


def signature_of(function):
    """Each parameter's name and kind, then its default if it has one: "..." unless it is plain."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None

    def default(value):
        plain = isinstance(value, _PLAIN) and not isinstance(value, enum.Enum)
        return [] if value is inspect.Parameter.empty else [value if plain else "..."]

    return [[each.name, each.kind.name, *default(each.default)] for each in parameters]


def _describe(value):
    if isinstance(value, enum.Enum):
        return {"value": value.value}
    if isinstance(value, _PLAIN):
        return {"value": value}
    return {"signature": signature_of(value)} if callable(value) else {}


def _members(kind):
    """What the class and its bases in ascot declare."""
    bases = [base for base in kind.__mro__ if base.__module__.startswith("ascot")]
    names = {name for b in bases for name in (*vars(b), *vars(b).get("__annotations__", ()))}
    names -= set(_INTERNAL.split())
    special = {"__call__", "__getitem__", "__enter__", "__add__", "__sub__", "__bytes__"}
    return sorted(name for name in names if not name.startswith("_") or name in special)


def public_names():
    found = {}
    for module in (importlib.import_module(f"ascot{each}") for each in MODULES):
        for name in module.__all__:
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            is_enum = isinstance(value, enum.EnumType)
            found[path] = {} if is_enum else _describe(value)
            if isinstance(value, type):
                for member in value.__members__ if is_enum else _members(value):
                    declared = getattr(value, member, ...)
                    is_fixed = is_enum or callable(declared)
                    found[f"{path}.{member}"] = _describe(declared) if is_fixed else {}
    return found


def command_line():
    """Each flag, and each argument by its position."""
    found, main = {}, typer.main.get_command(app)
    for name, command in {"": main, **main.commands}.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            described = {"required": each.required, "takes_value": not getattr(each, "is_flag", 0)}
            keys = [f"#{arguments.index(each)}"] if each in arguments else each.opts
            for key in (*keys, *each.secondary_opts):
                found[" ".join(["ascot", *name.split(), key])] = described
    return found


if __name__ == "__main__":
    entries = (public_names() | command_line()).items()
    print("{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in entries) + "\n}")
