"""Extracts the texts that need translating, and compares them with the .po files.

`python -m tests.words` prints what is amiss, with entries to paste for what is missing, and compiles zh.mo.
"""

import io
import re
from datetime import UTC, datetime
from pathlib import Path
from string import Formatter

import click
from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import extract_from_dir
from dshdb.cli.help import EXAMPLES, paragraphs
from dshdb.cli.main import cli
from dshdb.render.terminal.labels import IDENTIFIERS

SOURCE = Path(__file__).parents[2] / "pipeline"
FOLDER = SOURCE / "render/words"
COMPILED = FOLDER / "zh.mo"
_MARKS = {"_": None, "N_": None, "counted": (1, 2), "pgettext": ((1, "c"), 2)}
_EXTRACTORS = [("**.py", "python"), ("**.jinja", "jinja2.ext:babel_extract")]
_NAMES = {"DSH", "Python", "Token"}  # translations that need no Chinese


def commands(command=cli, path=()):
    """Every command, after the words that call it."""
    yield path, command
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, name), (*path, name))


def _marked(folder, marks):
    found = extract_from_dir(folder, _EXTRACTORS, {"**.jinja": {"silent": "false"}}, keywords=marks)
    return {(context, english) for _, _, english, _, context in found}


def texts_in_use():
    """Each as its context and its English, which is a pair if it has a plural."""
    texts = _marked(SOURCE / "cli", _MARKS) | _marked(SOURCE / "render", _MARKS)
    for _, command in commands():
        options = [option for option in command.get_params(click.Context(command)) if isinstance(option, click.Option)]
        helps = [command.help, command.epilog, *(option.help for option in options)]
        texts |= {(None, text) for each in helps for text in paragraphs(each) if not text.startswith(EXAMPLES)}
    return texts | {(context, identifier) for context, identifiers in IDENTIFIERS.items() for identifier in identifiers}


def _texts_of_click():
    """It looks "required" up through a variable."""
    return _marked(Path(click.__file__).parent, {"_": None, "ngettext": (1, 2)}) | {(None, "required")}


def translations():
    """Each file's name, with each of its messages."""
    for path in sorted(FOLDER.glob("*.po")):
        catalog = pofile.read_po(io.BytesIO(path.read_bytes()), abort_invalid=True)
        yield from ((path.name, message) for message in catalog if message.id)


def _placeholders(*texts):
    return {name for text in texts for _, name, _, _ in Formatter().parse(text) if name}


def _options(*texts):
    return set(re.findall(r"--[a-z][a-z-]+", " ".join(texts)))


def faults():
    in_use, of_click, seen = texts_in_use(), _texts_of_click(), set()
    for file, message in translations():
        key, place = (message.context, message.id), f"{file}: {message.id!r}"
        english, chinese = (message.id, message.string[0]) if message.pluralizable else ([message.id], message.string)
        is_clicks = file == "click.po"  # which may leave out a placeholder that click fills with English
        if key in seen:
            yield f"{place} is translated twice"
        if key not in (of_click if is_clicks else in_use):
            yield f"{place} is not used"
        wanted, given = _placeholders(*english), _placeholders(chinese)
        if not (given <= wanted if is_clicks else given == wanted) or _options(*english) != _options(chinese):
            yield f"{place} has other placeholders or options in Chinese"
        has_words = re.search("[a-z]{2}", re.sub(r"\{.*?\}", "", english[-1]))
        is_chinese = re.search("[\u3000-\u9fff\uff00-\uffef]", chinese) or chinese in _NAMES
        if message.fuzzy or not chinese or (has_words and not is_chinese):
            yield f"{place} has no Chinese"
        seen.add(key)
    for context, english in sorted(in_use - seen, key=str):
        missing = Catalog(locale="zh")
        missing.add(english, context=context)
        pofile.write_po(entry := io.BytesIO(), missing, width=120, omit_header=True)
        yield f"# Add this to one of the .po files:\n{entry.getvalue().decode().rstrip()}"


def compiled():
    """The .po files as one .mo file. Its date is fixed, so the same translations give the same file."""
    merged = pofile.read_po(io.BytesIO((FOLDER / "click.po").read_bytes()))
    merged.creation_date = merged.revision_date = datetime(2026, 1, 1, tzinfo=UTC)
    for _, message in translations():
        merged[message.id] = message
    mofile.write_mo(file := io.BytesIO(), merged)
    return file.getvalue()
