"""Today: the worklist, the lists and the barns. Also every alert of the past, and what people do with one."""

from fastapi import Response

from herdline.domain.errors import InvalidError
from herdline.gateway.pages.barn_cards import barn_cards
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, link, redirect
from herdline.service.herd.lives import LIST_MAX

_BARNS_SHOWN = 8
_LISTED_SHOWN = 5


@page("/farms/{farm}/today")
def today(visit: Visit) -> Response:
    barn, barns = visit.text("barn"), list(visit.call("Herds.ListBarns").barns)
    mine = visit.caller.person_id if visit.text("for") == "me" else ""
    worklist = visit.call("Alerts.GetWorklist", barn=barn, assignee=mine, page_size=1000)
    troubled = {alert.barn for alert in worklist.alerts if not alert.animal}
    shown = sorted((b for b in barns if barn in ("", b.name)), key=lambda b: b.name not in troubled)
    empty = not (barns or worklist.total or visit.call("Overview.SearchHerd", page_size=1).total)
    cards = barn_cards(visit, shown[:_BARNS_SHOWN])
    lists = visit.call("Lives.GetLists", barn=barn, page_size=_LISTED_SHOWN)
    return visit.render(
        "today", worklist=worklist, lists=lists, barns=barns, cards=cards, empty=empty, mine=mine
    )


@page("/farms/{farm}/lists")
def whole_lists(visit: Visit) -> Response:
    lists = visit.call("Lives.GetLists", barn=visit.text("barn"), page_size=LIST_MAX)
    return visit.render("lists", lists=lists, barns=visit.call("Herds.ListBarns").barns)


@page("/farms/{farm}/alerts")
def alerts(visit: Visit) -> Response:
    state = visit.text("state")
    found = visit.call(
        "Alerts.ListAlerts",
        states=[state] if state else [],
        kind=visit.text("kind"),
        page_size=50,
        page_token=visit.text("after"),
    )
    return visit.render("alerts", found=found)


@page("/farms/{farm}/alerts", "POST")
def update_alert(visit: Visit) -> Response:
    alert_id, done, note = visit.number("id"), visit.text("state"), visit.text("note") or None
    seen = visit.number("revision") if visit.text("revision") else None
    if done == "undone":
        visit.call("Alerts.UndoAlert", id=alert_id, revision=seen)
        return _back(visit, done=done)
    if done == "noted" and not note:
        raise InvalidError("write the note first")
    changes: dict[str, dict[str, object]] = {"noted": {}, "assigned": {"assignee": visit.text("assignee")}}
    snooze_h = visit.number("snooze_h") if done == "snoozed" else 0
    change = changes.get(done, {"state": done, "snooze_h": snooze_h or None})
    alert = visit.call("Alerts.UpdateAlert", id=alert_id, revision=seen, note=note, **change)
    changed = done != "noted" and alert.revision != seen
    return _back(visit, done=done, undo=changed and f"{alert_id}-{alert.revision}")


def _back(visit: Visit, **said: object) -> Response:
    back = visit.destination("back")
    return redirect(back + link("", **said).replace("?", "&" if "?" in back else "?"))
