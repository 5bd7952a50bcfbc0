"""The words that give a query's figure, order, behavior and event, and those that no query can honor.

The sentence model finds "most" and "least" alike, so these are read from the words themselves.
"""

import re

from herdline.domain.errors import InvalidError

_RUMINATION, _EATING = r"rumin\w*|cud\w*|chew\w*", r"eat\w*|ate|feed\w*|fed|appetite|intakes?"
_TIME = r"time|long\w*|hours|minutes"
_FALL = r"los[te]\w*|losing|loss\w*|drop\w*|fall\w*|fell|down|declin\w*|decreas\w*|reduc\w*|off"
_RISE = r"gain\w*|gr[eo]w\w*|put\w* on|ris[ei]\w*|rose|increas\w*|up|adg"
_LOW = r"least|lowest|less|fewest|bottom|worst|poorest|lightest|smallest|coldest|coolest|shortest|slowest|low"
_LOW += "|laziest|hardly|barely|little"
_HIGH = r"most|highest|more|top|best|greatest|biggest|largest|heaviest|hottest|warmest|longest|fastest|high"
_HIGH += "|sharpest|thirstiest|fevers?"
_FIGURES = {
    "rumination_min": _RUMINATION,
    "feeding_min": _EATING,
    "dmi_kg": "dmi|dry matter",
    "active_min": r"activ\w*|mov\w*|restless|laziest",
    "body_temp_c": r"temp\w*|hottest|warmest|coldest|coolest|fevers?",
    "water_l": r"water|dr[iau]nk\w*|thirst\w*",
    "weight_kg": r"weigh\w*|heaviest|lightest|gr[eo]w\w*|adg|daily gain",
    "milk_kg": r"milk\w*|yield\w*|produc\w*",
}
_CHANGES = {
    "rumination_min": "rumination_change_pct",
    "feeding_min": "feeding_change_pct",
    "weight_kg": "weight_change_kg",
}
_BEHAVIORS = {
    "rumination": _RUMINATION,
    "feeding": _EATING,
    "resting": r"rest|rest(?:ed|ing)|lying|lie|lay\w*",
}
_EVENTS = {
    "calving": r"calv(?:e|ed|ings?)|lamb(?:ed|ings?)?|kidd\w+|farrow\w*|births?|freshen\w*",
    "insemination": r"insemin\w*|ai|ai'd|bred|breedings?|served|services?|mated|matings?",
    "pregnancy_check": r"preg\w*(?: diagnos\w+)?|pd|scann\w+|in calf",
    "dry_off": r"dr(?:y|ied|ying)[ -]?offs?|dried",
    "diagnosis": r"(?<!pregnancy )diagnos\w+",
    "treatment": r"treat\w*|medic\w+|drugs?|antibiotics?",
    "regrouping": r"regroup\w*|moved",
    "vaccination": r"vaccin\w+|jabs?",
    "trimming": r"trim\w*",
    "cleaning": r"clean\w*",
    "shearing": r"shear\w*|shorn",
}
_CANNOT = {
    r"will|tomorrow|next|due|forecast\w*|predict\w*|expect\w*|going to": "the future",
    r"compare|versus|vs|correlat\w+|relationship|affects?|effect": "comparisons",
    r"heifers|calves|lambs|bulls|steers|rams|(?:dry|fresh|pregnant|young|old) cows": "a part of the herd",
    r"except|excluding|besides|other than|(?:apart|aside) from": "all but some animals",
    r"^(?:please |can you )?(?:log|record|add|set|schedule|book|remove|delete|move|close|snooze|turn|change"
    r"|mark|send|remind|order|assign|rename|update) (?!of|for|in|me (?:on|about))": "changing anything",
    r"should (?!i |we )|how (?:do|can|should) (?:i|we|you)|how to|what causes"
    r"|why(?!.*(?:alert|flag|list))": "causes or advice",
}
_TOPICS = {
    "time_budget": rf"{_TIME}|do|doing|up to|behavio\w+|activ\w+|spen[dt]\w*|graz\w+|walk\w*|stand\w*|"
    + "|".join(_BEHAVIORS.values()),
    "barn_conditions": r"temp\w*|hot|warm\w*|cold|cool|chilly|freez\w+|humid\w*|damp|stuffy|air|thi|co2|nh3|carbon"
    r"|ammonia|gas\w*|\w*climat\w+|conditions|environment\w*|ventilat\w+|heat (?:stress|load|index)|degrees",
    "quiet_sensors": r"quiet|silent|stop\w*|work\w*|off\w*|online|down|dead|died|broke\w*|fault\w*|fail\w*|miss\w*|lost"
    r"|drop\w*|status|ok|okay|send\w*|report\w*|transmit\w*|data|signal|heard|respond\w*|\w*connect\w*",
    "heats": r"heats?|o?estr\w+|bulling|season|cycling|breed|bred|ai|insemin\w+|serv\w+|mount\w*",
    "milk": rf"{_FIGURES['milk_kg']}|giv\w+|gave|tank|\w*fat|protein|scc|cells?",
}
"""A question for one of these queries has one of its words."""
_NOT = r"not|never|no|without|\w+n't|(?:has|have|did|is|are|was)nt|yet to"


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE))


def _named(terms: dict[str, str], text: str) -> list[str]:
    return [name for name, pattern in terms.items() if _has(pattern, text)]


def refuse_limits(text: str) -> None:
    """Before names are taken, or the 40 of "over 40 kg" would be an animal."""
    if _has(r"(?:than|over|under|above|below|least) \d+|\d+ ?(?:kg|lbs?|l|lit\w+|degrees|percent)", text):
        raise InvalidError("no query takes a number as a limit; ask who is lowest or highest")


def refuse_the_impossible(text: str) -> None:
    for pattern, what in _CANNOT.items():
        if _has(pattern, text):
            raise InvalidError(f"no query answers questions about {what}; try a ready question")


def arguments(query: str, text: str) -> dict[str, str] | None:
    """What the words add to this query, or None if they do not fit it."""
    figures, events = _named(_FIGURES, text), _named(_EVENTS, text)
    if query in _TOPICS and not _has(_TOPICS[query], text):
        return None
    if query in ("events", "heats", "milk", "rank_animals") and _has(_NOT, text):
        return None
    if query == "rank_animals":
        return _ranking(text, figures)
    if query == "time_budget":
        behaviors = _named(_BEHAVIORS, text)
        if {"water_l", "body_temp_c", "weight_kg", "milk_kg", "dmi_kg"} & set(figures):
            return None
        return {"behavior": behaviors[0]} if len(behaviors) == 1 else {}
    if query == "events":
        return {"event": events[0]} if len(events) == 1 else {}
    unfit = {
        "milk": _has("who|whose|which (?:cows?|animals?)", text) or bool(_ranking(text, figures)),
        "open_alerts": bool(_ranking(text, figures)),
        "daily_figures": "milk_kg" in figures,
        "weight_change": "milk_kg" in figures,
        "heats": _has("stress", text),
    }
    return None if unfit.get(query) or (events and query != "heats") else {}


def _ranking(text: str, figures: list[str]) -> dict[str, str] | None:
    if "feeding_min" in figures and _has("dmi|dry matter|water", text):
        figures.remove("feeding_min")
    low, high, fall, rise = (_has(words, text) for words in (_LOW, _HIGH, _FALL, _RISE))
    if len(figures) != 1 or (low and high) or (fall and rise):
        return None
    figure = figures[0]
    if figure == "weight_kg" and _has(r"gr[eo]w\w*|adg", text):
        rise = not fall
    if fall or rise:
        # The least loss is the highest change.
        order = "lowest" if fall != low else "highest"
        return {"figure": _CHANGES[figure], "order": order} if figure in _CHANGES else None
    if not (low or high):
        return None
    if _has("usual|normal", text):
        figure = _CHANGES.get(figure, "") if figure != "weight_kg" else ""
    elif figure == "feeding_min" and not _has(_TIME, text):
        figure = "feed_kg"
    return {"figure": figure, "order": "lowest" if low else "highest"} if figure else None
