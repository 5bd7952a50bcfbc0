"""Today: the worklist, the lists and the barns. Also every alert of the past, and what people do with one."""

from fastapi import Response

from herdline.gateway.pages.barn_cards import barn_cards
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, link, redirect
from herdline.service.herd.lives import LIST_MAX

_BARNS_SHOWN = 8
_LISTED_SHOWN = 5


@page("/farms/{farm}/today")
def today(visit: Visit) -> Response:
    barn, barns = visit.text("barn"), list(visit.call("Herds.ListBarns").barns)
    worklist = visit.call("Alerts.GetWorklist", barn=barn, page_size=1000)
    troubled = {alert.barn for alert in worklist.alerts if not alert.animal}
    shown = sorted((b for b in barns if barn in ("", b.name)), key=lambda b: b.name not in troubled)
    empty = not (barns or worklist.total or visit.call("Overview.SearchHerd", page_size=1).total)
    cards = barn_cards(visit, shown[:_BARNS_SHOWN])
    lists = visit.call("Lives.GetLists", barn=barn, page_size=_LISTED_SHOWN)
    return visit.render("today", worklist=worklist, lists=lists, barns=barns, cards=cards, empty=empty)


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
    alert_id, done = visit.number("id"), visit.text("state")
    change: dict[str, object] = {"state": done, "snooze_h": visit.number("snooze_h") or None}
    if done == "noted":
        alert = visit.call("Alerts.GetAlert", id=alert_id)
        left_h = -visit.calendar.age_s(alert.snoozed_until) / 3600
        change = {"state": alert.state, "snooze_h": left_h if left_h > 0 else None}
    visit.call(
        "Alerts.UpdateAlert", id=alert_id, note=visit.text("note") if "note" in visit.form else None, **change
    )
    back, said = (
        visit.destination("back"),
        link("", done=done, undo=done not in ("open", "noted") and alert_id),
    )
    return redirect(back + said.replace("?", "&" if "?" in back else "?"))
