"""All of Herdline that Ray Serve's proxy imports."""

import grpc

from herdline.models.inference_messages import METHOD, SERVICE

SERVICER = f"{__name__}.add_servicer"


def add_servicer(_: object, server: grpc.Server) -> None:
    """For `grpc_servicer_functions`. With no deserializer, the proxy passes each request on as its bytes."""
    # Serve puts its own routing in place of the handler's function.
    handler: grpc.RpcMethodHandler = grpc.unary_unary_rpc_method_handler(lambda request, context: None)
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, {METHOD: handler})])
