"""Each shape's built-in policies, in a module of the same name, as its `POLICIES`."""
