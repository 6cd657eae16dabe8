"""An evaluation as one HTML file, with a plot of each measure. It loads nothing and runs no script."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from io import BytesIO

from jinja2 import Environment
from matplotlib.figure import Figure

from knowtree.evaluation.results import Estimate, Section

ACROSS = 3
INK = "#2563a8"


def render(title: str, sections: Sequence[Section]) -> str:
    page = files("knowtree.evaluation").joinpath("report.html").read_text("utf-8")
    return Environment(autoescape=True).from_string(page).render(title=title, sections=sections, plot=_plot)


def _plot(section: Section) -> str:
    """An SVG as a data address: a panel for each measure, or one for all if there is one variant."""
    if len(section.variants) == 1:
        (figures,) = section.variants.values()
        panels = {"": {name: found for name, found in figures.items() if name != "cards"}}
    else:
        panels = {
            measure: {
                name: figures[measure] for name, figures in section.variants.items() if measure in figures
            }
            for measure in section.measures
        }
    across, tallest = min(ACROSS, len(panels)), max(map(len, panels.values()))
    down = -(-len(panels) // across)
    figure = Figure((max(6, 3.4 * across), down * (0.8 + 0.3 * tallest)), layout="constrained")
    for n, (title, estimates) in enumerate(panels.items(), 1):
        _panel(figure, (down, across, n), title, estimates, section)
    image = BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}"


def _panel(
    figure: Figure, place: tuple[int, int, int], title: str, estimates: dict[str, Estimate], section: Section
) -> None:
    axes = figure.add_subplot(*place)
    for row, (name, found) in enumerate(estimates.items()):
        each = [scores[name] for scores in section.documents.values() if name in scores]
        axes.plot(each, [row] * len(each), "|", color="#999", alpha=0.6)
        if found.low is not None and found.high is not None:
            axes.plot([found.low, found.high], [row, row], color=INK, linewidth=2)
        axes.plot(found.mean, row, "o", color=INK)
    axes.set_yticks(range(len(estimates)), list(estimates))
    axes.set_ylim(max(1, len(estimates)) - 0.5, -0.5)
    most = max([1, *(found.high or found.mean for found in estimates.values())])
    axes.set_xlim(-0.03 * most, 1.03 * most)
    axes.set_title(title, fontsize=10)
    axes.grid(axis="x", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
