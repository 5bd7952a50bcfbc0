"""The parts of each profile, put together. Only the edges differ."""

from herdline.domain.access import Caller
from herdline.domain.time import SECOND_US
from herdline.feature_store.online import OnlineStore
from herdline.history.database import History
from herdline.history.models.bundles import fetch_from
from herdline.models.runner import LocalRunner
from herdline.pipeline.pipeline import Pipeline
from herdline.pipeline.schedule import Schedule
from herdline.pipeline.task import Surroundings
from herdline.runtime.clock import Clock, wall_clock
from herdline.runtime.settings import Settings, load_settings
from herdline.service.core import Call, Service
from herdline.service.readings.ingest import DirectInlet


def build_service(settings: Settings, clock: Clock = wall_clock, models_wait_s: float = 30) -> Service:
    history = History(settings.history_url, clock)
    history.migrate()
    schedule, online = Schedule(settings.grace_s * SECOND_US, settings), OnlineStore(settings)
    if settings.profile == "embedded":
        runner = LocalRunner(fetch_from(history), settings.models_cached_max)
        pipeline = Pipeline(history, runner, Surroundings(schedule, online))
        return Service(settings, pipeline, DirectInlet(pipeline))

    from herdline.broker.producer import Producer
    from herdline.models.remote import RemoteRunner
    from herdline.stream.outlets import KafkaInlet, KafkaOutputs

    producer = Producer(settings)
    around = Surroundings(schedule, online, KafkaOutputs(producer))
    pipeline = Pipeline(history, RemoteRunner(settings.model_server, models_wait_s), around)
    return Service(settings, pipeline, KafkaInlet(settings, producer))


def operator() -> Call:
    """The command line has every right within its tenant, since it can open the database anyway."""
    settings = load_settings()
    return Call(build_service(settings), Caller(settings.tenant))
