"""Holds a JSON output to the schema that is shipped for it."""

import json
from importlib.resources import files

import jsonschema


def validated(name, output):
    schema = json.loads((files("kubefathom") / "schemas" / f"{name}.schema.json").read_text())
    document = json.loads(output)
    jsonschema.validate(document, schema)
    return document
