"""A simulated OpenAI-compatible server for tests and benchmarks. It shows mechanics, never quality."""

from simulator.server import FAULTS, Simulator, saying

__all__ = ["FAULTS", "Simulator", "saying"]
