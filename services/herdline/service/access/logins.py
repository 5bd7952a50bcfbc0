"""Proving who one is: by a password, a link or single sign-on. These come before any caller, so none is an RPC."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from herdline.domain.access import Person, Role
from herdline.domain.errors import ConflictError, InvalidError, NotFoundError, UnauthenticatedError
from herdline.history.access import leaving, login_attempts, login_links, people, sessions, tenants
from herdline.history.access.login_attempts import Allowance
from herdline.history.database import History
from herdline.service.access.identity import clean_email, clean_name, hash_new_password, is_password


@dataclass(frozen=True)
class Identity:
    """Someone whom the single sign-on provider has vouched for."""

    subject: str
    """The provider's address and its own, lasting name for her."""
    verified_email: str
    """Empty unless the provider says that it has checked it."""


class SeveralAccountsError(ConflictError):
    def __init__(self, accounts: Sequence[people.Account]) -> None:
        super().__init__("you have an account with more than one organization; choose which")
        self.tenants = sorted(account.person.tenant for account in accounts)


def by_password(history: History, email: str, password: str, client: str, tenant: str = "") -> Person:
    """`client` is the address that the attempt came from."""
    email = clean_email(email)
    # The first is tight. The second is looser, so that one stranger cannot lock someone out from everywhere.
    allowances = (
        Allowance(f"{email} from {client}", 5, 60),
        Allowance(f"password of {email}", 20, 30),
        Allowance(f"logins from {client}", 60, 2),
    )
    login_attempts.spend(history, *allowances)
    with history.connect() as connection:
        accounts = [a for a in people.with_email(connection, email) if tenant in ("", a.person.tenant)]
    if not accounts:
        is_password(password, "")
    if not (hers := [account for account in accounts if is_password(password, account.password_hash)]):
        raise UnauthenticatedError("the email or the password is wrong")
    login_attempts.refund(history, *allowances)
    return _only(hers).person


def invited_by(history: History, token: str) -> Person | None:
    """Whose link it is. None for a first link, which has no account yet."""
    with history.connect() as connection:
        return _behind_link(connection, token, history.clock())[1]


def by_link(history: History, token: str, password: str, name: str = "", email: str = "") -> Person:
    """Use the link up, and set its person's password. A first link needs her name and email too."""
    invited = invited_by(history, token)
    name, email = (invited.name, invited.email) if invited else (clean_name(name), clean_email(email))
    password_hash = hash_new_password(password, email)
    with history.connect(write=True) as connection:
        tenant, person = _use_link(connection, token, history.clock())
        person = person or _first_owner(connection, tenant, name, email, history.clock())
        _replace_logins(connection, person, password_hash=password_hash, oidc_subject="")
    return person


def change_password(history: History, person: Person, old: str, new: str, client: str) -> None:
    """This ends all of her sessions."""
    by_password(history, person.email, old, client, person.tenant)
    password_hash = hash_new_password(new, person.email)
    with history.connect(write=True) as connection:
        _replace_logins(connection, person, password_hash=password_hash)


def by_sign_on(history: History, identity: Identity, tenant: str = "", token: str = "") -> Person:
    """The first time, her link or her verified email finds the account. From then on, only the subject does."""
    with history.connect(write=True) as connection:
        if token:
            person = _use_link(connection, token, history.clock())[1]
            if person is None:
                raise InvalidError("the first account needs a password")
            if any(
                a.person.tenant == person.tenant and a.person.id != person.id
                for a in people.with_subject(connection, identity.subject)
            ):
                raise ConflictError("you are signed on as someone who has an account here already")
            _replace_logins(connection, person, password_hash="", oidc_subject=identity.subject)
            return person
        unbound = [a for a in people.with_email(connection, identity.verified_email) if not a.oidc_subject]
        by_tenant = {
            a.person.tenant: a for a in (*unbound, *people.with_subject(connection, identity.subject))
        }
        if not (accounts := [account for name, account in by_tenant.items() if tenant in ("", name)]):
            raise UnauthenticatedError(
                "you are signed on, but have no account here; ask an owner for an invitation, and open its link"
            )
        account = _only(accounts)
        if not account.oidc_subject:
            people.change(connection, account.person.id, oidc_subject=identity.subject)
            login_links.cancel(connection, account.person.tenant, account.person.id)
        return account.person


def _only(accounts: Sequence[people.Account]) -> people.Account:
    if len(accounts) > 1:
        raise SeveralAccountsError(accounts)
    return accounts[0]


def _behind_link(connection: Connection, token: str, now_us: int) -> tuple[str, Person | None]:
    tenant, person_id = login_links.find(connection, token, now_us)
    person = people.find(connection, tenant, person_id)
    if not person and (person_id or people.has_owner(connection, tenant)):
        raise NotFoundError(login_links.NOT_VALID)
    return tenant, person


def _use_link(connection: Connection, token: str, now_us: int) -> tuple[str, Person | None]:
    found = _behind_link(connection, token, now_us)
    login_links.use(connection, token)
    return found


def _first_owner(connection: Connection, tenant: str, name: str, email: str, now_us: int) -> Person:
    tenants.hold(connection, tenant)
    if known := people.find(connection, tenant, email):
        leaving.remove(connection, tenant, known.id, now_us)
    return people.add(connection, tenant, name, email, Role.OWNER, frozenset(), now_us)


def _replace_logins(connection: Connection, person: Person, **secrets: str) -> None:
    """Whoever had her old password, a session or another link of hers is now locked out."""
    people.change(connection, person.id, **secrets)
    sessions.end_all(connection, person.id)
    login_links.cancel(connection, person.tenant, person.id)
