"""A fleet for a million documents a day from 10,000 tenants."""

import math
import random
from itertools import accumulate

import numpy as np

from benchmarks.capacity.model import Fleet, Simulation
from tests.ops import manifests

DAY = 86_400
DOCUMENTS, TENANTS = 1_000_000, 10_000
PEAK = 2  # times the day's mean
USED = 0.75  # of each resource, at the peak
MINUTES = 10

# ASSUMED, not measured: tokens a second that an 80 GB GPU reads, or writes, with a 27B model in full batches.
READS, WRITES = 6000, 1200
SEQUENCES, THREADS, PROCESSES = (
    64,
    32,
    2,
)  # of a replica of the pool, of a worker that calls it, and of any other
CALLING = ("extract", "judge")


def gpu_seconds(prompt_tokens, output_tokens):
    return prompt_tokens / READS + output_tokens / WRITES


def needs(costs):
    """For one document: seconds of a GPU, and of a core of each other resource."""
    stages = costs.stages
    return {
        "pool": sum(one.jobs * gpu_seconds(one.prompt_tokens, one.output_tokens) for one in stages.values()),
        **{name: one.jobs * one.cpu for name, one in stages.items()},
        "api": costs.upload,
        "database": costs.database * sum(one.jobs for one in stages.values()),
    }


def replicas_for(costs, rate):
    """A job also holds its slot while it waits for the database, S3 and the model."""
    found = {name: seconds for name, seconds in needs(costs).items() if name not in costs.stages}
    for name, one in costs.stages.items():
        held = (
            one.cpu
            + costs.database
            + costs.others
            + SEQUENCES * gpu_seconds(one.prompt_tokens, one.output_tokens)
        )
        found[name] = one.jobs * held / (THREADS if name in CALLING else PROCESSES)
    return {name: rate * seconds for name, seconds in found.items()}


def fleet_of(costs, replicas):
    slots = {name: replicas[name] * (THREADS if name in CALLING else PROCESSES) for name in costs.stages}
    cores = slots | {name: replicas[name] for name in (*CALLING, "api", "database")}
    return Fleet(slots, cores, replicas["pool"] * SEQUENCES, lambda *tokens: SEQUENCES * gpu_seconds(*tokens))


def arrivals(rate):
    """At random times. The tenant of rank n sends in proportion to 1/n."""
    chance, count = random.Random(0), round(rate * 60 * MINUTES)
    tenants = chance.choices(range(TENANTS), [1 / n for n in range(1, TENANTS + 1)], k=count)
    return list(zip(accumulate(chance.expovariate(rate) for _ in range(count)), tenants, strict=True))


def report(costs):
    rate, overlay = PEAK * DOCUMENTS / DAY, manifests.overlay("production")
    sized = {name: math.ceil(count / USED) for name, count in replicas_for(costs, rate).items()}
    most = {
        one["metadata"]["name"].removeprefix("worker-"): one["spec"]["maxReplicaCount"]
        for one in overlay.all("ScaledObject")
    }
    most["api"] = overlay.get("Deployment", "api")["spec"]["replicas"]
    print(
        "| Resource | Seconds a document | Replicas needed | The overlay's most | Documents a day at that |"
    )
    for name, each in replicas_for(costs, 1).items():
        limit = f"{most[name]} | {round(DAY * most[name] / each, -3):,.0f}" if name in most else " | "
        print(f"| {name} | {needs(costs)[name]:.3f} | {sized[name]} | {limit} |")

    fleet = fleet_of(costs, sized)
    peak = Simulation(costs, fleet).run(arrivals(rate))
    median, p95 = np.percentile(peak.latencies, [50, 95])
    print(f"At the peak, a document takes {median:.0f} s, and at p95 {p95:.0f} s.")
    rush = Simulation(costs, fleet).run((0, tenant) for tenant in range(TENANTS))
    print(f"One from every tenant at once: {TENANTS / rush.seconds:.1f} a second; the peak is {rate:.1f}.")
    counts = fleet.cores | {"model": fleet.model_slots}
    print(
        "  busy:",
        ", ".join(f"{name} {busy / counts[name] / rush.seconds:.0%}" for name, busy in rush.busy.items()),
    )
    processes = (
        sum(sized[name] * (2 if name in CALLING else PROCESSES + 1) for name in costs.stages) + sized["api"]
    )
    print(f"{processes} processes have connections to the database.")
