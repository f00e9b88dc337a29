"""Stops a command line in which an option would be taken for something else, and so have no effect."""

import re
from itertools import islice

import click

from ..render.words import _, sentences

# The name of a project directory both starts and ends with two dashes.
_LIKE_AN_OPTION = re.compile(r"--|-[A-Za-z]+|--[A-Za-z][\w-]*(?<!--)(=.*)?", re.DOTALL)
_OTHER_DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\uff0d"  # from a word processor, or a Chinese keyboard


def refuse_swallowed_options(context: click.Context, arguments: list[str]) -> None:
    """With a variable that was never set, `--output $FILE --dry-run` would delete, and write the file `--dry-run`."""
    parameters = context.command.get_params(context)
    options = {name: option for option in parameters if isinstance(option, click.Option) for name in option.opts}
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            if "--dry-run" in options and "--dry-run" in remaining:
                raise click.UsageError(_("--dry-run stands after --, where it has no effect. Move it before."), context)
            return
        _refuse_other_dashes(context, argument, options)
        if option := _awaiting_values(argument, options):
            for value in islice(remaining, option.nargs):
                _refuse_other_dashes(context, value, options)
                # Several values cannot be given with =, so there only a real option is refused.
                if value in options or (option.nargs == 1 and _LIKE_AN_OPTION.fullmatch(value)):
                    name = max(option.opts, key=len)
                    fault = _("{option} needs a value, but {value} follows it.", option=argument, value=value)
                    advice = _("If that is the value, write {option}={value}.", option=name, value=value)
                    raise click.UsageError(sentences(fault, advice) if option.nargs == 1 else fault, context)
        elif isinstance(context.command, click.Group) and not argument.startswith("-"):
            return  # the rest is the subcommand's


def _awaiting_values(argument: str, options: dict[str, click.Option]) -> click.Option | None:
    """The option whose values are the next arguments. In `-yo` it is the last, if all before it are flags."""
    names = [f"-{letter}" for letter in argument[1:]] if re.fullmatch("-[A-Za-z]+", argument) else [argument]
    *flags, last = (options.get(name) for name in names)
    return last if last and not last.is_flag and all(flag and flag.is_flag for flag in flags) else None


def _refuse_other_dashes(context: click.Context, argument: str, options: dict[str, click.Option]) -> None:
    plain = re.sub(f"[{_OTHER_DASHES}]", "-", argument)
    if plain != argument and plain.startswith("-") and (meant := f"--{plain.lstrip('-')}") in options:
        raise click.UsageError(
            _("{typed} has another kind of dash. Type it as {meant}.", typed=argument, meant=meant), context
        )
