"""One module for each command, found by its name.

The first line of a module's docstring is its help. It has `add_arguments(parser)` and
`run(args)`, and imports anything heavy inside `run`. A package is a group of commands.
"""
