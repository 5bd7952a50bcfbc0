"""`herdline assistant fetch`."""

import typer

app = typer.Typer()
assistant_app = typer.Typer(no_args_is_help=True, help="Set up questions in one's own words.")
app.add_typer(assistant_app, name="assistant")


@assistant_app.command()
def fetch() -> None:
    """Download the sentence model (24 MB) with which the Ask page understands questions."""
    from herdline.runtime.settings import load_settings
    from herdline.service.assistant import sentence_model

    folder = sentence_model.folder_of(load_settings())
    sentence_model.fetch(folder)
    typer.echo(f"The sentence model is in {folder}. The Ask page now takes questions in your own words.")
