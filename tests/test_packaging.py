import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
DECLARED = list(map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]))


def imported(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            yield from (name.split(".")[0] for name in names)


def test_everything_imported_is_a_dependency():
    modules = {module for file in (ROOT / "workbench").rglob("*.py") for module in imported(file)}
    declared, providers = {canonicalize_name(needed.name) for needed in DECLARED}, packages_distributions()
    # `spaces` is imported only on a Space, which provides it, and `playwright` only where it is installed.
    outside = modules - sys.stdlib_module_names - {"workbench", "spaces", "playwright"}
    assert {name for name in outside if not declared & set(map(canonicalize_name, providers.get(name, [])))} == set()


def test_each_dependency_is_pinned_within_its_range():
    pins = dict(re.findall(r"^(.+)==(.+)$", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    # pydantic is left to `gradio[oauth,mcp]`, which caps it on a Space.
    checked = [needed for needed in DECLARED if needed.name != "pydantic"]
    assert [needed.name for needed in checked if pins.get(needed.name, "0") not in needed.specifier] == []
