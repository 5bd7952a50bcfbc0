import re

from herdline.models.bundle import Bundle
from tests.pages.visiting import open_site
from tests.travel.moving import upload


def test_the_models_page_says_where_a_model_came_from_and_its_note_stays_text(tmp_path, released, tried_here):
    bundle = Bundle.from_bytes(released["behavior"])
    noted = bundle.with_manifest(simulated=False, metrics=bundle.manifest.metrics | {"note": "<b>Acme</b>"})
    with open_site(tmp_path) as site:
        visitor = site.visitor(farm := site.farm())
        upload(farm, noted.to_bytes(), "collars.zip")
        assert re.search(
            r"Imported from collars.zip .*used as it is.*Not measured on this farm", visitor.text("models")
        )
        assert "&lt;b&gt;Acme" in visitor.get("models").text
