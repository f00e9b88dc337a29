"""What a program that stays running needs: following a home, and applying plans behind a window."""
