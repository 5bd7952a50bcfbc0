"""Tenants and their limits."""

import logging
from collections.abc import Mapping

from google.protobuf.empty_pb2 import Empty

from herdline.domain.access import Caller
from herdline.history.access import tenants
from herdline.service import paging
from herdline.service.access import credentials
from herdline.service.core import Call, handles
from herdline.v1 import tenants_pb2 as pb

log = logging.getLogger(__name__)
_UNMANAGED = "Herdline may not manage Kafka's users"


@handles("Tenants.GetTenant")
def get_tenant(call: Call, request: pb.GetTenantRequest) -> pb.Tenant:
    return _describe(call, call.caller.tenant, call.caller.own_limits)


@handles("Tenants.CreateTenant")
def create_tenant(call: Call, request: pb.CreateTenantRequest) -> pb.CreateTenantResponse:
    tenants.create(call.service.pipeline.history, request.name)
    key = credentials.create_key(Call(call.service, Caller(request.name)), pb.CreateKeyRequest(name="first"))
    return pb.CreateTenantResponse(tenant=_describe(call, request.name, {}), key=key)


@handles("Tenants.ListTenants")
def list_tenants(call: Call, request: pb.ListTenantsRequest) -> pb.ListTenantsResponse:
    found = list(tenants.every(call.service.pipeline.history).items())
    rows, next_page_token = paging.row_page(request, len(found), most=1000)
    described = (_describe(call, *tenant) for tenant in found[rows])
    return pb.ListTenantsResponse(tenants=described, next_page_token=next_page_token)


@handles("Tenants.UpdateTenant")
def update_tenant(call: Call, request: pb.UpdateTenantRequest) -> pb.Tenant:
    given = {field.name: value for field, value in request.limits.ListFields()}
    history, settings = call.service.pipeline.history, call.service.settings
    if "ingest_mb_per_s" in given and settings.kafka_username and request.tenant in tenants.every(history):
        from herdline.broker import users

        # Kafka comes first, so that nothing is saved if it refuses.
        if users.can_manage(settings):
            users.limit(settings, request.tenant, settings.limits(given).ingest_mb_per_s)
        else:
            log.warning("%s; set the quota of tenant %s's Kafka user yourself", _UNMANAGED, request.tenant)
    return _describe(call, request.tenant, tenants.set_limits(history, request.tenant, given))


@handles("Tenants.DeleteTenant")
def delete_tenant(call: Call, request: pb.DeleteTenantRequest) -> Empty:
    settings, tenant = call.service.settings, request.tenant

    def clear_kafka() -> None:
        if settings.kafka_servers:
            from herdline.broker import topics, users

            # Topics go last, since nothing brings their messages back.
            if users.can_manage(settings):
                users.delete(settings, tenant)
            elif settings.kafka_username:
                log.warning("%s; delete tenant %s's Kafka user yourself, if it has one", _UNMANAGED, tenant)
            topics.delete(settings, [topics.output_topic(tenant, what) for what in topics.OUTPUTS])

    tenants.delete(call.service.pipeline.history, tenant, clear_kafka)
    return Empty()


def _describe(call: Call, name: str, own_limits: Mapping[str, int]) -> pb.Tenant:
    return pb.Tenant(name=name, limits=vars(call.service.settings.limits(own_limits)))
