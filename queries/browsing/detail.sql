-- One page of a session: the last `n` blocks before position `before`, in order. Pass `older_cursor` as the next `before`.
-- A text is clipped at 16,000 characters and a page at 500,000; a block shows 20 attachments and a page 200.
-- `dialogue` leaves only what was asked and answered, and `n` then counts only that.
create macro detail(key, before := null, n := 30, dialogue := false) as table
with earlier as (
    select position, row_number() over (order by position desc) as from_end
    from blocks
    where session_key = key and (before is null or position < before::bigint)
        and (not dialogue or position in (from _dialogue_positions(key)))
),
clipped as (
    select
        * replace (left(text, 16000) as text, left(arguments, 16000) as arguments, left(result, 16000) as result),
        coalesce(length(text) > 16000, false) as truncated,
        coalesce(length(arguments) > 16000, false) as arguments_truncated,
        coalesce(length(result) > 16000, false) as result_truncated
    from transcript(
        key,
        from_position := (select min(position) from earlier where from_end <= n),
        before := before,
        dialogue := dialogue
    )
),
page as (
    select * from clipped
    qualify position = max(position) over ()
        or sum(length(concat(text, arguments, result))) over (order by position desc) <= 500000
),
rationed as (
    select
        *,
        nullif(min(position) over (), (select min(position) from earlier)) as older_cursor,
        least(20, greatest(0, 200 - coalesce(sum(least(20, len(attachments))) over (
            order by position rows between unbounded preceding and 1 preceding
        ), 0)))::bigint as allowance
    from page
)
select * exclude (allowance) replace (attachments[:allowance] as attachments)
from rationed
where kind = 'tool' or text <> '' or allowance > 0
order by position;
