"""Mends modules, and lowers them for a target or a device.

Each step is a function of an `Edit`, which holds the module and collects changes, and of the `Goal` that the module
must meet. `steps` lists them, with the errors that call for each. All but `rewriting` work on the flat view.
"""
