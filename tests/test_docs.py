import re
import runpy
import tomllib
from pathlib import Path

from timeprobe.eval.models.tree import EXACT

ROOT = Path(__file__).parents[1]


def test_the_gallery_is_up_to_date(stories):
    gallery = runpy.run_path(ROOT / "docs/gallery.py")["gallery"]
    assert gallery(stories.rows("illusions")) == (ROOT / "docs/gallery.md").read_text("utf-8")


def test_the_documented_configuration_is_the_default(stories):
    (block,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/releases.md").read_text("utf-8"), re.DOTALL)
    assert tomllib.loads(block) == stories.manifest["config"]


def test_the_docs_name_every_model_type_that_gets_the_tree():
    assert all(f"`{kind}`" in (ROOT / "docs/scoring.md").read_text("utf-8") for kind in EXACT)
