import re

from typer.testing import CliRunner

from herdline.cli.main import create_app
from herdline.history.operations import backup
from herdline.service.access.links import first_link
from tests.pages.visiting import open_site, words
from tests.people.joining import is_in, log_in, post, use_link


def test_the_first_link_makes_one_owner_and_a_backup_keeps_her_but_no_link(tmp_path):
    with open_site(tmp_path / "first") as site:
        earlier, link = (first_link(site.rig.service, site.address) for _ in range(2))
        ann, owner = site.stranger(), {"name": "Ann", "email": "ann@farm.test"}
        assert use_link(ann, earlier, **owner).status_code == 404
        assert "not an email" in words(use_link(ann, link, name="Ann", email="ann"))
        assert use_link(ann, link, **owner).status_code == 303
        assert use_link(site.stranger(), link, name="Ben", email="ben@farm.test").status_code == 404
        assert first_link(site.rig.service, site.address) == ""

        assert "not a time zone" in words(post(ann, "/farms", name="Côte Verte", timezone="Paris"))
        made = post(ann, "/farms", name="Côte Verte", timezone="Europe/Paris", units="us")
        assert made.headers["location"] == "/farms/cote-verte/setup"
        invitation = post(
            ann, "/people", action="invite", name="Ben", email="ben@farm.test", role="vet", farms="*"
        )
        backup.write(site.rig.pipeline.history, tmp_path / "backup.zip")

    with open_site(tmp_path / "second") as site:
        first_link(site.rig.service, site.address)  # As if `herdline serve` had run here once.
        backup.restore(site.rig.pipeline.history, tmp_path / "backup.zip")
        log_in(ann := site.stranger(), "ann@farm.test")
        assert is_in(ann) and "name cote-verte" in words(ann.http.get("/changes"))
        assert use_link(site.stranger(), invitation.text).status_code == 404


def test_the_setup_page_changes_no_known_animal_and_invents_none(team):
    ann = team.join("Ann")
    ann.post("setup/barn", name="east")
    ann.post("setup/animal", name="bella", eid="982 000123456700", breed="Jersey", barn="east")
    assert "has bella already" in words(ann.post("setup/animal", name="982000123456700", breed="Angus"))
    assert ann.post("setup/device", device="collar-1", animal="bela").status_code == 404
    assert ann.post("setup/device", device="collar-1", animal="bella", barn="east").status_code == 400
    ann.post("setup/device", device="collar-1", animal="982000123456700")
    (bella,) = team.farm.call("Herds.ListAnimals").animals
    assert (bella.breed, bella.barn, bella.devices) == ("Jersey", "east", ["collar-1"])


def test_a_key_from_the_page_has_only_the_ticked_rights_until_it_is_revoked(team):
    ann = team.join("Ann", "owner")
    assert "Choose what the key may do" in words(post(ann, "/keys", name="barn", farms="*"))
    secret = re.search(
        'class="secret">(.*?)<', post(ann, "/keys", name="barn", scope="ingest", farms="north").text
    )[1]
    rights = team.site.rig.service.authenticate(secret)
    assert (rights.scopes, rights.farms) == ({"ingest"}, {"north"})
    assert secret not in ann.http.get("/keys").text
    post(ann, "/keys", revoke=rights.key_id)
    assert ann.http.get("/v1/farms", headers={"Authorization": f"Bearer {secret}"}).status_code == 401


def test_the_commands_invite_change_and_remove(team):
    def herdline(command):
        environment = {
            "HERDLINE_DATA_DIR": str(team.site.rig.settings.data_dir),
            "HERDLINE_TENANT": team.tenant,
        }
        done = CliRunner().invoke(app, command.split(), env=environment, catch_exceptions=False)
        return " ".join(done.stdout.split())

    app, email = create_app(), team.email("Ann")
    assert herdline(f"person invite {email} --name Ann --role vet").startswith(
        "http://127.0.0.1:8080/login/link"
    )
    assert herdline(f"person set {email} --role staff --farm north") == f"Ann ({email}) is staff on north."
    assert use_link(team.browser(), herdline(f"person link {email}")).status_code == 303
    assert herdline("person list").endswith(f"Ann {email} staff north joined")
    assert herdline(f"person remove {email}") == "Removed Ann."
    assert re.search(r"\(command line\) remove person: .* name Ann", herdline("changes --last 1"))
