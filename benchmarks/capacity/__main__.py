import json
import sys
from dataclasses import asdict
from pathlib import Path

from benchmarks import capacity
from benchmarks.capacity import local, sizing
from benchmarks.capacity.local import Run
from benchmarks.capacity.model import FILE, Costs
from benchmarks.stand_ins import seconds

MEASURED = Run("hotpotqa", documents=24, tenants=3, latency=0, threads=4)
CHECKED = (
    Run("2wiki", documents=20, tenants=2, latency=2, threads=2),  # bound by the embedder, then the model
    Run("musique", documents=10, tenants=1, latency=3, threads=1),  # by the model
    Run("musique", documents=24, tenants=4, latency=0.5, threads=8),  # by the one embedder
    Run("2wiki", documents=28, tenants=2, latency=0.1, threads=8, embedders=2),  # by the machine's cores
)

match sys.argv[1:]:
    case []:
        sizing.report(Costs.load())
    case ["measure", data]:
        with local.services() as running:
            exact = json.dumps(asdict(local.measure(running, Path(data), MEASURED)))
        FILE.write_text(
            json.dumps(json.loads(exact, parse_float=lambda n: float(f"{float(n):.3g}")), indent=1) + "\n"
        )
    case ["check", data]:
        with local.services() as running:
            for run in CHECKED:
                with local.started(running, Path(data), run) as (_, _, add):
                    measured, predicted = (
                        60 * run.documents / n for n in (seconds(add), run.predicted(Costs.load()))
                    )
                print(f"{run}: {measured:.1f} a minute, predicted {predicted:.1f}")
    case _:
        sys.exit(capacity.__doc__)
