"""What the names of a provider and a model say about a price, as users and gateways spell them."""

import re

_PROVIDER_NAMES = {"deepseek-official": "deepseek"}
# These run a model on the user's own machine, where its maker's price does not apply.
_LOCAL_RUNNER = re.compile(
    r"ollama|lm[-_. ]?studio|llama[-_. ]?(cpp|server|swap|file)|vllm|sglang|local|mlx|kobold|xinference|gpt4all"
    r"|lmdeploy|tabby|^jan$|^tgi$|本地"
)
_LOCAL_FILE = re.compile(r"gguf|[-:.]i?q\d_")
_FREE = re.compile(r"[-:/_ ]\(?free\)?$|^free[-:/]|免费")
_VARIANT = re.compile(r"(:\w+|\[\w+\]|@\w+|-latest)+$")  # of one model, such as :nitro or [1m]
_MAKERS_NAMES = {re.compile(r"deepseek[-_ ]v4[-._]1[-_ ]flash(-\d{4})?"): "deepseek-flash"}


def is_local(provider: str, model: str) -> bool:
    return bool(_LOCAL_RUNNER.search(provider) or _LOCAL_FILE.search(model))


def is_free(provider: str, model: str) -> bool:
    return bool(_FREE.search(model) or _FREE.search(provider))


def names_to_try(provider: str, model: str) -> list[tuple[str | None, str]]:
    """The route itself, and then its model under the maker's name, for a gateway that the list does not know."""
    bare = _VARIANT.sub("", model.rpartition("/")[2])
    makers = next((name for spelling, name in _MAKERS_NAMES.items() if spelling.fullmatch(bare)), bare)
    return [(_PROVIDER_NAMES.get(provider, provider) or None, model), (None, makers)]
