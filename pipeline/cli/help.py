"""Help, and click's own words, in the reader's language.

Commands are defined in English and stay so. Their help is translated paragraph by paragraph as it is shown.
"""

import copy
import functools
import inspect
from collections.abc import Iterable

import click

from ..render import words
from ..render.text import padded, width_of, wrapped
from ..render.words import _, language, speaking

EXAMPLES = "\b"  # click's mark for a paragraph that is printed as it is


@functools.cache
def translate_click() -> None:
    """click asks gettext for the language of the whole process, whereas ours belongs to one command."""
    for module in (click.core, click.exceptions, click.formatting, click.parser, click.termui, click.types):
        vars(module).update(_=_, ngettext=words.ngettext)


def paragraphs(help_text: str | None) -> list[str]:
    found = inspect.cleandoc(help_text or "").split("\n\n")
    return [text if text.startswith(EXAMPLES) else " ".join(text.split("\n")) for text in found if text]


def _translated(help_text: str | None) -> str:
    return "\n\n".join(map(_, paragraphs(help_text)))


class _ChineseFormatter(click.HelpFormatter):
    """click counts characters and breaks at spaces, but Chinese is twice as wide and has no spaces."""

    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        self._write_hanging(f"{prefix or _('Usage:')}{prog} ", args)

    def write_heading(self, heading: str) -> None:
        self.write(f"{' ' * self.current_indent}{heading}：\n")

    def write_text(self, text: str) -> None:
        for number, paragraph in enumerate(paragraphs(text)):
            self.write("\n" if number else "")
            if paragraph.startswith(EXAMPLES):
                super().write_text(paragraph)
            else:
                self._write_hanging(" " * self.current_indent, paragraph)

    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2) -> None:
        rows, indent = list(rows), " " * self.current_indent
        widest = min(col_max, max(width_of(row[0]) for row in rows))
        for term, meaning in rows:
            if width_of(term) > widest:
                self.write(f"{indent}{term}\n")
                term = ""
            if term or meaning:
                self._write_hanging(indent + padded(term, widest + col_spacing), meaning)

    def _write_hanging(self, start: str, text: str) -> None:
        lines = wrapped(text, self.width - width_of(start))
        self.write((start + f"\n{' ' * width_of(start)}".join(lines)).rstrip() + "\n")


class _Context(click.Context):
    def make_formatter(self) -> click.HelpFormatter:
        if language() == "zh":
            return _ChineseFormatter(width=self.terminal_width, max_width=self.max_content_width)
        return super().make_formatter()


class Translated(click.Command):
    context_class = _Context

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        with speaking("en"):  # click keeps this option for later commands
            return super().get_help_option(ctx)

    def get_short_help_str(self, limit: int = 45) -> str:
        return super().get_short_help_str(limit) if language() == "en" else _(paragraphs(self.help)[0])

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _write_indented(formatter, self.help)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _write_indented(formatter, self.epilog)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [copy.copy(option) for option in self.get_params(ctx) if isinstance(option, click.Option)]
        for option in options:
            option.help = _translated(option.help)
        with formatter.section(_("Options")):
            formatter.write_dl([record for option in options if (record := option.get_help_record(ctx))])


def _write_indented(formatter: click.HelpFormatter, help_text: str | None) -> None:
    if help_text:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(_translated(help_text))
