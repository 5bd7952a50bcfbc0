"""Time every feature through each interface, on a simulated farm and on one ten times its size.

python -m infra.local python -m load_tests.interfaces [NAME...]
"""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from load_tests.interfaces import cases, kafka
from load_tests.interfaces.cases import Case
from load_tests.interfaces.meter import Cost, measure, wait_until_idle
from load_tests.interfaces.site import Server, Site, Size

_TIMES = 10
_SERVE, _KAFKA = ("start-up, serve", "CLI"), ("send readings", "Kafka")
_INTERFACES = ("CLI", "REST", "gRPC", "Kafka", "page")

Row = tuple[str, str]


def main(
    names: Annotated[
        list[str] | None, typer.Argument(help='Patterns to find in "FEATURE INTERFACE". Left out: all.')
    ] = None,
    skip: Annotated[str, typer.Option(help="A pattern for rows to leave out.")] = "",
    animals: Annotated[int, typer.Option(min=10, help="On the small farm.")] = 50,
    days: Annotated[int, typer.Option(min=4, help="Of history on the small farm.")] = 28,
    longer: Annotated[bool, typer.Option("--longer", help="Ten times the days, not the animals.")] = False,
    data_dir: Annotated[Path | None, typer.Option(help="Keeps the farms, which a later run reuses.")] = None,
) -> None:
    """Print a Markdown table. Kafka's row needs `python -m infra.local`; `--skip Kafka` does without."""

    def wanted(row: Row, only_if_named: bool = False) -> bool:
        text = " ".join(row)
        chosen = any(re.search(name, text) for name in names) if names else not only_if_named
        return chosen and not (skip and re.search(skip, text))

    sizes = Size(animals, days), Size(animals, days * _TIMES) if longer else Size(animals * _TIMES, days)
    costs: dict[Row, list[Cost]] = defaultdict(list)
    with ExitStack() as stack:
        folder = data_dir or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sites = [Site(folder.resolve() / f"{size.animals}-{size.days}", size) for size in sizes]
        if wanted(_KAFKA):
            with kafka.cluster() as cluster:
                costs[_KAFKA] = [cluster.send(site) for site in sites]
        for site in sites:
            for row, cost in _embedded(site, wanted):
                typer.echo(
                    f"{site.folder.name} {' '.join(row)}: {cost.seconds:.3f} s, {cost.cpu_s:.3f} of CPU",
                    err=True,
                )
                costs[row].append(cost)
    typer.echo("\n".join(_table(sizes, costs)))


def _embedded(site: Site, wanted: Callable[..., bool]) -> Iterator[tuple[Row, Cost]]:
    def chosen(group: list[Case]) -> list[Case]:
        return [case for case in group if wanted(case.row, case.only_if_named)]

    def timed(case: Case, *server: Server) -> tuple[Row, Cost]:
        work = case.ready(site, *server)
        wait_until_idle()
        return case.row, measure(work, repeat=case.repeat)

    site.compile_libraries()
    if wanted(_SERVE) or chosen([*cases.READING_COMMANDS, *cases.SERVED, *cases.TRAINING_COMMANDS]):
        site.fill()
    yield from map(timed, chosen(cases.READING_COMMANDS))
    if wanted(_SERVE) or chosen(cases.SERVED):
        with ExitStack() as stack:
            started: list[Server] = []
            cost = measure(lambda: started.append(stack.enter_context(site.serving())))
            if wanted(_SERVE):
                yield _SERVE, cost
            yield from (timed(case, *started) for case in chosen(cases.SERVED))
    yield from map(timed, chosen(cases.TRAINING_COMMANDS))
    for case in chosen(cases.COMMANDS_ON_AN_EMPTY_FARM):
        with site.emptied():
            yield timed(case)
    for case in chosen(cases.SERVED_ON_AN_EMPTY_FARM):
        with site.emptied(), site.serving() as server:
            yield timed(case, server)


def _table(sizes: tuple[Size, Size], costs: dict[Row, list[Cost]]) -> Iterator[str]:
    small, large = (f"{size.animals:,} animals and {size.days} days" for size in sizes)
    yield f"Simulated farms. Small: {small}. Large: {large}.\n"
    yield "| feature | interface | small: s | CPU s | MB | large: s | CPU s | MB | times the s | the CPU | the MB |"
    yield "|---|---|" + "--:|" * 9
    for row in sorted(costs, key=lambda row: (row[0], _INTERFACES.index(row[1]))):
        figures = [list(vars(cost).values()) for cost in costs[row]]
        cells = [_short(figure) for cost in figures for figure in cost]
        ratios = [f"{after / before:.1f}" if before else "" for before, after in zip(*figures, strict=True)]
        yield f"| {' | '.join((*row, *cells, *ratios))} |"


def _short(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 10 else f"{figure:.2g}"


typer.run(main)
