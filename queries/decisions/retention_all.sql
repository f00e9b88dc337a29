-- Every group outside the trash, with the reason to keep it: NULL makes it a candidate.
-- In each workspace, the `keep` groups that were used last stay. So does any used in the last `days`.
-- With `age_by` 'both', a group also stays if a file of it changed in that time; 'activity' ignores file times.
-- Whether a group is in use is checked when it is deleted.
create macro retention_all(keep := 10, days := 30, as_of := null, age_by := 'both') as table
select
    session_key, bytes, title, workspace, modified_at, subagents, rank,
    case
        when not coalesce(keep >= 0 and days >= 0, false) then error('keep and days must be zero or more [catalog.sql_argument]')
        when not coalesce(age_by in ('both', 'activity'), false) then error('age_by must be both or activity [catalog.sql_argument]')
        else _keep_reason(ranked, keep, epoch_ms(coalesce(as_of::timestamptz, now())) - days::double * 86400000, age_by)
    end as keep_reason,
    source, workspace_key, last_active_at
from _ranked_groups() as ranked
order by last_active_at, modified_at, session_key;
