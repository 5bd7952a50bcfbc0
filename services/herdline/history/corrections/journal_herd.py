"""The journal's entries for the herd's tables.

A row of `animals` can do much beside setting values: join two ids, replace a tag, or pass a number on to a calf.
So its entries are made by comparing the tables before and after, whatever did the writing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.time import FOREVER_US
from herdline.history.corrections import imports, journal, journal_rows
from herdline.history.corrections.journal import Entry
from herdline.history.corrections.journal_rows import Reversal, key_names
from herdline.history.farm_history import Tx
from herdline.history.herd import herds, identities
from herdline.history.herd.herd_tables import TABLES, animal_ids, former_ids, put
from herdline.history.herd.herds import TRAITS
from herdline.history.schema import assignments, sources, stays, subjects

TARGETS = {table.name: table for table in TABLES}
_ANIMAL = Subject.ANIMAL.value


@contextmanager
def watching(tx: Tx, animals: pl.DataFrame) -> Iterator[None]:
    """The block stores this table of the `animals` kind."""
    before = herds.load(tx).stored
    yield
    if not (tx.import_number or TARGETS.keys() & tx.state.imported):
        return
    herd = herds.load(tx)
    given = _given(herd, animals)
    for name, table in TARGETS.items():
        old, new, keys = before[name], herd.stored[name], key_names(table)
        stated = given.get(name, new.clear()).unique(keys, keep="last")
        if not tx.import_number:
            if name not in tx.state.imported or stated.is_empty():
                continue
            # This write is never undone. It matters only where it may repeat a value of an import.
            old = new = new.join(stated.join(old, keys, "semi"), keys, "semi")
        elif table is subjects:
            # A subject's row is never deleted: a new one is taken to have been there, with only its name.
            old = pl.concat([old, new.join(old, keys, "anti").select(*keys, "name")], how="diagonal")
        if len(entry := journal_rows.of_change(table, old, new, stated)):
            journal.add(tx, name, 0, FOREVER_US, journal_rows.encode(entry))


def _given(herd: Herd, animals: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The values that the rows state or imply, by table. A weekly list states most of them again, unchanged."""
    names, barns = herds.animal_names(herd), herd.names[Subject.BARN].ids
    ids = [names.tags.get(eid) or names.ids[name] for name, eid in animals.select("animal", "eid").rows()]
    rows = animals.with_columns(
        animal_id=pl.Series(ids, dtype=pl.Int64),
        barn_id=pl.Series([barns.get(name) for name in animals["barn"]], dtype=pl.Int64),
        start_us=pl.col("time_us").fill_null(0),
        parity_us=pl.when(pl.col("parity").is_not_null()).then(herd.animals["parity_us"][ids]),
    )
    last_given = pl.all().drop_nulls().last()
    traits = rows.select(*TRAITS, "parity_us", subject=pl.lit(_ANIMAL), id="animal_id")
    stay_values = pl.col("left_us", "barn_id", "production_system")
    stay_rows = rows.filter(pl.any_horizontal(stay_values.is_not_null(), pl.col("time_us").is_not_null()))
    # A tag implies the readings that it joined to its animal, and that her number was passed on to her.
    tagged = rows.drop_nulls("eid")
    passed_on = herd.former_ids.filter(pl.col("name").is_in(tagged["animal"].implode()))
    texts = pl.concat([tagged["eid"], passed_on["name"]]).implode()
    renamed = herd.stored[subjects.name].filter(
        pl.col("id").is_in(passed_on["animal_id"].implode()), subject=_ANIMAL
    )
    records = pl.concat([traits, renamed.select("subject", "id", "name")], how="diagonal")
    return {
        subjects.name: records.group_by("subject", "id").agg(last_given),
        stays.name: stay_rows.select("animal_id", "start_us", stay_values)
        .group_by("animal_id", "start_us")
        .agg(last_given),
        former_ids.name: passed_on,
        animal_ids.name: herd.stored[animal_ids.name].filter(pl.col("name").is_in(texts)),
        **{
            table.name: herd.stored[table.name]
            .filter(pl.col("named").is_in(texts))
            .select(*key_names(table), "subject_id")
            for table in (sources, assignments)
            if len(tagged)
        },
    }


def reversal(tx: Tx, entry: Entry, for_real: bool) -> Reversal:
    """With `for_real` it is made, and `mend` must follow before the transaction ends."""
    table = TARGETS[entry.target]
    change = journal_rows.reversal(tx, table, entry, lambda _: herds.load(tx).stored[table.name], for_real)
    if for_real:
        journal_rows.apply(tx, table, change)
        herds.changed(tx)
    return change


def mend(tx: Tx, before: Herd, import_number: int) -> None:
    """Bring what was written after an import into line with a herd that never had it."""
    _settle_shared_names(tx)
    # Readings that have since come under a tag went to the animal that the import gave it to.
    was, now = herds.animal_names(before).ids, herds.animal_names(herds.load(tx)).ids
    moved = pl.DataFrame(
        [(text, number) for text, number in was.items() if now.get(text) != number],
        {"named": pl.String, "subject_id": pl.Int64},
        orient="row",
    )
    for table in (sources, assignments):
        keys = before.stored[table.name].filter(subject=_ANIMAL).join(moved, moved.columns, "semi")
        if len(rows := herds.load(tx).stored[table.name].join(keys, key_names(table), "semi")):
            with imports.inventing(tx, import_number):
                ids = herds.register_subjects(tx, Subject.ANIMAL, rows["named"])
            put(tx, table, rows.with_columns(subject_id=pl.Series([ids[text] for text in rows["named"]])))
    herd = herds.load(tx)
    barn_is_gone = ~herd.names[Subject.BARN].exists[herd.stay_rows["barn_id"].fill_null(0).to_numpy()]
    put(tx, stays, herd.stay_rows.filter(barn_is_gone).with_columns(barn_id=pl.lit(None, pl.Int64)))


def _settle_shared_names(tx: Tx) -> None:
    """A sold animal has her number back. The calf who had it goes, or gets another if she has a record since."""
    herd = herds.load(tx)
    name = pl.col("name")
    calves = herd.stored[subjects.name].filter(subject=_ANIMAL).filter(name != "", ~name.is_first_distinct())
    if len(calves):
        is_bare = pl.Series(identities.bare(herd)[calves["id"].to_numpy()])
        other = pl.when(is_bare).then(pl.lit("")).otherwise(pl.format("{} (no. {})", name, "id"))
        herds.put_subjects(tx, Subject.ANIMAL, calves.select("id", name=other))
