"""The config's JSON Schema, for editors: `python -m sweepstats.config.schema > config/schema.json`."""

import json

from sweepstats.config.sweep import Config


def schema_text() -> str:
    return json.dumps(Config.model_json_schema(), indent=2, ensure_ascii=False)


if __name__ == "__main__":
    print(schema_text())
