"""A tenant's Kafka user: it may write its input topics, read its output topics, and nothing else."""

import secrets
from contextlib import suppress

from kafka import admin as kafka
from kafka.errors import IncompatibleBrokerVersion, NoError, SecurityDisabledError, UnsupportedVersionError
from kafka.protocol.admin import AlterClientQuotasRequest

from herdline.broker import topics
from herdline.broker.connection import administering
from herdline.domain.errors import UnavailableError
from herdline.runtime.settings import Settings

MECHANISM = "SCRAM-SHA-512"
_CLUSTER_RIGHTS = {"ALTER", "ALTER_CONFIGS", "DESCRIBE"}


def name_of(tenant: str) -> str:
    return f"herdline-tenant-{tenant}"


def group_prefix(tenant: str) -> str:
    return f"herdline.{tenant}."


def can_manage(settings: Settings) -> bool:
    """Whether Herdline's own user has the rights to make tenants' users. If not, they are the operator's."""
    if not settings.kafka_username:
        return False
    with administering(settings) as admin:
        return set(admin.describe_cluster().get("authorized_operations") or ()) >= _CLUSTER_RIGHTS


def create(settings: Settings, tenant: str) -> str:
    """Make the user or replace its password, and return the password."""
    password = secrets.token_urlsafe(32)
    credential = kafka.UserScramCredentialUpsertion(name_of(tenant), MECHANISM, password)
    with administering(settings) as admin:
        # These calls return their failures instead of raising them.
        _check([error.__name__ for error in admin.create_acls(_rights(tenant))["failed"]])
        _check([error for error in admin.alter_user_scram_credentials([credential]).values() if error])
    return password


def limit(settings: Settings, tenant: str, mb_per_s: int | None) -> None:
    """Have each broker slow the user's producers to this rate; None removes the quota."""
    change = ("producer_byte_rate", (mb_per_s or 0) * 1e6, mb_per_s is None)
    request = AlterClientQuotasRequest(entries=[([("user", name_of(tenant))], [change])], validate_only=False)
    with administering(settings) as admin:
        # The admin client has no method for this request.
        response = admin._manager.run(admin._manager.send, request)
    _check(
        [entry.error_message or f"error {entry.error_code}" for entry in response.entries if entry.error_code]
    )


def delete(settings: Settings, tenant: str) -> None:
    """Its rights go first, which also stops the connections that it has open."""
    user = name_of(tenant)
    with administering(settings) as admin:
        # A broker with no authorizer has no rights to delete, and a managed one may have no SCRAM users.
        results = admin.delete_acls(_rights(tenant))
        _check([error.__name__ for _, _, error in results if error not in (NoError, SecurityDisabledError)])
        with suppress(IncompatibleBrokerVersion, UnsupportedVersionError):
            if admin.describe_user_scram_credentials([user])[user]["credential_infos"]:
                deletion = kafka.UserScramCredentialDeletion(user, MECHANISM)
                _check([error for error in admin.alter_user_scram_credentials([deletion]).values() if error])
    limit(settings, tenant, None)


def _rights(tenant: str) -> list[kafka.ACL]:
    """Each prefix ends in a dot, or `acme` would match `acme2`. Reading or writing implies describing."""
    topic, group = kafka.ResourceType.TOPIC, kafka.ResourceType.GROUP
    return [
        kafka.ACL(
            f"User:{name_of(tenant)}",
            "*",
            operation,
            kafka.ACLPermissionType.ALLOW,
            kafka.ResourcePattern(resource, prefix, kafka.ACLResourcePatternType.PREFIXED),
        )
        for operation, resource, prefix in (
            (kafka.ACLOperation.WRITE, topic, topics.input_prefix(tenant)),
            (kafka.ACLOperation.READ, topic, topics.output_topic(tenant, "")),
            (kafka.ACLOperation.READ, group, group_prefix(tenant)),
        )
    ]


def _check(failures: list[str]) -> None:
    if failures:
        raise UnavailableError(f"Kafka refused to change its users: {failures[0]}")
