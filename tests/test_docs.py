import re
import runpy
from pathlib import Path

from mlir_gpu_grammar.problems import Code
from mlir_gpu_server import explanations

ROOT = Path(__file__).parent.parent


def test_every_code_is_explained_and_in_the_manual():
    assert [code for code in Code if not explanations.of_code(code)] == []
    script = runpy.run_path(str(ROOT / "scripts" / "diagnostics_page.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run scripts/diagnostics_page.py"


def test_links_between_pages_lead_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            path = page.parent / target if target else page
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M) if anchor else []
            anchors = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
            broken += [(page.name, target, anchor)] * (not path.exists() or bool(anchor and anchor not in anchors))
    assert broken == []
