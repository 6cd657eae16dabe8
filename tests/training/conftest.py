import json

import pytest

from tests.cli.conftest import run  # noqa: F401

PARAGRAPHS = [
    {
        "title": f"Pump {n}",
        "paragraph": f"Pump {n} was built by Ada Stone. The rotor of pump {n} turns at {n}00 rpm under load.",
        "qas": [
            {"question": f"Who built pump {n}?", "answer": "Ada Stone", "answer_start": 21},
            {
                "question": f"How fast does the rotor of pump {n} turn?",
                "answer": f"{n}00 rpm",
                "answer_start": 62,
            },
            {"question": "What does he build?", "answer": f"Pump {n}", "answer_start": 0},
        ],
    }
    for n in range(10, 40)
]
PAIRS = [
    {
        "a": f"Who built pump {n}?",
        "b": {"question": f"Who made pump {n + n % 2}?", "answer": "Ada"},
        "label": label,
    }
    for n, label in zip(range(10, 40), ["same", "none", 4.8, 2.5, "unsure"] * 6, strict=True)
]


@pytest.fixture
def labelled(write):
    return [
        write(f"{name}.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
        for name, lines in (("questions", PARAGRAPHS), ("pairs", PAIRS))
    ]
