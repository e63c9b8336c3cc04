"""The `handpose` command."""
