"""What several actions share: the batch, groups, deleting, backups and reversing."""
