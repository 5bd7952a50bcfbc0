import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReadingBatch(_message.Message):
    __slots__ = ("acceleration", "labels", "activity", "climate", "weather", "weights", "water", "feed", "events", "animals", "milk", "battery", "animal_values", "barn_values")
    ACCELERATION_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    ACTIVITY_FIELD_NUMBER: _ClassVar[int]
    CLIMATE_FIELD_NUMBER: _ClassVar[int]
    WEATHER_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    WATER_FIELD_NUMBER: _ClassVar[int]
    FEED_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    MILK_FIELD_NUMBER: _ClassVar[int]
    BATTERY_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_VALUES_FIELD_NUMBER: _ClassVar[int]
    BARN_VALUES_FIELD_NUMBER: _ClassVar[int]
    acceleration: _containers.RepeatedCompositeFieldContainer[Acceleration]
    labels: _containers.RepeatedCompositeFieldContainer[Label]
    activity: _containers.RepeatedCompositeFieldContainer[Activity]
    climate: _containers.RepeatedCompositeFieldContainer[Climate]
    weather: _containers.RepeatedCompositeFieldContainer[Weather]
    weights: _containers.RepeatedCompositeFieldContainer[Weight]
    water: _containers.RepeatedCompositeFieldContainer[Water]
    feed: _containers.RepeatedCompositeFieldContainer[Feed]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    animals: _containers.RepeatedCompositeFieldContainer[Animal]
    milk: _containers.RepeatedCompositeFieldContainer[Milk]
    battery: _containers.RepeatedCompositeFieldContainer[Battery]
    animal_values: _containers.RepeatedCompositeFieldContainer[AnimalValue]
    barn_values: _containers.RepeatedCompositeFieldContainer[BarnValue]
    def __init__(self, acceleration: _Optional[_Iterable[_Union[Acceleration, _Mapping]]] = ..., labels: _Optional[_Iterable[_Union[Label, _Mapping]]] = ..., activity: _Optional[_Iterable[_Union[Activity, _Mapping]]] = ..., climate: _Optional[_Iterable[_Union[Climate, _Mapping]]] = ..., weather: _Optional[_Iterable[_Union[Weather, _Mapping]]] = ..., weights: _Optional[_Iterable[_Union[Weight, _Mapping]]] = ..., water: _Optional[_Iterable[_Union[Water, _Mapping]]] = ..., feed: _Optional[_Iterable[_Union[Feed, _Mapping]]] = ..., events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., animals: _Optional[_Iterable[_Union[Animal, _Mapping]]] = ..., milk: _Optional[_Iterable[_Union[Milk, _Mapping]]] = ..., battery: _Optional[_Iterable[_Union[Battery, _Mapping]]] = ..., animal_values: _Optional[_Iterable[_Union[AnimalValue, _Mapping]]] = ..., barn_values: _Optional[_Iterable[_Union[BarnValue, _Mapping]]] = ...) -> None: ...

class Acceleration(_message.Message):
    __slots__ = ("animal", "device", "time", "rate_hz", "samples_mg", "x_g", "y_g", "z_g", "behavior", "battery_pct")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    RATE_HZ_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_MG_FIELD_NUMBER: _ClassVar[int]
    X_G_FIELD_NUMBER: _ClassVar[int]
    Y_G_FIELD_NUMBER: _ClassVar[int]
    Z_G_FIELD_NUMBER: _ClassVar[int]
    BEHAVIOR_FIELD_NUMBER: _ClassVar[int]
    BATTERY_PCT_FIELD_NUMBER: _ClassVar[int]
    animal: str
    device: str
    time: _timestamp_pb2.Timestamp
    rate_hz: float
    samples_mg: bytes
    x_g: _containers.RepeatedScalarFieldContainer[float]
    y_g: _containers.RepeatedScalarFieldContainer[float]
    z_g: _containers.RepeatedScalarFieldContainer[float]
    behavior: str
    battery_pct: float
    def __init__(self, animal: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., rate_hz: _Optional[float] = ..., samples_mg: _Optional[bytes] = ..., x_g: _Optional[_Iterable[float]] = ..., y_g: _Optional[_Iterable[float]] = ..., z_g: _Optional[_Iterable[float]] = ..., behavior: _Optional[str] = ..., battery_pct: _Optional[float] = ...) -> None: ...

class Label(_message.Message):
    __slots__ = ("animal", "device", "time", "end", "behavior")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    BEHAVIOR_FIELD_NUMBER: _ClassVar[int]
    animal: str
    device: str
    time: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    behavior: str
    def __init__(self, animal: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., behavior: _Optional[str] = ...) -> None: ...

class Activity(_message.Message):
    __slots__ = ("animal", "device", "time", "period_s", "active_min", "feeding_min", "rumination_min", "resting_min", "intense_min", "drinking_min", "steps", "body_temp_c", "activity_index", "lying_min", "lying_bouts", "rumen_ph", "battery_pct")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    PERIOD_S_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_MIN_FIELD_NUMBER: _ClassVar[int]
    FEEDING_MIN_FIELD_NUMBER: _ClassVar[int]
    RUMINATION_MIN_FIELD_NUMBER: _ClassVar[int]
    RESTING_MIN_FIELD_NUMBER: _ClassVar[int]
    INTENSE_MIN_FIELD_NUMBER: _ClassVar[int]
    DRINKING_MIN_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    BODY_TEMP_C_FIELD_NUMBER: _ClassVar[int]
    ACTIVITY_INDEX_FIELD_NUMBER: _ClassVar[int]
    LYING_MIN_FIELD_NUMBER: _ClassVar[int]
    LYING_BOUTS_FIELD_NUMBER: _ClassVar[int]
    RUMEN_PH_FIELD_NUMBER: _ClassVar[int]
    BATTERY_PCT_FIELD_NUMBER: _ClassVar[int]
    animal: str
    device: str
    time: _timestamp_pb2.Timestamp
    period_s: int
    active_min: float
    feeding_min: float
    rumination_min: float
    resting_min: float
    intense_min: float
    drinking_min: float
    steps: float
    body_temp_c: float
    activity_index: float
    lying_min: float
    lying_bouts: float
    rumen_ph: float
    battery_pct: float
    def __init__(self, animal: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., period_s: _Optional[int] = ..., active_min: _Optional[float] = ..., feeding_min: _Optional[float] = ..., rumination_min: _Optional[float] = ..., resting_min: _Optional[float] = ..., intense_min: _Optional[float] = ..., drinking_min: _Optional[float] = ..., steps: _Optional[float] = ..., body_temp_c: _Optional[float] = ..., activity_index: _Optional[float] = ..., lying_min: _Optional[float] = ..., lying_bouts: _Optional[float] = ..., rumen_ph: _Optional[float] = ..., battery_pct: _Optional[float] = ...) -> None: ...

class Climate(_message.Message):
    __slots__ = ("barn", "device", "time", "temp_c", "rh_pct", "co2_ppm", "nh3_ppm", "pm25_ugm3", "pm10_ugm3", "light_lux", "air_speed_ms", "outdoor_temp_c", "outdoor_rh_pct", "battery_pct")
    BARN_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    TEMP_C_FIELD_NUMBER: _ClassVar[int]
    RH_PCT_FIELD_NUMBER: _ClassVar[int]
    CO2_PPM_FIELD_NUMBER: _ClassVar[int]
    NH3_PPM_FIELD_NUMBER: _ClassVar[int]
    PM25_UGM3_FIELD_NUMBER: _ClassVar[int]
    PM10_UGM3_FIELD_NUMBER: _ClassVar[int]
    LIGHT_LUX_FIELD_NUMBER: _ClassVar[int]
    AIR_SPEED_MS_FIELD_NUMBER: _ClassVar[int]
    OUTDOOR_TEMP_C_FIELD_NUMBER: _ClassVar[int]
    OUTDOOR_RH_PCT_FIELD_NUMBER: _ClassVar[int]
    BATTERY_PCT_FIELD_NUMBER: _ClassVar[int]
    barn: str
    device: str
    time: _timestamp_pb2.Timestamp
    temp_c: float
    rh_pct: float
    co2_ppm: float
    nh3_ppm: float
    pm25_ugm3: float
    pm10_ugm3: float
    light_lux: float
    air_speed_ms: float
    outdoor_temp_c: float
    outdoor_rh_pct: float
    battery_pct: float
    def __init__(self, barn: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., temp_c: _Optional[float] = ..., rh_pct: _Optional[float] = ..., co2_ppm: _Optional[float] = ..., nh3_ppm: _Optional[float] = ..., pm25_ugm3: _Optional[float] = ..., pm10_ugm3: _Optional[float] = ..., light_lux: _Optional[float] = ..., air_speed_ms: _Optional[float] = ..., outdoor_temp_c: _Optional[float] = ..., outdoor_rh_pct: _Optional[float] = ..., battery_pct: _Optional[float] = ...) -> None: ...

class Weather(_message.Message):
    __slots__ = ("device", "time", "period_s", "temp_c", "temp_c_min", "temp_c_max", "rh_pct", "rh_pct_min", "rh_pct_max", "pressure_hpa", "pressure_hpa_min", "pressure_hpa_max", "wind_ms", "wind_ms_min", "wind_ms_max", "precip_mm", "radiation_wm2", "battery_pct")
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    PERIOD_S_FIELD_NUMBER: _ClassVar[int]
    TEMP_C_FIELD_NUMBER: _ClassVar[int]
    TEMP_C_MIN_FIELD_NUMBER: _ClassVar[int]
    TEMP_C_MAX_FIELD_NUMBER: _ClassVar[int]
    RH_PCT_FIELD_NUMBER: _ClassVar[int]
    RH_PCT_MIN_FIELD_NUMBER: _ClassVar[int]
    RH_PCT_MAX_FIELD_NUMBER: _ClassVar[int]
    PRESSURE_HPA_FIELD_NUMBER: _ClassVar[int]
    PRESSURE_HPA_MIN_FIELD_NUMBER: _ClassVar[int]
    PRESSURE_HPA_MAX_FIELD_NUMBER: _ClassVar[int]
    WIND_MS_FIELD_NUMBER: _ClassVar[int]
    WIND_MS_MIN_FIELD_NUMBER: _ClassVar[int]
    WIND_MS_MAX_FIELD_NUMBER: _ClassVar[int]
    PRECIP_MM_FIELD_NUMBER: _ClassVar[int]
    RADIATION_WM2_FIELD_NUMBER: _ClassVar[int]
    BATTERY_PCT_FIELD_NUMBER: _ClassVar[int]
    device: str
    time: _timestamp_pb2.Timestamp
    period_s: int
    temp_c: float
    temp_c_min: float
    temp_c_max: float
    rh_pct: float
    rh_pct_min: float
    rh_pct_max: float
    pressure_hpa: float
    pressure_hpa_min: float
    pressure_hpa_max: float
    wind_ms: float
    wind_ms_min: float
    wind_ms_max: float
    precip_mm: float
    radiation_wm2: float
    battery_pct: float
    def __init__(self, device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., period_s: _Optional[int] = ..., temp_c: _Optional[float] = ..., temp_c_min: _Optional[float] = ..., temp_c_max: _Optional[float] = ..., rh_pct: _Optional[float] = ..., rh_pct_min: _Optional[float] = ..., rh_pct_max: _Optional[float] = ..., pressure_hpa: _Optional[float] = ..., pressure_hpa_min: _Optional[float] = ..., pressure_hpa_max: _Optional[float] = ..., wind_ms: _Optional[float] = ..., wind_ms_min: _Optional[float] = ..., wind_ms_max: _Optional[float] = ..., precip_mm: _Optional[float] = ..., radiation_wm2: _Optional[float] = ..., battery_pct: _Optional[float] = ...) -> None: ...

class Weight(_message.Message):
    __slots__ = ("animal", "device", "time", "weight_kg", "battery_pct")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_KG_FIELD_NUMBER: _ClassVar[int]
    BATTERY_PCT_FIELD_NUMBER: _ClassVar[int]
    animal: str
    device: str
    time: _timestamp_pb2.Timestamp
    weight_kg: float
    battery_pct: float
    def __init__(self, animal: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., weight_kg: _Optional[float] = ..., battery_pct: _Optional[float] = ...) -> None: ...

class Water(_message.Message):
    __slots__ = ("animal", "device", "time", "period_s", "water_l", "duration_s", "battery_pct")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    PERIOD_S_FIELD_NUMBER: _ClassVar[int]
    WATER_L_FIELD_NUMBER: _ClassVar[int]
    DURATION_S_FIELD_NUMBER: _ClassVar[int]
    BATTERY_PCT_FIELD_NUMBER: _ClassVar[int]
    animal: str
    device: str
    time: _timestamp_pb2.Timestamp
    period_s: int
    water_l: float
    duration_s: float
    battery_pct: float
    def __init__(self, animal: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., period_s: _Optional[int] = ..., water_l: _Optional[float] = ..., duration_s: _Optional[float] = ..., battery_pct: _Optional[float] = ...) -> None: ...

class Feed(_message.Message):
    __slots__ = ("animal", "device", "time", "period_s", "dmi_kg", "feed_kg", "dry_matter_pct", "duration_s", "battery_pct")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    PERIOD_S_FIELD_NUMBER: _ClassVar[int]
    DMI_KG_FIELD_NUMBER: _ClassVar[int]
    FEED_KG_FIELD_NUMBER: _ClassVar[int]
    DRY_MATTER_PCT_FIELD_NUMBER: _ClassVar[int]
    DURATION_S_FIELD_NUMBER: _ClassVar[int]
    BATTERY_PCT_FIELD_NUMBER: _ClassVar[int]
    animal: str
    device: str
    time: _timestamp_pb2.Timestamp
    period_s: int
    dmi_kg: float
    feed_kg: float
    dry_matter_pct: float
    duration_s: float
    battery_pct: float
    def __init__(self, animal: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., period_s: _Optional[int] = ..., dmi_kg: _Optional[float] = ..., feed_kg: _Optional[float] = ..., dry_matter_pct: _Optional[float] = ..., duration_s: _Optional[float] = ..., battery_pct: _Optional[float] = ...) -> None: ...

class Milk(_message.Message):
    __slots__ = ("animal", "device", "time", "period_s", "milk_kg", "conductivity_mscm", "fat_pct", "protein_pct", "lactose_pct", "somatic_cells_per_ml", "battery_pct")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    PERIOD_S_FIELD_NUMBER: _ClassVar[int]
    MILK_KG_FIELD_NUMBER: _ClassVar[int]
    CONDUCTIVITY_MSCM_FIELD_NUMBER: _ClassVar[int]
    FAT_PCT_FIELD_NUMBER: _ClassVar[int]
    PROTEIN_PCT_FIELD_NUMBER: _ClassVar[int]
    LACTOSE_PCT_FIELD_NUMBER: _ClassVar[int]
    SOMATIC_CELLS_PER_ML_FIELD_NUMBER: _ClassVar[int]
    BATTERY_PCT_FIELD_NUMBER: _ClassVar[int]
    animal: str
    device: str
    time: _timestamp_pb2.Timestamp
    period_s: int
    milk_kg: float
    conductivity_mscm: float
    fat_pct: float
    protein_pct: float
    lactose_pct: float
    somatic_cells_per_ml: float
    battery_pct: float
    def __init__(self, animal: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., period_s: _Optional[int] = ..., milk_kg: _Optional[float] = ..., conductivity_mscm: _Optional[float] = ..., fat_pct: _Optional[float] = ..., protein_pct: _Optional[float] = ..., lactose_pct: _Optional[float] = ..., somatic_cells_per_ml: _Optional[float] = ..., battery_pct: _Optional[float] = ...) -> None: ...

class Battery(_message.Message):
    __slots__ = ("animal", "device", "time", "battery_pct")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    BATTERY_PCT_FIELD_NUMBER: _ClassVar[int]
    animal: str
    device: str
    time: _timestamp_pb2.Timestamp
    battery_pct: float
    def __init__(self, animal: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., battery_pct: _Optional[float] = ...) -> None: ...

class AnimalValue(_message.Message):
    __slots__ = ("animal", "device", "time", "period_s", "variable", "value")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    PERIOD_S_FIELD_NUMBER: _ClassVar[int]
    VARIABLE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    animal: str
    device: str
    time: _timestamp_pb2.Timestamp
    period_s: int
    variable: str
    value: float
    def __init__(self, animal: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., period_s: _Optional[int] = ..., variable: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...

class BarnValue(_message.Message):
    __slots__ = ("barn", "device", "time", "variable", "value")
    BARN_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    VARIABLE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    barn: str
    device: str
    time: _timestamp_pb2.Timestamp
    variable: str
    value: float
    def __init__(self, barn: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., variable: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("animal", "device", "time", "barn", "event", "state", "note", "dose", "milk_withheld_days", "meat_withheld_days")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    DOSE_FIELD_NUMBER: _ClassVar[int]
    MILK_WITHHELD_DAYS_FIELD_NUMBER: _ClassVar[int]
    MEAT_WITHHELD_DAYS_FIELD_NUMBER: _ClassVar[int]
    animal: str
    device: str
    time: _timestamp_pb2.Timestamp
    barn: str
    event: str
    state: str
    note: str
    dose: str
    milk_withheld_days: float
    meat_withheld_days: float
    def __init__(self, animal: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., barn: _Optional[str] = ..., event: _Optional[str] = ..., state: _Optional[str] = ..., note: _Optional[str] = ..., dose: _Optional[str] = ..., milk_withheld_days: _Optional[float] = ..., meat_withheld_days: _Optional[float] = ...) -> None: ...

class Animal(_message.Message):
    __slots__ = ("animal", "time", "left", "barn", "species", "breed", "sex", "birth_date", "production_system", "eid", "due_date", "parity", "left_reason")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    SPECIES_FIELD_NUMBER: _ClassVar[int]
    BREED_FIELD_NUMBER: _ClassVar[int]
    SEX_FIELD_NUMBER: _ClassVar[int]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    PRODUCTION_SYSTEM_FIELD_NUMBER: _ClassVar[int]
    EID_FIELD_NUMBER: _ClassVar[int]
    DUE_DATE_FIELD_NUMBER: _ClassVar[int]
    PARITY_FIELD_NUMBER: _ClassVar[int]
    LEFT_REASON_FIELD_NUMBER: _ClassVar[int]
    animal: str
    time: _timestamp_pb2.Timestamp
    left: _timestamp_pb2.Timestamp
    barn: str
    species: str
    breed: str
    sex: str
    birth_date: str
    production_system: str
    eid: str
    due_date: str
    parity: int
    left_reason: str
    def __init__(self, animal: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., left: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., barn: _Optional[str] = ..., species: _Optional[str] = ..., breed: _Optional[str] = ..., sex: _Optional[str] = ..., birth_date: _Optional[str] = ..., production_system: _Optional[str] = ..., eid: _Optional[str] = ..., due_date: _Optional[str] = ..., parity: _Optional[int] = ..., left_reason: _Optional[str] = ...) -> None: ...

class Reject(_message.Message):
    __slots__ = ("kind", "index", "reason", "message", "partial", "animal", "barn", "device", "time")
    KIND_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    kind: str
    index: int
    reason: str
    message: int
    partial: bool
    animal: str
    barn: str
    device: str
    time: _timestamp_pb2.Timestamp
    def __init__(self, kind: _Optional[str] = ..., index: _Optional[int] = ..., reason: _Optional[str] = ..., message: _Optional[int] = ..., partial: _Optional[bool] = ..., animal: _Optional[str] = ..., barn: _Optional[str] = ..., device: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class RejectBatch(_message.Message):
    __slots__ = ("farm", "rejects")
    FARM_FIELD_NUMBER: _ClassVar[int]
    REJECTS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    rejects: _containers.RepeatedCompositeFieldContainer[Reject]
    def __init__(self, farm: _Optional[str] = ..., rejects: _Optional[_Iterable[_Union[Reject, _Mapping]]] = ...) -> None: ...
