"""The rows that one log becomes. Fields are the columns of `queries/schema.sql`; times are epoch milliseconds."""

from msgspec import Raw, Struct

_KEYS: dict[str, str] = {}


def _short_key(column: str) -> str:
    """Column names would be a seventh of all the bytes that DuckDB has to parse."""
    return _KEYS.setdefault(column, f"{len(_KEYS):x}")


class Row(Struct, omit_defaults=True, rename=_short_key, gc=False):
    session_key: str


class EventRow(Row):
    position: int
    seq: int | None
    time: int | None
    type: str
    is_inherited: bool = False
    data: Raw | None = None
    is_provisional: bool = False
    is_repeat: bool = False


class BlockRow(Row):
    position: int
    seq: int | None
    time: int | None
    turn: int | None
    step: int | None
    kind: str
    is_inherited: bool = False
    text: Raw | None = None
    source_kind: str | None = None
    is_human: bool = False
    is_provisional: bool = False
    is_replaced: bool = False  # set once the rows are loaded, since a later event decides it
    text_bytes: int | None = None


class PromptRow(Row):
    seq: int | None
    time: int | None
    kind: str
    is_human: bool
    is_inherited: bool
    text_hash: str
    is_provisional: bool = False


class ToolCallRow(Row):
    block_position: int | None
    seq: int | None
    turn: int | None
    step: int | None
    call_id: str
    name: str
    arguments: str | None
    has_json_arguments: bool
    started_at: int | None
    is_inherited: bool = False
    parent_call_id: str | None = None
    status: str | None = None
    result: Raw = Raw(b"null")
    meta: Raw = Raw(b"null")
    error_code: str | None = None
    exit_code: int | None = None
    finished_at: int | None = None
    is_provisional: bool = False
    approval_wait_ms: int | None = None
    text_bytes: int | None = None


class ModelCallRow(Row):
    seq: int | None
    time: int | None
    turn: int | None
    step: int | None
    purpose: str
    provider: str | None = None
    model: str | None = None
    context_window: int | None = None
    started_at: int | None = None
    first_token_at: int | None = None
    finish_reason: str | None = None
    error_code: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None
    total_tokens: int | None = None
    is_provisional: bool = False
    served_model: str | None = None


class TurnRow(Row):
    turn: int | None
    started_at: int | None
    is_inherited: bool = False
    ended_at: int | None = None
    end_reason: str | None = None
    error_code: str | None = None
    is_provisional: bool = False


class TitleRow(Row):
    seq: int | None
    time: int | None
    title: str
    title_source: str | None
    is_inherited: bool = False
    is_provisional: bool = False


class AttachmentRefRow(Row):
    block_position: int | None
    seq: int | None
    attachment_id: str
    kind: str
    name: str | None
    media_type: str | None
    bytes: int | None
    width: int | None
    height: int | None
    part: int
    is_inherited: bool = False
    is_provisional: bool = False


class HiddenSpanRow(Row):
    first_seq: int
    last_seq: int
    replaced_at: int | None
    is_provisional: bool = False


class ContextChangeRow(Row):
    seq: int | None
    kind: str
    bytes: int
    fingerprint: int | None = None
    call_id: str | None = None
    turn: int | None = None
    step: int | None = None
    is_provisional: bool = False


def json_key(table: str, column: str) -> str:
    """A column's name in the JSON that rows are encoded to."""
    return _KEYS[column] if table in Rows.__struct_fields__ else column


class Rows(Struct):
    """Rows waiting to be written, by table."""

    events: list[EventRow] = []
    blocks: list[BlockRow] = []
    tool_calls: list[ToolCallRow] = []
    model_calls: list[ModelCallRow] = []
    turns: list[TurnRow] = []
    titles: list[TitleRow] = []
    attachment_refs: list[AttachmentRefRow] = []
    _prompts: list[PromptRow] = []
    _hidden_spans: list[HiddenSpanRow] = []
    _context_changes: list[ContextChangeRow] = []
    _inherited_calls: list[ModelCallRow] = []
