"""What can be sent, by the last part of its URL."""

from herdline.wire.icar import events, herd, measurements, observations
from herdline.wire.icar.resource import Resource

COLLECTIONS: dict[str, type[Resource]] = {
    "animals": herd.Animal,
    "devices": herd.Device,
    "births": herd.Birth,
    "arrivals": herd.Movement,
    "departures": herd.Departure,
    "deaths": herd.Death,
    "weights": measurements.Weight,
    "feed-intakes": measurements.FeedIntake,
    "milking-visits": measurements.MilkingVisit,
    "observation-summary-metrics": observations.ObservationSummary,
    "heats": events.Heat,
    "inseminations": events.Insemination,
    "pregnancy-checks": events.PregnancyCheck,
    "abortions": events.Abortion,
    "parturitions": events.Parturition,
    "drying-offs": events.DryOff,
    "do-not-breeds": events.DoNotBreed,
    "repro-status-observations": events.ReproStatus,
    "diagnoses": events.Diagnosis,
    "treatments": events.Treatment,
    "treatment-programs": events.TreatmentProgram,
    "health-status": events.HealthStatus,
}
