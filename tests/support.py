"""What many tests need: the command, notebooks, and right answers."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def mlegrade(*args, cwd=ROOT, env=None):
    command = [sys.executable, "-m", "mlegrade", *map(str, args)]
    environment = os.environ | (env or {})
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=300)


def notebook(*cells):
    """A cell is its code, or a dict in the notebook format."""
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    listed = [cell if isinstance(cell, dict) else code | {"source": cell} for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": listed}).encode()


def solution(name="coin"):
    return (ROOT / "reference" / "answers" / f"{name}_numpy.py").read_text(encoding="utf-8")
