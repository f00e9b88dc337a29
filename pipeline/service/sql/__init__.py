"""Running SQL, openly or in a sealed process."""
