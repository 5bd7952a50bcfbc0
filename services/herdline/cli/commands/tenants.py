"""`herdline tenant` and `herdline key`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from herdline.cli.terminal import local_time, show_table
from herdline.domain.access import Scope

if TYPE_CHECKING:
    from herdline.service.core import Call

app = typer.Typer()
tenant_app = typer.Typer(
    no_args_is_help=True, help="Make, limit and delete tenants. HERDLINE_TENANT picks one."
)
key_app = typer.Typer(no_args_is_help=True, help="Make, list and revoke the tenant's credentials.")
app.add_typer(tenant_app, name="tenant")
app.add_typer(key_app, name="key")

Limit = Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="0 restores the default.")]


@tenant_app.command("create")
def create_tenant(name: str) -> None:
    """Make a tenant and print its first key, which cannot be shown again."""
    typer.echo(_operator().ask("Tenants.CreateTenant", name=name).key.secret)


@tenant_app.command("list")
def list_tenants() -> None:
    """Every tenant, with its limits."""
    from herdline.v1.tenants_pb2 import Limits

    found, names = _operator().ask_all("Tenants.ListTenants"), list(Limits.DESCRIPTOR.fields_by_name)
    show_table(
        "", ["tenant", *names], ((t.name, *(getattr(t.limits, name) for name in names)) for t in found)
    )


@tenant_app.command("set")
def set_tenant(
    context: typer.Context,
    name: str,
    calls_per_s: Limit = None,
    ingest_mb_per_s: Limit = None,
    open_calls_max: Limit = None,
    open_streams_max: Limit = None,
    farms_max: Limit = None,
    keys_max: Limit = None,
) -> None:
    """Change some of a tenant's limits."""
    limits = {option: value for option, value in context.params.items() if option != "name"}
    _operator().ask("Tenants.UpdateTenant", tenant=name, limits=limits)


@tenant_app.command("delete")
def delete_tenant(name: str) -> None:
    """Delete a tenant that has no farms, with its keys, output topics and Kafka user."""
    _operator().ask("Tenants.DeleteTenant", tenant=name)
    typer.echo(f"Deleted tenant {name}.")


@key_app.command("create")
def create_key(
    name: Annotated[str, typer.Option(help="What it is for.")] = "",
    scope: Annotated[list[Scope] | None, typer.Option(help="Left out: ingest, read and manage.")] = None,
    farm: Annotated[list[str] | None, typer.Option(help="Left out: all of the tenant's.")] = None,
) -> None:
    """Make a key and print it. It cannot be shown again."""
    typer.echo(_operator().ask("Keys.CreateKey", name=name, scopes=scope, farms=farm).secret)


@key_app.command("list")
def list_keys() -> None:
    """The tenant's keys, without their secrets."""
    rows = (
        (
            key.id,
            key.name,
            ", ".join(key.scopes),
            ", ".join(key.farms) or "all",
            key.maker,
            local_time(key.created.ToMicroseconds(), "UTC"),
            local_time(key.revoked.ToMicroseconds(), "UTC") if key.HasField("revoked") else "",
        )
        for key in _operator().ask_all("Keys.ListKeys")
    )
    show_table("", ["id", "name", "scopes", "farms", "made by", "made (UTC)", "revoked (UTC)"], rows)


@key_app.command("revoke")
def revoke_key(key_id: Annotated[str, typer.Argument(help="As `herdline key list` shows it.")]) -> None:
    """Refuse a key from now on."""
    typer.echo(f"Revoked key {_operator().ask('Keys.RevokeKey', id=key_id).id}.")


@key_app.command("kafka")
def create_kafka_user() -> None:
    """Make the tenant's Kafka user, or give it a new password, and print it as JSON."""
    from herdline.wire.json_form import to_json

    typer.echo(to_json(_operator().ask("Keys.CreateKafkaUser")))


def _operator() -> "Call":
    from herdline.cli.compose import operator

    call = operator()
    return replace(call, caller=replace(call.caller, scopes=frozenset(Scope)))
