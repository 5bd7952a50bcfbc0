"""The pages that people use. They reach data only through the service, with the rights of the visitor's key."""

import importlib
import pkgutil

from fastapi import FastAPI

from herdline.gateway.pages.guard import PAGES
from herdline.service.core import Service

# Importing a module registers its pages.
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")


def mount(app: FastAPI, service: Service) -> None:
    for page in PAGES:
        app.add_route(page.path, page.endpoint(service), [page.verb])
