"""MkDocs hooks for the pages that are not in docs/: the README, and the generated references."""

import re
from pathlib import Path

import typer
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

import kernelproof
from kernelproof.cli.main import app

ROOT = Path(__file__).parents[1]
BESIDE_THE_README = {"Changelog": "CHANGELOG.md", "Contributing": "CONTRIBUTING.md"}


def on_config(config: MkDocsConfig) -> None:
    """The menu is the README's table of pages."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    pages = re.findall(r"^\| \[(.+?)\]\(docs/(.+?)\) \|", readme, re.MULTILINE)
    pages = [("Overview", "index.md"), *pages]
    pages += [("Python reference", "reference.md"), ("Command reference", "commands.md")]
    config.nav = [{title: path} for title, path in [*pages, *BESIDE_THE_README.items()]]


def on_files(files: Files, config: MkDocsConfig) -> None:
    pages = {name: _from_root(name) for name in BESIDE_THE_README.values()}
    pages |= {"index.md": _from_root("README.md")}
    pages |= {"reference.md": _python_reference(), "commands.md": _command_reference()}
    for name, text in pages.items():
        files.append(File.generated(config, name, content=text))
    for path in [ROOT / "LICENSE", *ROOT.glob("examples/*.py")]:
        name = path.relative_to(ROOT).as_posix()
        files.append(File.generated(config, name, abs_src_path=str(path)))


def on_page_markdown(markdown: str, **_: object) -> str:
    """On the site, what stands above docs/ stands beside its pages."""
    return markdown.replace("](../README.md", "](index.md").replace("](../", "](")


def _from_root(name: str) -> str:
    return (ROOT / name).read_text(encoding="utf-8").replace("](docs/", "](")


def _python_reference() -> str:
    public = [getattr(kernelproof, name) for name in sorted(kernelproof.__all__, key=str.lower)]
    paths = [
        f"{item.__module__}.{item.__name__}" if callable(item) else item.__name__ for item in public
    ]
    entries = "".join(f"::: {path}\n\n" for path in paths)
    return f"# Python reference\n\nEach of these is an attribute of `kernelproof`.\n\n{entries}"


def _command_reference() -> str:
    sections = ["# Command reference"]
    for name, command in typer.main.get_group(app).commands.items():
        with command.make_context(f"kernelproof {name}", [], resilient_parsing=True) as context:
            sections.append(f"## {name}\n\n```text\n{context.get_help()}\n```")
    return "\n\n".join(sections)
