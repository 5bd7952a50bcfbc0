"""Checks on a bundle that someone uploaded, which will run in the same process as other tenants' models.

`opening` reads it within limits. `trial` then runs it in a process of its own, once `graphs` has made sure that
what it costs there is what it will cost on any other input.
"""
