"""A person in command: the game, the controls and the screen of `backburn play`."""
