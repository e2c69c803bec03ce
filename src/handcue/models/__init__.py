"""The model file, the built-in models, and the stages that a model names."""
