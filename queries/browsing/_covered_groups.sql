-- The conversations of which another home holds a copy that has gone at least as far, so that one row can show both.
-- Only lists and searches use this. A rule that removes something judges each copy by itself.
-- cover_key: That other copy. Of two that are alike, the main home's covers the source's.
create view _covered_groups as
with members as (
    select root_key, count(*) as members, max(last_active_at) as last_active_at from sessions group by root_key
),
copies as (
    select session_key, source, logged_id, created_at, members, members.last_active_at
    from sessions as head
    join members on members.root_key = head.session_key
    where state = 'present' and session_id = logged_id
    qualify count(*) over (partition by logged_id, created_at) > 1
),
prompts as (
    select root_key as session_key, list(hash(logged_id, time, text_hash)) as prompts
    from _prompts
    join (from sessions where root_key in (select session_key from copies)) using (session_key)
    where is_human
    group by root_key
),
compared as (
    select * replace (coalesce(prompts, []) as prompts) from copies left join prompts using (session_key)
)
select this.session_key, cover.session_key as cover_key
from compared as this
join compared as cover using (logged_id, created_at)
where cover.source <> this.source
    and cover.last_active_at >= this.last_active_at
    and cover.members >= this.members
    and list_has_all(cover.prompts, this.prompts)
    and (cover.last_active_at, cover.members, len(cover.prompts), cover.source = 'local', this.source)
        > (this.last_active_at, this.members, len(this.prompts), this.source = 'local', cover.source);
