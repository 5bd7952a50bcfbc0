"""What each method needs of its caller, as its proto declares: a key's scope, and a person's role."""

from functools import cache

from google.protobuf.descriptor import MethodDescriptor

from herdline.domain.access import Caller, Role, Scope
from herdline.v1 import access_pb2


@cache
def scope_of(method: MethodDescriptor) -> Scope:
    number: int = method.GetOptions().Extensions[access_pb2.scope]  # type: ignore[index]
    return Scope[access_pb2.Scope.Name(number).removeprefix("SCOPE_")]


@cache
def least_role_of(method: MethodDescriptor) -> Role:
    number: int = method.GetOptions().Extensions[access_pb2.least_role]  # type: ignore[index]
    if number:
        return Role[access_pb2.Role.Name(number).removeprefix("ROLE_")]
    return Role.VIEWER if scope_of(method) is Scope.READ else Role.OWNER


def refusal(caller: Caller, method: MethodDescriptor) -> str:
    """Why the caller may not call the method. Empty if she may."""
    if not caller.acts_as(role := least_role_of(method)):
        return f"this needs the role {' or '.join(r for r in Role if r.at_least(role))}; ask an owner"
    if (scope := scope_of(method)) not in caller.scopes:
        return f"this needs a key with the {scope} scope"
    return ""
