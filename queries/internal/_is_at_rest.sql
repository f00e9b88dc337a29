-- Whether a file was last written too long ago for a write to be still under way.
create macro _is_at_rest(modified_at) as epoch(modified_at) < epoch(now()) - 60;
