"""How the rules are compiled and how they reach their arrays. Nothing here knows about fire."""
