"""The templates of an export, and what they all may use."""

from typing import Any

import jinja2

from ascot.ascendc.translate.spelling import string_literal
from ascot.tools.export.literals import c_values, host_type
from ascot.tools.export.prototype import Tensor, ge_dtype, kernel_dtype
from ascot.tools.markdown import as_text

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {
    each.__name__: each
    for each in (as_text, c_values, ge_dtype, host_type, kernel_dtype, string_literal)
}
_TEMPLATES.tests["tensor"] = lambda argument: isinstance(argument, Tensor)


def render(template: str, **context: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.jinja").render(context)
