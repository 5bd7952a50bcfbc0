"""The API's own documentation, with no file from anywhere else."""

import base64
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.resources import files

from anyio import to_thread
from fastapi import Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, JSONResponse

from herdline.gateway import openapi
from herdline.gateway.admission import bearer
from herdline.gateway.pages.guard import logged_in
from herdline.gateway.pages.visit import COOKIE
from herdline.service.core import Service

_ASSETS = ("swagger-ui-bundle.js", "swagger-ui.css", "favicon.png")


def endpoints(service: Service) -> dict[str, Callable[[Request], Awaitable[Response]]]:
    def keyed(make: Callable[[], Response]) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            if COOKIE in request.cookies and "authorization" not in request.headers:
                await to_thread.run_sync(logged_in, service, request)
            else:
                await to_thread.run_sync(service.authenticate, _key(request.headers.get("authorization", "")))
            return make()

        return endpoint

    def asset(name: str) -> Callable[[], Response]:
        return lambda: FileResponse(str(files("fastapi_offline") / "static" / name))

    return {
        "/openapi.json": keyed(lambda: JSONResponse(openapi.document())),
        "/docs": keyed(_page),
        **{f"/docs/{name}": keyed(asset(name)) for name in _ASSETS},
    }


def _page() -> Response:
    script, style, icon = (f"/docs/{name}" for name in _ASSETS)
    return get_swagger_ui_html(
        openapi_url="/openapi.json",
        title="Herdline API",
        swagger_js_url=script,
        swagger_css_url=style,
        swagger_favicon_url=icon,
        # By default the page would send the document's address to an online validator.
        swagger_ui_parameters={"validatorUrl": None},
    )


def _key(authorization: str) -> str:
    """A browser can give a key only as a password. The API itself refuses that, as any site could then use it."""
    if authorization.startswith("Basic "):
        with suppress(ValueError):
            return base64.b64decode(authorization.removeprefix("Basic ")).decode().partition(":")[2]
    return bearer(authorization)
