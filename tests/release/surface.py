"""Every name that a program can lean on, as lines of text that can be stored and compared."""

import inspect
from typing import get_args

import click

import groundwire
from groundwire import Result, graph, validator
from groundwire.cli import main
from groundwire.schemas.settings import Settings
from groundwire.server.app import create_app
from groundwire.server.service import Service


def surface():
    return sorted({*_python(), *_settings(), *_result(), *_commands(main, "groundwire"), *_http()})


def _python():
    for module in (groundwire, graph, validator):
        for name in module.__all__:
            thing, whole = getattr(module, name), f"{module.__name__}.{name}"
            yield whole
            if inspect.isclass(thing) and issubclass(thing, groundwire.GroundwireError):
                yield from (f"{whole} is {base.__name__}" for base in thing.__mro__[1:-3])
            elif inspect.isfunction(thing):
                for place, each in enumerate(inspect.signature(thing).parameters.values()):
                    if each.kind is each.POSITIONAL_OR_KEYWORD:
                        yield f"{whole}({place}: {each.name})"
                    if each.default is not each.empty:
                        yield f"{whole}({each.name}={each.default!r})"
    yield from (f"node {name}" for name in graph.graph.nodes)


def _settings():
    for name, field in Settings.model_fields.items():
        yield f"setting {name}={field.default!r}"
        yield from (f"setting {name}: {v}" for v in get_args(field.annotation) if type(v) is str)


def _result():
    schema = Result.model_json_schema()
    return _fields("result", {"Result": schema} | schema["$defs"])


def _commands(command, name):
    yield name
    for parameter in command.params:
        flags = (*parameter.opts, *parameter.secondary_opts)
        yield from (f"{name} {flag}" for flag in flags if flag.startswith("-"))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from _commands(command.get_command(context, inner), f"{name} {inner}")


def _http():
    described = create_app(Service({"model": "any", "base_url": "http://127.0.0.1:9"})).openapi()
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            yield f"{method.upper()} {path}"
            for body in route.get("requestBody", {}).get("content", {}).values():
                name = body["schema"].get("$ref", "").rpartition("/")[2]
                schema = described["components"]["schemas"].get(name, body["schema"])
                yield from _fields(method.upper(), {path: schema})


def _fields(kind, schemas):
    for owner, schema in schemas.items():
        for name, field in schema.get("properties", {}).items():
            yield f"{kind} {owner}.{name}"
            for form in (field, *field.get("anyOf", ())):
                yield from (f"{kind} {owner}.{name}: {each}" for each in form.get("enum", ()))
