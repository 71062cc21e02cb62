- id: shadewright
  name: check shaders
  description: Checks the whole project at every commit.
  entry: shadewright check
  language: python
  # Changing or deleting a header or a device file can break shaders that did not change; the cache makes the rest free.
  pass_filenames: false
  always_run: true
