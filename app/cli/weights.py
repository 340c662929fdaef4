"""`microexpr weights`."""

import typer


def weights() -> None:
    """Fetch the face weights now, and print their folder."""
    from microexpr.app.settings import Settings
    from microexpr.core.face.weights import ensure_weights

    typer.echo(ensure_weights(Settings.from_environment().weights_dir))
