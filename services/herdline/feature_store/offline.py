"""Feature rows as Parquet, where Feast's file store reads them."""

from pathlib import Path

import polars as pl

from herdline.domain.farm import Farm
from herdline.domain.time import Steps
from herdline.feature_store.layout import STEP_START, key_columns, offline_dir
from herdline.features.views import VIEWS, View
from herdline.runtime.whole_file import whole_file


def farm_files(data_dir: Path, farm: Farm, view: View) -> list[Path]:
    return sorted(offline_dir(data_dir, view.name).glob(f"{farm.tenant}.{farm.name}.*.parquet"))


def file_name(farm: Farm, part: int) -> str:
    return f"{farm.tenant}.{farm.name}.{part:05}.parquet"


def table(farm: Farm, view: View, rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of subject, time_us and features, with all the view's columns and then the farm's own.

    Each is stamped at its step's end, so that a join never sees a step that was still open.
    """
    steps, utc = Steps(view.grid, farm.timezone), pl.Datetime("us", "UTC")
    keys = zip(key_columns(view), (pl.lit(farm.tenant), pl.lit(farm.name), pl.col("subject")), strict=False)
    return rows.select(
        *(key.alias(name) for name, key in keys),
        pl.Series("step_end", steps.start_us(steps.at(rows["time_us"].to_numpy()) + 1)).cast(utc),
        pl.col("time_us").cast(utc).alias(STEP_START),
        *((pl.col(name) if name in rows else pl.lit(None, pl.Float64)).alias(name) for name in view.by_name),
        pl.exclude("subject", "time_us", *view.by_name),
    )


def write(data_dir: Path, view: View, name: str, rows: pl.DataFrame) -> Path:
    path = offline_dir(data_dir, view.name) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as file:
        rows.write_parquet(file)
    return path


def delete(data_dir: Path, farm: Farm) -> None:
    for view in VIEWS.values():
        # The second pattern finds what a crash left half written.
        for pattern in (f"{farm.tenant}.{farm.name}.*", f".{farm.tenant}.{farm.name}.*"):
            for path in offline_dir(data_dir, view.name).glob(pattern):
                path.unlink(missing_ok=True)
