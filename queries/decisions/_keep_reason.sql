-- Why a row of `_ranked_groups` stays, if the newest `keep` do and whatever was used from `cutoff_ms` on. NULL lets it go.
create macro _keep_reason(grp, keep, cutoff_ms, age_by) as case
    when grp['protection'] is not null then grp['protection']
    when least(grp['rank'], grp['rank_among_used']) <= keep then 'recent'
    when not grp['is_understood'] then 'unreadable'
    when grp['last_active_at'] is null then 'age_unknown'
    when (age_by = 'both' or grp['is_damaged']) and grp['modified_at'] is null then 'age_unknown'
    when epoch_ms(grp['last_active_at']) >= cutoff_ms then 'age'
    when (age_by = 'both' or grp['is_damaged']) and epoch_ms(grp['modified_at']) >= cutoff_ms then 'file_time'
    when grp['is_duplicated'] then 'duplicate_id'
end;
