"""What every page shares: a session, a check of each form, a size limit, safe headers and an error page."""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from herdline.domain.access import Caller
from herdline.domain.errors import ForbiddenError, InvalidError, LimitError, UnauthenticatedError
from herdline.gateway.errors import status_of
from herdline.gateway.pages.visit import COOKIE, Visit, link, redirect
from herdline.history.access import sessions
from herdline.service.core import Service

Answer = Callable[[Visit], Response]

_HEADERS = {
    # Plotly sets styles from its script.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:;"
    " form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Page:
    path: str
    verb: str
    answer: Answer
    public: bool
    form_bytes_max: int

    def endpoint(self, service: Service) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            visit = Visit(service, request)
            try:
                if not self.public:
                    await run_in_threadpool(lambda: visit.admit(logged_in(service, request)))
                if self.verb == "POST":
                    await self._read_form(visit)
                response = await run_in_threadpool(self.answer, visit)
            except UnauthenticatedError:
                here = f"{request.url.path}?{request.url.query}".rstrip("?")
                response = redirect(link("/login", next=here if self.verb == "GET" and here != "/" else ""))
            except Exception as error:
                status = status_of(error)
                response = visit.render("error", status.http, code=status.http, message=status.message)
            finally:
                await request.close()
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return respond

    async def _read_form(self, visit: Visit) -> None:
        headers = visit.request.headers
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > self.form_bytes_max:
            raise LimitError(f"this form may send {self.form_bytes_max:,} bytes at most")
        try:
            visit.form = await visit.request.form(max_files=1, max_fields=150)
        except HTTPException as error:
            raise InvalidError(f"the form could not be read: {error.detail}") from None
        ours = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if not (
            ours and visit.token and hmac.compare_digest(visit.text("csrf").encode(), visit.csrf.encode())
        ):
            raise ForbiddenError(
                "this form is out of date or came from another site; reload the page and try again"
            )


def logged_in(service: Service, request: Request) -> Caller:
    """The present rights of the person or key behind the request's session."""
    return sessions.caller_of(service.pipeline.history, request.cookies.get(COOKIE, ""))


PAGES: list[Page] = []


def page(
    path: str, verb: str = "GET", public: bool = False, form_bytes_max: int = 64_000
) -> Callable[[Answer], Answer]:
    def register(answer: Answer) -> Answer:
        PAGES.append(Page(path, verb, answer, public, form_bytes_max))
        return answer

    return register
