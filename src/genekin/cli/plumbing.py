"""Click options from their declarations, and exit statuses from errors."""

from collections.abc import Callable
from typing import Any

import click

from genekin.core.errors import InputError
from genekin.core.option_fields import Options, flag_of

Decorator = Callable[[Any], Any]
_TYPES: dict[str, Any] = {"integer": int, "number": float}


def options_of(options_type: type[Options]) -> Decorator:
    def decorate(command: Any) -> Any:
        for name, (spec, default) in reversed(options_type.specs().items()):
            shown = f" [default: {default}]" * (default not in (None, ()) and spec.kind != "flag")
            choices = f" One of {', '.join(spec.choices)}." * bool(spec.choices and spec.metavar)
            command = click.option(
                flag_of(name),
                type=None if spec.kind == "flag" else _TYPES.get(spec.kind, str),
                is_flag=spec.kind == "flag" or None,
                multiple=spec.kind in ("repeated", "sources"),
                metavar=spec.metavar or "|".join(spec.choices) or ("N" if spec.kind == "integer" else None),
                help=spec.help + choices + shown,
            )(command)
        return command

    return decorate


def output(help: str, metavar: str = "DIR", **details: Any) -> Decorator:
    place = click.option("-o", "--output", required="default" not in details, metavar=metavar, help=help, **details)
    overwrite = click.option("--overwrite", is_flag=True, help="Replace an earlier result in that place.")
    return lambda command: place(overwrite(command))


class Commands(click.Group):
    """Exit status 2 is a fault in the input or the options, and 1 anything else."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            failure = click.ClickException(str(error))
            failure.exit_code = 2  # type: ignore[misc]
            raise failure from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(f"{error}." + " Nothing was saved or replaced." * bool(error.errno)) from error
        except MemoryError as error:
            raise click.ClickException("Out of memory. Lower --max-genes, or use a larger machine.") from error
