"""An op's `inspect.signature`, made when it is first asked for."""

from inspect import Parameter, Signature

from opwright._native import Schema


def signature_of(schema: Schema) -> Signature:
    defaults = {p.keyword: None if p.is_optional else Parameter.empty for p in schema.inputs}
    for attr in schema.attrs:
        defaults[attr.keyword] = attr.default if attr.has_default else Parameter.empty

    parameters = [Parameter(schema.out_keyword, Parameter.KEYWORD_ONLY, default=None)]
    # A signature cannot show a default that comes before a required parameter.
    required = False
    for keyword, default in reversed(defaults.items()):
        required = required or default is Parameter.empty
        shown = Parameter.empty if required else default
        parameters.append(Parameter(keyword, Parameter.POSITIONAL_OR_KEYWORD, default=shown))
    return Signature(parameters[::-1])
