"""The window's own words. Each topic has a pair of files, and the browser gets one file for each language."""

from collections.abc import Mapping

import msgspec

from ..notices import LANGUAGES


def merged_labels(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """`words/en.json` with the sentences of every `words/TOPIC.en.json` added, and the same for Chinese."""
    merged = {}
    for language in LANGUAGES:
        sentences: dict[str, str] = {}
        for name, content in sorted(files.items()):
            if name.startswith("words/") and name.endswith((f"/{language}.json", f".{language}.json")):
                sentences |= msgspec.json.decode(content)
        merged[f"words/{language}.json"] = msgspec.json.encode(sentences)
    return merged
