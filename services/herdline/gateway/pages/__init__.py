"""The pages that people use. They reach data only through the service, with the rights of the visitor's key."""

from fastapi import FastAPI

from herdline.gateway.pages import (  # noqa: F401 (each adds its pages)
    animal,
    assets,
    assistant,
    barns,
    corrections,
    events,
    herd,
    herd_edits,
    imports,
    login,
    models,
    sensors,
    settings,
    today,
)
from herdline.gateway.pages.guard import PAGES
from herdline.service.core import Service


def mount(app: FastAPI, service: Service) -> None:
    for page in PAGES:
        app.add_route(page.path, page.endpoint(service), [page.verb])
