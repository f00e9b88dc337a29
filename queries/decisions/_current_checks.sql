-- The rows of `_checks` whose file has not changed since.
create macro _current_checks() as table
from _checks semi join _checkable_files() using (source, path, stamp);
