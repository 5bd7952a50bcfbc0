"""The `herdline` command."""

import importlib
import logging
import os
import pkgutil
import sys

import typer

from herdline.cli import commands
from herdline.domain.errors import HerdlineError

_CLUSTER_MODULES = {"kafka", "kserve", "lz4", "psycopg", "ray", "redis", "zstandard"}


def create_app() -> typer.Typer:
    app = typer.Typer(
        help="Herdline: sensor readings in, and which animal needs you out. State lives in HERDLINE_DATA_DIR.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    # OpenMP's threads spin while they wait. Beside any other busy process, that makes training many times slower.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    try:
        create_app()()
    except (HerdlineError, OSError) as error:
        print(f"herdline: {error}", file=sys.stderr)
        sys.exit(1)
    except ModuleNotFoundError as error:
        if error.name not in _CLUSTER_MODULES:
            raise
        sys.exit(
            f"herdline: this needs {error.name}, which the plain install leaves out:"
            " in Herdline's source folder run `pip install '.[cluster]'`"
        )
