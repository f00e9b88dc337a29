-- Whether a block asks or answers. A person's reply to the model's question is logged as injected context.
create macro _is_dialogue(kind, is_human) as kind in ('user', 'assistant') or is_human;
