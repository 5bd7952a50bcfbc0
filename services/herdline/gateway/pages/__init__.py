"""The pages that people use."""

from fastapi import FastAPI

from herdline.service.core import Service


def mount(app: FastAPI, service: Service) -> None:
    """Add the pages' routes."""
