"""What `outwit.testing` runs.

`probes` stand in a real pipeline and question a component whenever that is called, so they serve
any domain. `suite` runs them, and checks documentation, presets and games.
"""
