"""`herdline demo`."""

import typer

from herdline.cli.commands.serve import HostOption, PortOption, embedded_settings

app = typer.Typer()


@app.command()
def demo(port: PortOption = None, host: HostOption = None, seed: int = 0) -> None:
    """Run a simulated farm, live, through the real pipeline. It keeps nothing and touches none of your data."""
    import tempfile

    from herdline.cli import demonstration

    with tempfile.TemporaryDirectory(prefix="herdline-demo-") as folder:
        settings = embedded_settings(port, host, data_dir=folder, log_level="warning")
        demonstration.run(settings.model_copy(update={"database_url": None, "redis_url": None}), seed)
