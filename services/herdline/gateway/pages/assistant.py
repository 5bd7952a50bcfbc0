"""The assistant: a question in words, or a ready one, answered with the table that it rests on."""

from fastapi import Response

from herdline.domain.errors import HerdlineError, UnauthenticatedError
from herdline.gateway.errors import status_of
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit
from herdline.v1 import assistant_pb2 as pb


@page("/farms/{farm}/assistant")
@page("/farms/{farm}/assistant", "POST")
def assistant(visit: Visit) -> Response:
    filters = {name: visit.text(name) for name in ("animal", "barn", "behavior")}
    filters |= {"first_day": visit.text("from"), "last_day": visit.text("to")}
    answer, problem, status = None, "", 200
    try:
        if query := visit.text("query"):
            ranking = {"figure": visit.text("figure"), "order": visit.text("order")}
            table = visit.call("Assistant.RunQuery", query=query, **filters, **ranking)
            answer = pb.Answer(tables=[table])
        elif visit.form:
            answer = visit.call("Assistant.Ask", question=visit.text("question"), **filters)
    except UnauthenticatedError:
        raise
    except HerdlineError as error:
        problem, status = str(error), status_of(error).http
    offer, barns = visit.call("Assistant.ListQueries"), visit.call("Herds.ListBarns").barns
    return visit.render("assistant", status, offer=offer, barns=barns, answer=answer, problem=problem)
