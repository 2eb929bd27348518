"""The argument and the options of every command that takes users' documents."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Annotated, Any

import typer

from ..data.inputs.options import INPUT_FORMATS, InputOptions

InputFormat = StrEnum("InputFormat", INPUT_FORMATS)  # type: ignore[misc]
InputsArgument = Annotated[list[str], typer.Argument(help="Files or folders, or - for standard input.")]


def _options(
    *,
    input_format: Annotated[InputFormat | None, typer.Option(help="Overrules the files' suffixes.")] = None,
    text_column: Annotated[str, typer.Option(help="The column or field of texts, if not `text`.")] = "",
    id_column: Annotated[str, typer.Option(help="The column or field of ids, if not `id`.")] = "",
    transcript: Annotated[
        bool, typer.Option("--transcript", help="Read NAME: at the start of a line as the speaker.")
    ] = False,
) -> InputOptions:
    return InputOptions(input_format.value if input_format else None, text_column, id_column, transcript)


def reads_documents(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading, which it gets as one parameter, `reading: InputOptions`."""
    options, signature = inspect.signature(_options).parameters, inspect.signature(command)
    parameters = [*(one for one in signature.parameters.values() if one.name != "reading"), *options.values()]

    @wraps(command)
    def with_options(**given: Any) -> None:
        command(reading=_options(**{name: given.pop(name) for name in options}), **given)

    with_options.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options
