import json as json_format

import click

from handcue.cli.common import json_option
from handcue.media.tables import printable
from handcue.models.file import built_in_models, load_model
from handcue.recognizer import Recognizer


@click.command()
@click.argument("names", nargs=-1)
@json_option
def models(names: tuple[str, ...], json: bool) -> None:
    """Describe models: their gestures, stages, training data and licence.

    NAMES are models or model files; by default the built-in ones.
    """
    for name in names or built_in_models():
        model = load_model(name)
        size = sum(map(len, model.graphs.values())) + sum(array.nbytes for array in model.arrays.values())
        facts = {
            "gestures": list(Recognizer(model).gestures),
            "stages": [f"{slot}: {stage.get('kind')}" for slot, stage in model.stages.items()],
            "megabytes": round(size / 1e6, 1),
        }
        if json:
            print(json_format.dumps({"name": name, **model.about, **facts}))
            continue
        print(printable(name))
        for title, value in {**model.about, **facts}.items():
            separator = "\n" + " " * 15 if title == "data" else ", "
            text = separator.join(map(printable, value if isinstance(value, list) else [value]))
            print(f"  {printable(title):<12} {text}")
