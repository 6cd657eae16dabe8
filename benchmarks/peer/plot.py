"""The comparison as one picture."""

from matplotlib.figure import Figure

COLOURS = {"Knowtree": "#1b7f5c", "LightRAG": "#8a8f98"}


def draw(found, file):
    figure = Figure(figsize=(12, 3.2), layout="constrained")
    tokens, time, add, remove = figure.subplots(1, 4)
    for axes, title, values in (
        (tokens, "Prompt tokens per 1,000 of source", [found["tokens"][name]["prompt"] for name in COLOURS]),
        (time, "Seconds for 200 documents, 32 slots", [found["slots"][name]["seconds"] for name in COLOURS]),
    ):
        axes.bar_label(axes.bar(list(COLOURS), values, color=COLOURS.values()), fmt="{:,.0f}")
        axes.set(title=title, yticks=[])
        axes.margins(y=0.12)
    for axes, work in ((add, "add"), (remove, "remove")):
        for name, colour in COLOURS.items():
            points = {int(size): one[work] for size, one in found["growth"][name].items()}
            axes.loglog(points.keys(), points.values(), "o-", color=colour, label=name)
            for point in points.items():
                axes.annotate(f"{point[1]:.2f}", point, (0, 6), textcoords="offset points", ha="center")
        sizes = [int(size) for size in found["growth"]["Knowtree"]]
        axes.set(title=f"CPU seconds to {work} a document", xlabel="documents already there", yticks=[])
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.margins(0.15)
    add.legend(frameon=False)
    for axes in figure.axes:
        axes.title.set_fontsize(11)
        axes.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(file, dpi=110)
