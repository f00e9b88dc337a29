"""Recognises a host by its command line. The process name says nothing: it is `MainThread`."""

import re

_PROGRAM = re.compile(
    r"dsh(?:[-_ ](?:desktop|web|cli|tui|acp|jsonrpc)[\w-]*)?(?:\.\w+)?|deepseek[-_ ]harness.*", re.IGNORECASE
)
_PACKAGE = re.compile(r"@deepseek-ai[/+]dsh|/deepseek-harness/|/node_modules/(?:@[^/]+/)?dsh-tui/", re.IGNORECASE)
_SOURCE_ENTRY = re.compile(r"(?:.*/)?apps/cli/(?:src/bin\.ts|lib/bin\.js)")
_JAVASCRIPT = re.compile(r"(?:node|nodejs|bun|deno|tsx|electron|npx)(?:-?v?\d[\d.]*)?(?:\.exe)?", re.IGNORECASE)
_OTHER_INTERPRETER = re.compile(r"(?:python[\d.]*|(?:ba|da|z)?sh)(?:\.exe)?", re.IGNORECASE)


def _base_name(argument: str) -> str:
    return re.split(r"[/\\]", argument)[-1]


def is_javascript_program(path: str) -> bool:
    return bool(_JAVASCRIPT.fullmatch(_base_name(path)))


def is_host_program(path: str) -> bool:
    return bool(_PROGRAM.fullmatch(_base_name(path)))


def is_window_helper(arguments: list[str]) -> bool:
    """Electron draws its windows in sandboxed processes, which run no host and which nobody may examine."""
    return bool(re.search(r" --type=(?:zygote|renderer|gpu-process)\b", " ".join(arguments)))


def _possible_scripts(arguments: list[str]) -> list[str]:
    """A word after an option may be its value, as in `--require X`, so the script may come after that word."""
    scripts, follows_option = [], False
    for argument in arguments:
        is_option = argument.startswith("-")
        if not is_option and argument != "run":
            scripts.append(argument)
            if not follows_option:
                break
        follows_option = is_option
    return scripts


def _starts_host_script(arguments: list[str]) -> bool:
    arguments = [argument.replace("\\", "/") for argument in arguments]
    if any(_PACKAGE.search(argument) for argument in arguments if not argument.startswith("-")):
        return True
    return any(is_host_program(script) or _SOURCE_ENTRY.fullmatch(script) for script in _possible_scripts(arguments))


def is_host_command(arguments: list[str], runs_javascript: bool = False) -> bool:
    """`runs_javascript` says that the program is a JavaScript runtime, whatever it is called."""
    if not arguments:
        return False
    program, *rest = arguments
    # A process that sets its own title has its options in the first argument.
    if is_host_program(program) or is_host_program(program.split(" -")[0]):
        return True
    if runs_javascript or is_javascript_program(program):
        return _starts_host_script(rest)
    if _OTHER_INTERPRETER.fullmatch(_base_name(program)):
        return is_host_program(next((argument for argument in rest if not argument.startswith("-")), ""))
    return False
