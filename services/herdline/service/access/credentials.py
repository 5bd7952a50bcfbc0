"""A tenant's API keys and its Kafka user."""

from dataclasses import replace

from herdline.domain.access import TENANT_SCOPES, Caller, Scope
from herdline.domain.errors import ForbiddenError, InvalidError, LimitError, NotFoundError
from herdline.domain.ids import clean_id
from herdline.history.access import keys, people, tenants
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import tenants_pb2 as pb
from herdline.wire.times import stamp


@handles("Keys.CreateKey")
def create_key(call: Call, request: pb.CreateKeyRequest) -> pb.Key:
    caller, history = call.caller, call.service.pipeline.history
    if unknown := set(request.scopes) - set(Scope):
        raise InvalidError(f"{min(unknown)!r} is not a scope: choose from {', '.join(sorted(TENANT_SCOPES))}")
    scopes = frozenset(map(Scope, request.scopes)) or caller.scopes & TENANT_SCOPES
    farms = frozenset(call.farm(name).farm.name for name in set(request.farms)) or caller.farms
    rights = Caller(caller.tenant, scopes, farms)
    if not caller.covers(rights):
        raise ForbiddenError("a key cannot make a key with a scope that it lacks itself")
    if sum(not key.revoked_us for key in keys.of_tenant(history, caller.tenant)) >= call.limits.keys_max:
        raise LimitError(f"a tenant may have {call.limits.keys_max:,} keys; revoke those no longer used")
    maker_id = _find(call, caller.key_id).maker_id if caller.key_id else caller.person_id
    secret = keys.create(history, rights, clean_id("name", request.name), maker_id)
    (made,) = _describe(call, _find(call, call.service.authenticate(secret).key_id))
    made.secret = secret
    return made


@handles("Keys.ListKeys")
def list_keys(call: Call, request: pb.ListKeysRequest) -> pb.ListKeysResponse:
    found = _within_reach(call)
    rows, next_page_token = paging.row_page(request, len(found), most=1000)
    return pb.ListKeysResponse(keys=_describe(call, *found[rows]), next_page_token=next_page_token)


@handles("Keys.RevokeKey")
def revoke_key(call: Call, request: pb.RevokeKeyRequest) -> pb.Key:
    keys.revoke(call.service.pipeline.history, _find(call, request.id).rights)
    return _describe(call, _find(call, request.id))[0]


@handles("Keys.CreateKafkaUser")
def create_kafka_user(call: Call, request: pb.CreateKafkaUserRequest) -> pb.KafkaUser:
    if not call.caller.covers(replace(call.caller, scopes=TENANT_SCOPES, farms=frozenset())):
        raise ForbiddenError(
            "a Kafka user reaches every farm, so this needs a key with all scopes on all farms"
        )
    if not call.service.settings.kafka_username:
        raise InvalidError("this installation has no Kafka with SASL, so it has no Kafka users")
    from herdline.broker import users

    if not users.can_manage(call.service.settings):
        raise InvalidError("Herdline may not make users on this Kafka; ask its operator for one")
    tenant = call.caller.tenant
    own = tenants.every(call.service.pipeline.history).get(tenant, {})
    users.limit(call.service.settings, tenant, call.service.settings.limits(own).ingest_mb_per_s)
    return pb.KafkaUser(
        username=users.name_of(tenant),
        password=users.create(call.service.settings, tenant),
        sasl_mechanism=users.MECHANISM,
        group_prefix=users.group_prefix(tenant),
    )


def _within_reach(call: Call) -> list[keys.Key]:
    found = keys.of_tenant(call.service.pipeline.history, call.caller.tenant)
    return [key for key in found if call.caller.covers(key.rights)]


def _find(call: Call, key_id: str) -> keys.Key:
    for key in _within_reach(call):
        if key.rights.key_id == key_id:
            return key
    # The text is not repeated: a caller may have pasted the whole secret.
    raise NotFoundError("there is no key with that id")


def _describe(call: Call, *found: keys.Key) -> list[pb.Key]:
    with call.service.pipeline.history.connect() as connection:
        names = people.names(connection, call.caller.tenant)
    return [
        pb.Key(
            id=key.rights.key_id,
            name=key.name,
            scopes=sorted(key.rights.scopes),
            farms=sorted(key.rights.farms),
            created=stamp(key.created_us),
            revoked=stamp(key.revoked_us) if key.revoked_us else None,
            maker_id=key.maker_id,
            maker=names.get(key.maker_id),
        )
        for key in found
    ]
