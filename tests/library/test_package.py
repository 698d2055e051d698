import re
import subprocess
import sys
import tomllib

import pytest
from project import ROOT

import lsqlib as lsq


@pytest.mark.parametrize("name", lsq.datasets.names())
def test_every_column_of_a_data_set_is_described(name):
    description = lsq.datasets.describe(name).splitlines()
    assert description[1].startswith("Source: ")
    assert [line.split(":")[0].strip() for line in description[2:]] == list(
        lsq.datasets.load(name)
    )


def test_importing_loads_no_heavy_package():
    code = "import sys, lsqlib; print({'scipy', 'pandas', 'matplotlib'} & set(sys.modules))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True).strip()
        == "set()"
    )


def test_the_reference_has_every_public_name():
    page = (ROOT / "book/appendices/lsqlib-reference.md").read_text(encoding="utf-8")
    assert set(re.findall(r":: lsqlib\.(\w+)", page)) >= set(lsq.__all__)


def test_every_data_set_is_listed_with_its_own_credit():
    folder = ROOT / "lsqlib" / "data"
    assert lsq.datasets.names() == sorted(path.stem for path in folder.glob("*.csv"))
    credits = tomllib.loads((folder / "credits.toml").read_text(encoding="utf-8"))
    for name, entry in credits.items():
        assert entry["source"] in lsq.datasets.describe(name)
