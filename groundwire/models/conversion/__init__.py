"""Safetensors to ONNX without torch, so that answering a question never needs it."""
