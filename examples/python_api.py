"""Estimate feed intake from weights and water, with data frames.

python examples/python_api.py FOLDER
python examples/python_api.py http://127.0.0.1:8080 KEY
"""

import sys

import numpy as np
import pandas as pd

import herdline

# Made-up steers, up to the day before yesterday. Only the first eight have their feed weighed.
random = np.random.default_rng(0)
days = pd.date_range(end=pd.Timestamp.today().normalize() - pd.Timedelta(days=2), periods=21)
herd = pd.DataFrame(index=pd.MultiIndex.from_product([range(101, 111), days], names=["animal", "time"]))
herd["weight_kg"] = (random.uniform(300, 450, (10, 1)) + np.arange(21)).ravel()
herd["water_l"] = random.normal(35, 6, len(herd))
herd["dmi_kg"] = 0.02 * herd["weight_kg"] + 0.1 * herd["water_l"] + random.normal(0, 0.2, len(herd))

with herdline.connect(*sys.argv[1:], frames="pandas") as herds:
    farm = herds.create_farm("steers", "America/Chicago")
    farm.send(herd[["weight_kg"]])
    farm.send(herd[["water_l"]], period="1d")
    farm.send(herd.loc[:108, ["dmi_kg"]], period="1d")

    print(farm.features("animal_daily", "101")[["time", "water_l", "water_l_mean_3d"]].tail(3))
    for title, table in farm.evaluate("intake", settings={"trees": 8}).tables.items():
        print(title, table.iloc[:, :6], sep="\n")
    print(farm.train("intake", settings={"trees": 8}).outcome)
    print(farm.predictions("intake", ["109", "110"]).groupby("subject").tail(1))
