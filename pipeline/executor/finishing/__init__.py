"""What follows a batch or a crash: recovery, index edits and waiting deletes."""
