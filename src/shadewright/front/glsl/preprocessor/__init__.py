"""The GLSL preprocessor: `driver.preprocess` turns text into the flat tokens of `result.Preprocessed`."""
