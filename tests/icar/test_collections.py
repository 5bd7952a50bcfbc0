"""What each collection becomes, in Herdline's units."""

from pytest import approx

from tests.icar.system import System, ago, cow, event, resource, statistic, summary, tag, weight


def amount(value, unit):
    return {"value": value, "unitCode": unit}


def test_measurements_are_converted(site, standard):
    def visit(hours, **fields):
        times = {"feedingStartingDateTime": ago(hours), "feedVisitDuration": amount(2.5, "MIN")}
        return event("FeedIntake", 1, 0, **times, **fields)

    def feed(quantity, pct):
        return {
            "feedId": {"scheme": "com.example", "id": "a"},
            "feedConsumption": quantity,
            "dryMatterPercentage": pct,
        }

    def milk(**values):
        return [{"characteristic": name, "value": value} for name, value in values.items()]

    system = System(site, standard)
    system.store("animals", cow(1))
    pounds = event("Weight", 1, 5, weight={"measurement": 1000, "units": "LBR"}, device={"serial": "scale-1"})
    assert system.call("POST", "weights", pounds).keys() - pounds.keys() == {"id"}
    assert system.stored("weights", "weight_kg", "device") == [("1", 5, approx(453.59237), "scale-1")]

    feeds = [feed(amount(3, "KGM"), 40), feed(amount(1000, "GRM"), 80)]
    ration = {"rationId": "a", "feedConsumption": amount(4.5, "KGM"), "dryMatterPercentage": 48}
    system.store(
        "feed-intakes", visit(4, consumedFeed=feeds), visit(3, consumedFeed=feeds, consumedRation=ration)
    )
    assert system.stored("feed", "feed_kg", "dry_matter_pct", "duration_s") == [
        ("1", 4, 4, 50, 150),
        ("1", 3, 4.5, 48, 150),
    ]

    quarters = [{"icarQuarterCharacteristics": milk(AVGCOND=value)} for value in ("5.0", "6.0", "0")]
    fields = {
        "milkingStartingDateTime": ago(2),
        "milkingMilkWeight": amount(14.5, "KGM"),
        "quarterMilkings": quarters,
    }
    system.store(
        "milking-visits",
        event("MilkingVisit", 1, 0, milkCharacteristics=milk(SCC="150", FAT="4.2", BLOOD="false"), **fields),
    )
    columns = "milk_kg", "somatic_cells_per_ml", "fat_pct", "conductivity_mscm"
    assert system.stored("milk", *columns) == [("1", 2, 14.5, 150_000, 4.2, 5.5)]


def test_a_summary_keeps_what_can_be_used_and_says_what_it_left_out(site):
    system, temp = (
        System(site, timezone="Europe/London"),
        {"scheme": "herdline.activity", "id": "body_temp_c"},
    )
    statistics = [
        statistic(3, "RuminationTime", 1200, unit="SEC"),
        statistic(3, "RestingTime", 15),
        statistic(3, "InactiveTime", 30),
        statistic(3, temp, 102.2, unit="FAH", aggregation="Average"),
        statistic(0, "RuminationTime", 460, duration="P1D", startDateTime="2026-03-29T00:00:00Z"),
        statistic(2, "RuminationTime", 4, isIncomplete=True),
        statistic(2, "EatingTime", 9, aggregation="Max"),
        statistic(2, "StandingTime", 9),
        statistic(200, "StepCount", 9000, duration="P1W"),
        statistic(1, "LyingTime", 75),
    ]
    (said,) = system.send("observation-summary-metrics", summary(1, statistics))
    assert said.count("Warning") == 5 and "incomplete" in said and "does not fit" in said
    stored = system.stored("activity", "period_s", "rumination_min", "resting_min", "body_temp_c")
    assert [row[2:] for row in stored] == [(23 * 3600, 460, None, None), (3600, 20, 15, approx(39))]


def test_reproduction_and_health_events_give_her_stage_and_her_withholding(site, standard):
    system = System(site, standard)
    system.store("animals", cow(1), cow(2))
    medicine = {
        "identifier": {"scheme": "com.example", "id": "7"},
        "family": "Veterinary Supplies",
        "name": "Penicillin",
    }
    withdrawals = [
        {"productType": product, "endDate": ago(-24 * days)}
        for product, days in (("Milk", 4), ("Milk", 2), ("Meat", 9))
    ]
    treatment = {
        "medicine": medicine,
        "dose": {"doseQuantity": 12.5, "doseUnits": "MLT"},
        "withdrawals": withdrawals,
    }
    course = {
        "startDate": ago(6),
        "medicine": medicine,
        "withdrawals": withdrawals[:1],
        "planOrActual": "Actual",
    }
    sent = {
        "parturitions": event("ReproParturition", 1, 3000, calvingEase="EasyAssisted"),
        "heats": event("ReproHeat", 1, 1500, commencementDateTime=ago(1505)),
        "inseminations": event("ReproInsemination", 1, 1490, inseminationType="Insemination"),
        "pregnancy-checks": event("ReproPregnancyCheck", 1, 500, result="Multiple"),
        "diagnoses": event(
            "Diagnosis", 1, 3, diagnoses=[{"name": "Mastitis", "site": "LF"}, {"name": "Ketosis"}]
        ),
        "treatments": event("Treatment", 1, 2, remark="By Ann", **treatment),
        "repro-status-observations": event("ReproStatusObserved", 2, 90, observedStatus="Pregnant"),
        "drying-offs": event("MilkingDryOff", 2, 80),
        "abortions": event("ReproAbortion", 2, 70),
        "do-not-breeds": event("ReproDoNotBreed", 2, 60, doNotBreed=True),
        "health-status": event("HealthStatusObserved", 2, 50, observedStatus="ToBeCulled"),
        "treatment-programs": event(
            "TreatmentProgram", 2, 7, diagnoses=[{"name": "Metritis"}], courses=[course]
        ),
    }
    for collection, one in sent.items():
        system.store(collection, one)
    system.store("inseminations", event("ReproInsemination", 2, 40, inseminationType="RunWithBull"))
    system.store("pregnancy-checks", event("ReproPregnancyCheck", 2, 30, result="Unknown"))
    system.store("heats", event("ReproHeat", 1, 400, certainty="Suspect"))
    assert system.stored("events", "event", "state", "note") == [
        ("1", 3000, "calving", None, "easy assisted"),
        ("1", 1505, "estrus", None, None),
        ("1", 1490, "insemination", None, "insemination"),
        ("1", 500, "pregnancy_check", "pregnant", None),
        ("1", 400, "suspected heat", None, None),
        ("1", 3, "diagnosis", None, "Ketosis"),
        ("1", 3, "diagnosis", None, "Mastitis; LF"),
        ("1", 2, "treatment", "Penicillin", "By Ann"),
        ("2", 90, "pregnancy_check", "pregnant", None),
        ("2", 80, "dry_off", None, None),
        ("2", 70, "abortion", None, None),
        ("2", 60, "do not breed", None, None),
        ("2", 50, "health status", "to be culled", None),
        ("2", 40, "run with bull", None, "run with bull"),
        ("2", 30, "inconclusive pregnancy check", None, None),
        ("2", 7, "diagnosis", None, "Metritis"),
        ("2", 6, "treatment", "Penicillin", "course"),
    ]
    doses = [
        row for row in system.stored("events", "dose", "milk_withheld_days", "meat_withheld_days") if row[3]
    ]
    assert doses == [("1", 2, "12.5 mL", 4, 9), ("2", 6, None, 4, None)]
    life = system.farm.call("Lives.ListLives", subjects=["1"]).ListFields()[0][1][0]
    assert (life.stage, life.milk_withheld_until.ToJsonString()) == ("pregnant", "2026-06-20T00:00:00Z")


def test_the_herds_records_are_taken_in_the_standards_form(site, standard):
    system, breed = System(site, standard), {"scheme": "icar.breed-3", "id": "HOL"}
    system.store(
        "animals", cow(1, birthDate="2022-03-01T00:00:00Z", primaryBreed=breed), cow(2, gender="MaleNeuter")
    )
    here = {"scheme": "uk.cph", "id": "34/123/1234"}
    system.store("births", event("MovementBirth", 3, 48, location=here, animalDetail=cow(3)))
    system.store("arrivals", event("MovementArrival", 4, 40, animalDetail=cow(4)))
    system.store(
        "departures", event("MovementDeparture", 2, 30, departureKind="Sale", departureReason="LegOrClaw")
    )
    system.store("deaths", event("MovementDeath", 4, 20, deathReason="Accident"))
    system.store("devices", resource("Device", id="17", serial="scale-1"))
    assert {name: (a.sex, a.breed, a.birth_date, a.left_reason) for name, a in system.animals().items()} == {
        "1": ("female", "HOL", "2022-03-01", ""),
        "2": ("male", "", "", "sale: leg or claw"),
        "3": ("female", "", "2026-06-13", ""),
        "4": ("female", "", "", "died: accident"),
    }
    assert [device.name for device in system.farm.call("Herds.ListDevices").devices] == ["scale-1"]


def test_a_bad_resource_is_refused_by_itself_and_with_its_cause(site, standard):
    system = System(site, standard)
    elsewhere = {"scheme": "uk.cph", "id": "99/999/9999"}
    bad = {
        "weight_kg 9000.0 is outside": weight(1, 1, 9000),
        "in the future": weight(1, -5, 500),
        "weight.measurement: Input should be a valid number": weight(1, 1, True),
        "weight.units: Input should be 'KGM'": event(
            "Weight", 1, 1, weight={"measurement": 5, "units": "STI"}
        ),
        'eventDateTime: the text "2026-06-15T08:00:00" is not a time with an offset': weight(
            1, 1, 500, eventDateTime="2026-06-15T08:00:00"
        ),
        "animal.id: String should match": weight(1, 1, 500, animal={"scheme": "a", "id": "b\0"}),
        "names no animal": weight(1, 1, 500, animal={"scheme": "a", "id": " "}),
        "is not this farm's": weight(1, 1, 500, location=elsewhere),
        "needs the meta.sourceId": {"meta": {"isDeleted": True}},
        "the resource: Input should be a valid dictionary": 5,
    }
    good, *said = system.send("weights", weight(1, 2, 500), *bad.values(), status=207, checked=False)
    assert good == "" and system.stored("weights", "weight_kg") == [(tag(1)["id"], 2, 500)]
    assert [(cause, one) for cause, one in zip(bad, said, strict=True) if cause not in one] == []
    assert len(system.farm.call("Readings.ListRejects").rejects) == len(bad)
    assert system.send("weights", weight(1, 1, 9000), status=400)[0].startswith("Error")
    assert system.call("POST", "weights", weight(1, 1, 9000), 400)["errors"][0]["status"] == 400
    assert system.send("weights") == []
    assert "10,000 resources" in system.send("weights", *[{}] * 10_001, status=413, checked=False)[0]
    assert "feed-intakes" in system.call("POST", "rations", {}, 404, checked=False)["errors"][0]["detail"]
    url = "/icar/batches/locations/uk.cph/34%2F123%2F1234/weights"
    bodies = b"[", b"{}", b"[NaN]", b"\xef\xbb\xbf[]"
    assert [system.request("POST", url, content=body).status_code for body in bodies] == [400, 400, 400, 200]
