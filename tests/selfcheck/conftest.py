import io
import zipfile

import pytest

from mlegrade import assignment
from mlegrade.authoring import handout_zip
from support import ROOT


@pytest.fixture
def handout(tmp_path):
    """Unpacks an assignment's handout.zip, and gives its folder."""

    def unpack(name="coin"):
        loaded = assignment.load(ROOT / "assignments" / name)
        zipfile.ZipFile(io.BytesIO(handout_zip.build(loaded))).extractall(tmp_path / name)
        return tmp_path / name

    return unpack
