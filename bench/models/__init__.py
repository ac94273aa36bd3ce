"""Compares the inputs of examples/models/model_inputs.hpp with those of transformers and timm."""
