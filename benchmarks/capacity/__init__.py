"""What a fleet of a given size can do: python -m benchmarks.capacity [measure DATA | check DATA]

With no arguments it sizes a fleet from costs.json. `measure` writes that from a run of the local fleet,
and `check` holds the simulation against other runs. Documents are made of the paragraphs in DATA/multihop.
"""
