"""A folder laid out as Gradescope lays out /autograder, from a built zip."""

import io
import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile


class AutograderRoot:
    def __init__(self, path, archive, python=sys.executable):
        """`python` stands in for the environment that setup.sh would download; None leaves that to setup.sh."""
        self.path, self.source = path, path / "source"
        zipfile.ZipFile(io.BytesIO(archive)).extractall(self.source)
        shutil.copy(self.source / "run_autograder", path)
        (path / "run_autograder").chmod(0o755)
        self.python = path / "venv" / "bin" / "python"
        if python:
            self.python.parent.mkdir(parents=True)
            self.python.write_text(f'#!/bin/sh\nexec {shlex.quote(str(python))} "$@"\n')
            self.python.chmod(0o755)

    def submit(self, files, metadata=None):
        shutil.rmtree(self.path / "submission", ignore_errors=True)
        (self.path / "submission").mkdir()
        for name, content in files.items():
            file = self.path / "submission" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        (self.path / "submission_metadata.json").write_text(json.dumps(metadata or {}))

    def start(self, wrapper=(), env=None):
        environment = os.environ | {"AUTOGRADER_ROOT": str(self.path)} | (env or {})
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen([*wrapper, "./run_autograder"], cwd=self.path, env=environment, **streams)

    def finish(self, process):
        """The results, which must be valid. What staff would see is kept as `log`."""
        self.log = process.communicate(timeout=300)[0]
        assert process.returncode == 0, self.log
        results = json.loads((self.path / "results" / "results.json").read_bytes(), parse_constant=_refuse)
        assert isinstance(results["score"], int | float) and results["stdout_visibility"] == "hidden"
        return results

    def run(self, files, metadata=None):
        self.submit(files, metadata)
        return self.finish(self.start())


def seen_at_once(results):
    """All that Gradescope shows a student before the due date, as one text."""
    visible = [test for test in results["tests"] if test["visibility"] == "visible"]
    return json.dumps(results | {"score": None, "tests": visible})


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")
