"""How much of the model servers' memory a tenant's imported models take."""

from sqlalchemy import Connection, select

from herdline.domain.predictions import Manifest, ModelKey
from herdline.history.schema import farms, models


def live_memory_mb(connection: Connection, tenant: str, new: ModelKey) -> int:
    """Of the live ones, but for the one that `new` would replace and copies of `new`. Copies count once."""
    states = connection.execute(select(farms.c.id, farms.c.state).where(farms.c.tenant == tenant))
    live = {(farm_id, *version) for farm_id, state in states for version in state.get("live", {}).items()}
    live = {place for place in live if place[:2] != (new.farm_id, new.family)}
    columns = models.c.farm_id, models.c.family, models.c.version, models.c.digest, models.c.manifest
    query = select(*columns).where(
        models.c.farm_id.in_({place[0] for place in live}), models.c.version.in_({place[2] for place in live})
    )
    found = {
        row.digest: Manifest(**row.manifest).upload for row in connection.execute(query) if row[:3] in live
    }
    return sum(upload.memory_mb for digest, upload in found.items() if upload and digest != new.digest)
