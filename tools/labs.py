"""The markup of the live experiments, whose Python is in ``tools/page/``.

``{live-panel} NAME`` is an experiment's panel, and ``{live-try} Title`` is a suggestion for the
panel above it. The build runs each, so a page has its figures before any Python is loaded, and
the PDF has a picture.
"""

import html
import json
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml
from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.docutils import SphinxDirective

from ranking_lib.explorers._static import draw

from .page import plain

ROOT = Path(__file__).resolve().parent.parent
STYLES = "ranking_lib/explorers/explorer.css", "book/_static/live.css"
SCRIPTS = "typed-numbers.js", "explorer.js", "live.js"
BUTTON = "color: var(--pst-color-link); border-color: currentColor; padding-block: 0.1rem"
FACT = re.compile(r"\{fact\}`(.+?)`")
OTHER_SEEDS = 2, 3  # A suggestion must hold for these too, so that it describes no accident.


class live_panel(nodes.General, nodes.Element):
    """A panel, until the build knows whether it is for a page or for print."""


def experiment(name: str) -> Any:
    return import_module(f"tools.page.{name}")


@cache
def built(name: str, starter: str = "", **changes: Any) -> dict[str, Any]:
    """The arguments and the finished figure of one run. By default it is the first starter's."""
    module = experiment(name)
    run = {box: about.start for box, about in module.BOXES.items()}
    run |= {choice: options[0] for choice, (_, options) in module.CHOICES.items()}
    if unknown := changes.keys() - run.keys():
        raise ValueError(f"the {name} has no setting called {', '.join(unknown)}")
    run |= changes | {"code": module.STARTERS[starter or next(iter(module.STARTERS))]}
    *_, frame = module.run(**run)
    return {"run": run, "frame": plain(frame)}


def attribute(data: Any) -> str:
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False)
    return "'" + html.escape(text, quote=False).replace("'", "&#39;") + "'"


class Panel(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        name = self.env.temp_data["live-panel"] = self.arguments[0]
        figures = [built(name, starter) for starter in experiment(name).STARTERS]
        return [live_panel(name=name, built=figures)]


class Try(SphinxDirective):
    """A paragraph about one run: its ``:start:`` is a starter, and ``:set:`` changes settings.

    ``:holds:`` is what the paragraph claims, as an expression in the run's facts, and a false one
    fails the build. In the text, ``{fact}`...``` is the value of such an expression.
    """

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = dict.fromkeys(["start", "set", "holds"], directives.unchanged_required)

    def run(self) -> list[nodes.Node]:
        name, title = self.env.temp_data["live-panel"], self.arguments[0]
        starter = self.options.get("start", "")
        changes = yaml.safe_load("{" + self.options.get("set", "").replace("=", ": ") + "}")
        shown = built(name, starter, **changes)
        for one in shown, *(built(name, starter, **changes | {"seed": s}) for s in OTHER_SEEDS):
            facts = one["frame"]["facts"]
            if not eval(self.options["holds"], dict(facts)):
                raise self.error(f"“{title}” does not hold for seed {one['run']['seed']}: {facts}")
        facts = shown["frame"]["facts"]
        lines = [FACT.sub(lambda m: str(eval(m[1], dict(facts))), line) for line in self.content]
        box = nodes.Element()
        self.state.nested_parse(StringList([f"**{title}.**", *lines]), self.content_offset, box)
        button = (
            f' <button type="button" class="btn btn-sm" style="{BUTTON}" data-try="live-{name}" '
            f'aria-label="Show it: {html.escape(title)}" data-figure={attribute(shown)}>'
            "Show it</button>"
        )
        box[-1] += nodes.raw("", button, format="html")
        return box.children


def for_page(name: str, figures: list[dict[str, Any]]) -> list[nodes.Node]:
    module = experiment(name)
    about = {
        "title": module.TITLE,
        "editor": module.EDITOR,
        "target": f"{module.__name__}:run",
        "starters": module.STARTERS,
        "boxes": [
            {"name": box, "label": label, "typed": ends, "style": "d" if type(start) is int else ""}
            for box, (label, start, *ends) in module.BOXES.items()
        ],
        "choices": [
            {"name": choice, "label": label, "options": options}
            for choice, (label, options) in module.CHOICES.items()
        ],
        "built": figures,
    }
    style = "".join((ROOT / file).read_text("utf-8") for file in STYLES)
    markup = (
        f'<live-panel id="live-{name}" data-panel={attribute(about)}><template><style>{style}'
        "</style></template>This experiment needs JavaScript.</live-panel>"
    )
    return [nodes.raw("", markup, format="html")]


def for_print(name: str, figure: dict[str, Any], folder: Path) -> list[nodes.Node]:
    """The first starter's code and figure. A wide panel, which leads on a page, comes last."""
    module, run, frame = experiment(name), figure["run"], figure["frame"]
    lead = len(frame["panels"]) % 2
    first, *panels = frame["panels"][lead:] + frame["panels"][:lead]
    controls = (module.BOXES | module.CHOICES).items()
    settings = [(about[0], run[control]) for control, about in controls]
    whole = first | frame | {"title": module.TITLE, "panels": panels, "settings": settings}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"live-{name}.png").write_bytes(draw(whole))
    picture = rf"\par\noindent\includegraphics[width=\linewidth]{{live-{name}.png}}\par"
    return [
        nodes.paragraph(text="On the book’s site, you can edit this code and run it in the page."),
        nodes.literal_block(run["code"], run["code"].rstrip(), language="python"),
        nodes.raw("", picture, format="latex"),
        nodes.paragraph(text=frame["verdict"]),
    ]


class Place(SphinxPostTransform):
    default_priority = 400

    def run(self, **_: Any) -> None:
        for panel in list(self.document.findall(live_panel)):
            name, figures = panel["name"], panel["built"]
            if self.app.builder.format == "html":
                panel.replace_self(for_page(name, figures))
            else:
                panel.replace_self(for_print(name, figures[0], Path(self.app.outdir)))


def add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if "<live-panel" in context.get("body", ""):
        for script in SCRIPTS:
            app.add_js_file(script, loading_method="defer")


def connect(app: Sphinx) -> None:
    app.add_directive("live-panel", Panel)
    app.add_directive("live-try", Try)
    app.add_post_transform(Place)
    app.connect("html-page-context", add_scripts)
