"""A question and a type in, an object that a program can trust out."""

import os

# Dependencies that would report usage read these on import. A user's own choice stands.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
