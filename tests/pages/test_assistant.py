import json
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from herdline.domain.errors import InvalidError, NotEnoughDataError, NotFoundError, UnavailableError
from herdline.runtime.settings import Settings, load_settings
from herdline.service.core import Call
from tests.pages.visiting import open_site, words


def calls(name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {
        "content": None,
        "tool_calls": [{"id": "a1", "type": "function", "function": {"name": name, "arguments": text}}],
    }


YESTERDAY = calls("time_budget", {"animal": "ewe 12", "first_day": "yesterday"})
TRICKLE = object()


class Endpoint(BaseHTTPRequestHandler):
    """Gives the server's `script` in turn: a message, a status, raw bytes, or an answer that never ends.

    Like hosted reasoning models, it refuses `max_tokens` and `temperature`.
    """

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append({"path": self.path, "key": self.headers["Authorization"], **body})
        step = 400 if {"max_tokens", "temperature"} & set(body) else self.server.script.pop(0)
        self.send_response(step if isinstance(step, int) else 200)
        self.end_headers()
        while step is TRICKLE and not self.server.done.wait(0.02):
            self.connection.send(b" ")
        if isinstance(step, dict):
            step = json.dumps({"choices": [{"message": {"role": "assistant", **step}}]}).encode()
        self.wfile.write(step if isinstance(step, bytes) else b"the operator's secret")

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.seen, server.script, server.done = [], [], threading.Event()
        server.handle_error = lambda *_: None
        server.settings = {
            "assistant_url": f"http://127.0.0.1:{server.server_port}/v1",
            "assistant_model": "small",
        }
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.done.set()
        server.shutdown()


@pytest.fixture
def ask(site, stocked, endpoint):
    def ask(*script, settings=(), caller=stocked.farm.caller, **filters):
        endpoint.script += script
        service = replace(site.rig.service, settings=Settings(**{**endpoint.settings, **dict(settings)}))
        return Call(service, caller).ask(
            "Assistant.Ask", farm="north", question="What did ewe 12 do?", **filters
        )

    return ask


def cells(table):
    return [list(row.cells) for row in table.rows]


def test_an_answer_comes_with_the_table_that_the_model_was_shown(ask, endpoint):
    answer = ask(YESTERDAY, {"content": "She mostly rested."}, settings={"assistant_key": "k"})

    (table,) = answer.tables
    assert (answer.text, table.title) == ("She mostly rested.", "What ewe-12 did, Sun 14 Jun 2026")
    assert cells(table) == [
        ["resting", "10 h", "45%"],
        ["rumination", "8 h", "36%"],
        ["feeding", "4 h", "18%"],
    ]
    first, second = endpoint.seen
    assert (first["path"], first["key"], first["model"]) == ("/v1/chat/completions", "Bearer k", "small")
    assert "Monday 2026-06-15" in first["messages"][0]["content"]
    shown = second["messages"][-1]
    assert (shown["tool_call_id"], json.loads(shown["content"])["table"][1:]) == ("a1", cells(table))


def test_a_tool_call_is_sent_back_with_the_fields_that_it_came_with(ask, endpoint):
    signed = [{**YESTERDAY["tool_calls"][0], "extra_content": {"google": {"thought_signature": "abc"}}}]
    ask({"tool_calls": signed, "reasoning_content": "Hm.", "refusal": None}, {"content": "."})
    sent_back = endpoint.seen[1]["messages"][-2]
    assert sent_back == {"role": "assistant", "tool_calls": signed, "reasoning_content": "Hm."}


def test_the_pages_filters_fill_what_the_question_leaves_out(ask):
    page = {
        "animal": "ewe-9",
        "first_day": "2026-06-12",
        "last_day": "2026-06-13",
        "behavior": "rumination_min",
    }
    (table,) = ask(calls("time_budget", {}), {"content": "."}, **page).tables
    assert (table.title, cells(table)[0][:2]) == (
        "What ewe-9 did, Fri 12 Jun 2026 to Sat 13 Jun 2026",
        ["rumination", "24 h"],
    )
    assert ask(YESTERDAY, {"content": "."}, **page).tables[0].title == "What ewe-12 did, Sun 14 Jun 2026"


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (calls("Farms.DeleteFarm", {}), "there is no query"),
        (calls("time_budget", "{not json"), "JSON object"),
        (calls("time_budget", {"animal": ["ewe-12"]}), "JSON object"),
        (calls("time_budget", '{"animal": "\\ud800"}'), "JSON object"),
        (calls("time_budget", {"animal": "ewe-12", "farm": "south"}), "takes no 'farm'"),
        (calls("time_budget", {"animal": "ewe 13"}), "no animal 'ewe 13'"),
        (calls("time_budget", {"animal": 12, "first_day": "last week"}), "not a date"),
        (calls("time_budget", {"animal": 12, "first_day": "2020-01-01", "last_day": "today"}), "92 days"),
        (calls("rank_animals", {"figure": "1; DROP TABLE farms"}), "cannot be sorted"),
    ],
)
def test_a_bad_tool_call_is_told_why_and_may_try_again(ask, endpoint, bad, told):
    assert len(ask(bad, YESTERDAY, {"content": "."}).tables) == 1
    assert told in json.loads(endpoint.seen[1]["messages"][-1]["content"])["error"]


def test_words_that_rest_on_no_table_are_withheld(ask):
    with pytest.raises(NotEnoughDataError, match="chose no query"):
        ask({"content": "She grazed all day."})
    with pytest.raises(NotEnoughDataError, match="no animal 'rex'"):
        ask(calls("time_budget", {"animal": "rex"}), {"content": "Rex grazed all day."})


def test_a_model_that_never_stops_calling_is_cut_off(ask, endpoint):
    assert len(ask(*[YESTERDAY] * 9).tables) == 1
    assert [request["tool_choice"] for request in endpoint.seen] == ["required", "auto", "auto", "none"]


@pytest.mark.parametrize(
    ("step", "said"),
    [(500, "status 500"), (401, "status 401"), (b"<html>", "not a chat"), (b'{"choices": []}', "not a chat")],
)
def test_an_endpoints_failure_is_a_clear_error_that_does_not_quote_it(ask, step, said):
    with pytest.raises(UnavailableError, match=said) as caught:
        ask(step)
    assert "secret" not in str(caught.value) and "127.0.0.1" not in str(caught.value)


def test_an_answer_that_trickles_in_meets_the_time_limit(ask):
    with pytest.raises(UnavailableError, match=r"no answer in 0\.3 s"):
        ask(TRICKLE, settings={"assistant_timeout_s": 0.3})


def test_an_endpoint_that_is_down_is_reported(ask):
    with socket.socket() as silent, pytest.raises(UnavailableError, match="could not be reached"):
        silent.bind(("127.0.0.1", 0))
        ask(settings={"assistant_url": f"http://127.0.0.1:{silent.getsockname()[1]}"})


def test_the_table_is_still_given_when_the_model_fails_after_it(ask):
    answer = ask(YESTERDAY, 503)
    assert (answer.text, len(answer.tables)) == ("", 1)


def test_queries_have_the_callers_rights(ask, endpoint, stocked, visitor):
    with pytest.raises(NotFoundError):
        ask(caller=replace(stocked.farm.caller, farms=frozenset({"south"})))
    assert not endpoint.seen
    with pytest.raises(NotEnoughDataError, match="no animal 'ewe 12'"):
        ask(YESTERDAY, {"content": "."}, caller=visitor.farm.caller)


def test_with_no_endpoint_the_same_queries_are_ready_questions(stocked):
    with pytest.raises(InvalidError, match="no language model"):
        stocked.farm.call("Assistant.Ask", question="Who is ill?")
    page = stocked.get("assistant").text
    assert 'name="question"' not in page and "herdline assistant fetch" in page
    answers = {
        ready.question: words(
            stocked.post(
                "assistant",
                query=ready.query,
                figure=ready.figure,
                order=ready.order,
                animal="12",
                barn="east",
            )
        )
        for ready in stocked.farm.call("Assistant.ListQueries").questions
    }
    assert "ewe-12 spent the most time on resting: 9 h 10 min" in answers["What did this animal mostly do?"]
    assert "water 5.0 L, weight 61.5 kg" in answers["How much did this animal drink, eat and weigh?"]
    assert "ewe-12 is lowest, at 5.0 L" in answers["Who drank least?"]
    assert "No animal has this figure" in answers["Who has the highest temperature?"]
    assert "THI 80 80 80 80" in answers["How was the air in this barn?"]
    assert "the very same values" in answers["What needs attention now?"]
    assert "0 of 7 are quiet" in answers["Which sensors have gone quiet?"]


def test_a_number_that_fits_two_animals_is_not_guessed(farm):
    farm.send(drain=False, animals=[{"animal": name} for name in ("ewe-012", "ram-12", "ewe-112")])
    assert "ewe-012" in farm.call("Assistant.RunQuery", query="time_budget", animal="Ewe 12").title
    with pytest.raises(InvalidError, match="could be ewe-012 or ram-12"):
        farm.call("Assistant.RunQuery", query="time_budget", animal="number 12")


def test_the_page_shows_the_models_words_as_text(tmp_path, endpoint):
    endpoint.script += [calls("open_alerts", {}), {"content": "<script>alert(1)</script>"}, 500]
    with open_site(tmp_path, **endpoint.settings) as site:
        visitor = site.visitor(site.farm())
        page = visitor.post("assistant", question="Who is ill?")
        assert "&lt;script&gt;alert(1)" in page.text and "Nothing is being watched" in page.text
        failed = visitor.post("assistant", question="Who is ill?")
        assert failed.status_code == 503 and 'value="Who is ill?"' in failed.text


def test_an_endpoint_needs_a_model():
    with pytest.raises(InvalidError, match="HERDLINE_ASSISTANT_MODEL"):
        load_settings(assistant_url="http://127.0.0.1:1/v1")
