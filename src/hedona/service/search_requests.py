"""A request to find known homes."""

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hedona.service.request_errors import RequestError
from hedona.service.value_requests import without_bom

MAX_QUERY_CHARACTERS = 200
MAX_KEY_CHARACTERS = 2000


class Search(BaseModel):
    """Some words of an address or an id, or the key that an earlier answer gave."""

    model_config = ConfigDict(extra="forbid", strict=True)

    query: str | None = Field(None, max_length=MAX_QUERY_CHARACTERS)
    key: str | None = Field(None, max_length=MAX_KEY_CHARACTERS)


def read_search(body: bytes) -> Search:
    try:
        return Search.model_validate_json(without_bom(body))
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        raise RequestError.of(f'{first["msg"]}. Send {{"query": "12 Mill Lane"}}.', *first["loc"]) from None
