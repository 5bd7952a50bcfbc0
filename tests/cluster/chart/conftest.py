from pathlib import Path


def pytest_collection_modifyitems(items):
    """These start a gateway, a stream service and Ray of their own, and end them before the shared ones start."""
    items.sort(key=lambda item: Path(__file__).parent not in item.path.parents)
