"""From depth clouds to solid objects that keep their identities."""
