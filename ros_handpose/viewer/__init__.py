"""The browser viewer: its pictures, its server, and what an operator may send back."""
