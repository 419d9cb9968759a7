"""The part of outwit that knows no game. Its public names are exported by `outwit`."""
