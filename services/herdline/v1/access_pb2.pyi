from google.protobuf import descriptor_pb2 as _descriptor_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from typing import ClassVar as _ClassVar

DESCRIPTOR: _descriptor.FileDescriptor

class Scope(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SCOPE_UNSPECIFIED: _ClassVar[Scope]
    SCOPE_INGEST: _ClassVar[Scope]
    SCOPE_READ: _ClassVar[Scope]
    SCOPE_MANAGE: _ClassVar[Scope]
    SCOPE_OPERATE: _ClassVar[Scope]

class Role(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ROLE_UNSPECIFIED: _ClassVar[Role]
    ROLE_VIEWER: _ClassVar[Role]
    ROLE_VET: _ClassVar[Role]
    ROLE_STAFF: _ClassVar[Role]
    ROLE_OWNER: _ClassVar[Role]
SCOPE_UNSPECIFIED: Scope
SCOPE_INGEST: Scope
SCOPE_READ: Scope
SCOPE_MANAGE: Scope
SCOPE_OPERATE: Scope
ROLE_UNSPECIFIED: Role
ROLE_VIEWER: Role
ROLE_VET: Role
ROLE_STAFF: Role
ROLE_OWNER: Role
SCOPE_FIELD_NUMBER: _ClassVar[int]
scope: _descriptor.FieldDescriptor
LEAST_ROLE_FIELD_NUMBER: _ClassVar[int]
least_role: _descriptor.FieldDescriptor
