"""python -m simulator --port 8001 --latency 0.5 --fault garbage --rate 0.1"""

import argparse
import random

from simulator import FAULTS, Simulator

parser = argparse.ArgumentParser(description="A simulated OpenAI-compatible server on loopback.")
parser.add_argument("--port", type=int, default=0)
parser.add_argument("--latency", type=float, default=0.0, help="seconds a call")
parser.add_argument("--slots", type=int, default=32, help="calls served at once")
parser.add_argument("--fault", choices=FAULTS, action="append", default=[])
parser.add_argument("--rate", type=float, default=0.1, help="the share of calls that meet a fault")
options = parser.parse_args()

chance = random.Random(0)
with Simulator(options.latency, options.slots, options.port) as simulator:
    if options.fault:
        simulator.fault = lambda _: chance.choice(options.fault) if chance.random() < options.rate else None
    print(f"KNOWTREE_MODEL_URL={simulator.url} KNOWTREE_MODEL=simulated", flush=True)
    simulator.closing.wait()
