"""Studies of fires that nobody fights: one burn, many, and one beside what was observed."""
