"""The `bbnet` command. Each command imports its heavy libraries only when it runs."""

from importlib import import_module
from typing import Any

import click

from .. import __version__
from ..errors import BBNetError, suggestion

# Each is a module of this package, with a command of the same name.
COMMANDS = (
    *("predict", "models", "schramm", "export"),
    *("example", "fit", "add", "montepython", "plot", "report"),
    *("generate", "train", "build", "validate", "compare"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.lower()
        if name not in COMMANDS:
            ctx.fail(f"No such command {cmd_name!r}.{suggestion(name, COMMANDS)}")
        return getattr(import_module(f".{name}", __name__), name)  # type: ignore[no-any-return]

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except (BBNetError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except click.UsageError as error:
            error.ctx = None  # leaves the cause as the only line
            raise


@click.group(
    cls=_Commands,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "token_normalize_func": lambda token: token.lower().replace("_", "-"),
    },
)
@click.version_option(__version__)
def main() -> None:
    """Neural emulators of Big Bang nucleosynthesis.

    \b
    Example:
      bbnet predict --ombh2 0.02237
    """
