"""Plans, the policy, the trash, orphans and faults."""
