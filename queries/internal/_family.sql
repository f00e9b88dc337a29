-- Each session paired with itself and with every subagent below it.
-- head_key: A session.
-- member_key: That session, or a subagent below it.
-- distance: How far below.
create view _family as
with recursive pairs as (
    select session_key as head_key, session_key as member_key, 0 as distance
    from sessions
    union all
    select pairs.head_key, child.session_key, pairs.distance + 1
    from pairs
    join sessions as child on child.parent_key = pairs.member_key and child.root_key <> child.session_key
)
select head_key, member_key, distance from pairs;
