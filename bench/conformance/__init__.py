"""Runs the node test cases that the onnx package ships.

Each module `ops_*.py` defines `TRANSLATORS`, a dict from an ONNX operator's name to a `Translator`,
and may define `CPP_PREAMBLE`.
"""
