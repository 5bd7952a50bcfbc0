"""Phone and chat channels: any URL of a web service that the Apprise library knows.

A tenant chooses the URL and so what answers it. Each call therefore runs in a confined process, which is killed when
its time is up. They are forked from one server that has loaded Apprise, since loading takes a second.
"""

import multiprocessing
import threading
from multiprocessing.connection import Connection

from herdline.alerts.addresses import URL_CHARS_MAX, Networks
from herdline.alerts.notify.messages import Message
from herdline.domain.errors import HerdlineError, InvalidError, UnavailableError
from herdline.runtime.settings import Settings

AT_ONCE = 16
_START_S = 30
_places = threading.BoundedSemaphore(AT_ONCE)


def check(settings: Settings, url: str) -> str:
    """The name of the URL's service, such as "Telegram". Nothing is sent."""
    if len(url) > URL_CHARS_MAX or not url.isprintable():
        raise InvalidError(f"a channel's URL is one line of {URL_CHARS_MAX:,} characters at most")
    return _call(settings, url, None)


def send(settings: Settings, url: str, message: Message) -> None:
    _call(settings, url, message)


def _call(settings: Settings, url: str, message: Message | None) -> str:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, f"{__package__}.apprise_call"])
    answers, theirs = context.Pipe(duplex=False)
    arguments = theirs, url, message, settings.webhook_allowed_networks
    process = context.Process(target=_in_own_process, args=arguments, daemon=True)
    with _places, answers:
        with theirs:
            process.start()
        try:
            _receive(answers, _START_S)
            answer = _receive(answers, settings.webhook_timeout_s)
        finally:
            process.kill()
            process.join()
            process.close()
    if isinstance(answer, HerdlineError):
        raise answer
    return str(answer)


def _receive(answers: Connection, within_s: float) -> object:
    if not answers.poll(within_s):
        raise UnavailableError(f"no answer within {within_s:g} s")
    try:
        return answers.recv()
    except EOFError:
        raise UnavailableError("the process that sends to this channel ended early") from None


def _in_own_process(answers: Connection, url: str, message: Message | None, allowed: Networks) -> None:
    from herdline.alerts.notify import apprise_call

    answers.send("started")
    try:
        answers.send(apprise_call.call(url, message, allowed))
    except HerdlineError as error:
        answers.send(error)
    except Exception as error:  # Its text could quote the URL.
        answers.send(InvalidError(f"Apprise could not use this URL ({type(error).__name__})"))
