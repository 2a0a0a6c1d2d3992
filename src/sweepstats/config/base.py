"""What all parts of the config share."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    def plain(self) -> dict[str, Any]:
        """The settings that differ from the defaults, as lists, dicts and scalars."""
        return self.model_dump(mode="json", exclude_defaults=True, by_alias=True)


Names = Annotated[
    tuple[str, ...],
    BeforeValidator(
        lambda value: [value] if isinstance(value, str | int) else value,
        json_schema_input_type=str | list[str],
    ),
]
"""A list of names, where one name may stand alone."""
