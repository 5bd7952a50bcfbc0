"""`herdline person` and `herdline changes`."""

from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from herdline.cli.terminal import local_time, show_table
from herdline.domain.access import Role

if TYPE_CHECKING:
    from herdline.v1.people_pb2 import Person

app = typer.Typer()
person_app = typer.Typer(no_args_is_help=True, help="Invite, change and remove the people who use the pages.")
app.add_typer(person_app, name="person")

Email = Annotated[str, typer.Argument(help="Her email, or her id.")]


@person_app.command()
def invite(
    email: str,
    name: Annotated[str, typer.Option(help="As others will see it.")],
    role: Annotated[Role, typer.Option()],
    farm: Annotated[list[str] | None, typer.Option(help="Left out: all of the tenant's.")] = None,
) -> None:
    """Make an account, and print the link with which she chooses a password."""
    _print_link(_ask("InvitePerson", email=email, name=name, role=role, farms=farm))


@person_app.command("list")
def list_people() -> None:
    """The tenant's people."""
    from herdline.cli.compose import operator

    rows = (
        (p.id, p.name, p.email, p.role, ", ".join(p.farms) or "all", "joined" if p.joined else "invited")
        for p in operator().ask_all("People.ListPeople")
    )
    show_table("", ["id", "name", "email", "role", "farms", "state"], rows)


@person_app.command("set")
def set_person(
    person: Email,
    name: str = "",
    email: Annotated[str, typer.Option(help="A new one.")] = "",
    role: Role | None = None,
    farm: Annotated[list[str] | None, typer.Option(help="These farms, and no others.")] = None,
    all_farms: Annotated[bool, typer.Option("--all-farms", help="Future ones too.")] = False,
) -> None:
    """Change someone's name, email, role or farms."""
    now = _ask("UpdatePerson", id=person, name=name, email=email, role=role, farms=farm, all_farms=all_farms)
    typer.echo(f"{now.name} ({now.email}) is {now.role} on {', '.join(now.farms) or 'all farms'}.")


@person_app.command()
def link(person: Email) -> None:
    """Print a new link, for a forgotten password or a lost invitation."""
    _print_link(_ask("CreateLoginLink", id=person))


@person_app.command()
def remove(
    person: Email,
    keep_key: Annotated[
        list[str] | None, typer.Option(help="The id of a key of hers that shall keep working.")
    ] = None,
) -> None:
    """End an account and its logins, and revoke the keys that she made, unless they only send readings."""
    from herdline.cli.compose import operator

    call = operator()
    removed = call.ask("People.RemovePerson", id=person, keep_keys=keep_key)
    typer.echo(f"Removed {removed.name}.")
    for key in call.ask_all("Keys.ListKeys"):
        if key.maker_id == removed.id:
            typer.echo(
                f"Her key {key.id} ({key.name}) {'is revoked' if key.HasField('revoked') else 'keeps working'}."
            )


@app.command()
def changes(
    farm: Annotated[str, typer.Option(help="Only this farm's.")] = "",
    topic: Annotated[str, typer.Option(help="records, rules, models, alerts, farms or access.")] = "",
    last: Annotated[int, typer.Option(min=1, help="How many to show.")] = 100,
) -> None:
    """Who changed what, the newest first."""
    from herdline.cli.compose import operator

    pages = operator().ask_pages("Changes.ListChanges", farm=farm, topic=topic, page_size=min(last, 1000))
    rows = (
        (
            local_time(c.time.ToMicroseconds(), "UTC"),
            c.author,
            c.farm,
            c.what + " (unfinished)" * (not c.finished),
        )
        for c in islice(chain.from_iterable(pages), last)
    )
    show_table("", ["when (UTC)", "who", "farm", "what"], rows)


def _ask(method: str, **fields: Any) -> "Person":
    from herdline.cli.compose import operator

    return operator().ask(f"People.{method}", **fields)


def _print_link(person: "Person") -> None:
    link = person.link
    typer.echo(link.url)
    sent = f"It was mailed to {person.email}." if link.mailed else f"Pass it on to {person.name}."
    problem = f" It was not mailed: {link.mail_problem}." if link.mail_problem else ""
    until = local_time(link.expires.ToMicroseconds(), "UTC")
    typer.echo(f"The link works once, until {until} UTC. {sent}{problem}", err=True)
