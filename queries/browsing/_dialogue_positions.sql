-- The blocks of a session that ask or answer: its messages, and the model's questions to the user with their answers.
create macro _dialogue_positions(key) as table
select position from blocks where session_key = key and _is_dialogue(kind, is_human)
union
select block_position from tool_calls where session_key = key and name = 'ask_user_question' and parent_call_id is null;
