"""Answers a JSON list of texts on standard input with what PyYAML makes of each, or null where it fails.

"load" turns YAML into JSON, and "dump" turns JSON into YAML.
"""

import json
import sys

import yaml


def convert(direction: str, text: str) -> str | None:
    try:
        if direction == "load":
            return json.dumps(yaml.safe_load(text), allow_nan=False)
        return str(yaml.safe_dump(json.loads(text), sort_keys=False))
    except (yaml.YAMLError, ValueError, TypeError):
        return None


json.dump([convert(sys.argv[1], text) for text in json.load(sys.stdin.buffer)], sys.stdout)
