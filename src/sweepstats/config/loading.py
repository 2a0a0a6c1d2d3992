"""YAML 1.2 in, a checked Config out. The command line and the Snakefile both come through here."""

from collections.abc import Iterator, Mapping, Sequence
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from sweepstats.config.sweep import Config
from sweepstats.errors import SweepError, suggest

MAX_BYTES = 1_000_000
Model = TypeVar("Model", bound=BaseModel)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SweepError(f"{path}: {error.strerror}. Check the path of the config file.") from None
    if len(text) > MAX_BYTES:
        raise SweepError(f"{path} is over 1 MB, the limit for a config. List data files under `data:`.")
    settings = parse_yaml(text, str(path))
    if not isinstance(settings, dict):
        raise SweepError(f"{path} holds no `key: value` lines. Write one with `sweepstats init DATA`.")
    return settings


def parse_yaml(text: str | bytes, source: str) -> Any:
    """Plain values from YAML 1.2. `source` is what an error calls the text."""
    yaml = YAML(typ="safe", pure=True)
    try:
        root = yaml.compose(text)
        if root is None:
            return None
        if _expanded_size(root, {}) <= MAX_BYTES:
            return yaml.constructor.construct_document(root)
    except MarkedYAMLError as error:
        place = f"{source}, line {error.problem_mark.line + 1}" if error.problem_mark else source
        if isinstance(error, DuplicateKeyError):
            raise SweepError(f"{place}: {error.problem.split(' with value')[0]}. Keep one of them.") from None
        raise SweepError(
            f"{place}: this is not valid YAML ({error.problem}). Indent with spaces, and put quotes around "
            "a value that holds `: ` or starts with a symbol."
        ) from None
    except (YAMLError, ValueError, TypeError, RecursionError):
        raise SweepError(
            f"{source} is not plain YAML. Save it as UTF-8 text with `key: value` lines."
        ) from None
    raise SweepError(
        f"{source} is over the limit of 1 MB once its aliases (`*name`) are written out. Use fewer aliases, "
        "and none inside what it stands for."
    )


def _expanded_size(node: Node, sizes: dict[int, int]) -> int:
    """The characters and entries under a node, counting an alias each time that it is used."""
    if isinstance(node, ScalarNode):
        return 1 + len(node.value)
    if id(node) not in sizes:
        sizes[id(node)] = MAX_BYTES  # what a node counts inside itself
        children = chain.from_iterable(node.value) if isinstance(node, MappingNode) else node.value
        sizes[id(node)] = 1 + sum(_expanded_size(child, sizes) for child in children)
    return sizes[id(node)]


def write_yaml(settings: Mapping[str, Any]) -> str:
    yaml, text = YAML(), StringIO()
    yaml.width = 1000
    yaml.indent(sequence=4, offset=2)
    yaml.dump(dict(settings), text)
    return text.getvalue()


def validate(settings: Mapping[str, Any], source: str) -> Config:
    """Check the settings. `source` is what an error calls them: the file, or the command line."""
    return validate_as(Config, settings, source)


def validate_as(model: type[Model], settings: Mapping[str, Any], source: str) -> Model:
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        # A mistyped key also leaves the right one missing, and a union fails once per branch.
        worst = max(error.errors(), key=lambda one: (one["type"] == "extra_forbidden", len(one["loc"])))
        keys = list(_keys_along(worst["loc"], settings))
        place = ", ".join(filter(None, [source, ".".join(keys)]))
        raise SweepError(f"{place}: {_explain(worst, model)}") from None


def _explain(error: ErrorDetails, model: type[BaseModel]) -> str:
    name = str(error["loc"][-1]) if error["loc"] else ""
    if error["type"] == "extra_forbidden":
        return f"unknown key. {_offer(name, error['loc'][:-1], model)}"
    if error["type"] == "missing":
        return f"`{name}` is missing. Add it."
    if error["type"] == "value_error":
        return f"{str(error['ctx']['error']).rstrip('.')}."
    given = error["input"]
    found = f", not {given!r:.80}" if isinstance(given, str | int | float) else ""
    wanted = error["msg"].replace("valid tuple", "name or a list of names").replace("Tuple", "The list")
    if error["type"] in ("model_type", "dict_type"):
        wanted = "Input should be `key: value` lines"
    return f"{wanted.replace('Input should', 'this should')}{found}."


def _offer(name: str, parents: Sequence[str | int], model: type[BaseModel]) -> str:
    """Offer the nearest key of the same section, or say which section the key belongs to."""
    section = model
    for key in parents:
        if field := section.model_fields.get(str(key)):
            section = next(_sections(field.annotation), section)
    analysis = next(_sections(Config.model_fields["analyses"].annotation))
    if model is Config and not parents and name in analysis.model_fields:
        return f"`{name}` belongs to an analysis: write `analyses: {{main: {{{name}: …}}}}`."
    if parents and name in model.model_fields:
        return f"`{name}` belongs at the top level of the file."
    return suggest(name, (field.alias or key for key, field in section.model_fields.items()))


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _sections(inner)


def _keys_along(location: Sequence[str | int], settings: Any) -> Iterator[str]:
    """The steps of an error's location that the user wrote, without pydantic's names for union branches."""
    for step in location:
        if isinstance(settings, Mapping) and step in settings:
            settings = settings[step]
            yield str(step)
