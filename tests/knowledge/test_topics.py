from tests.samples import deck

THINGS = {
    "pump": ["impeller", "casing", "seal", "shaft"],
    "oven": ["door", "fan", "timer", "tray"],
    "piano": ["pedal"], "garden": ["hedge"], "violin": ["bow"],
}  # fmt: skip


def cards(thing, topic, count=4):
    return [
        (f"Where is the {thing} {part}?" if count > 1 else f"{thing} {part}?", f"{part} place", topic)
        for part in THINGS[thing][:count]
    ]


def shape(kb):
    return [(branch.topic.name, len(branch.leaves)) for branch in kb.tree().branches]


def test_a_small_topic_is_folded_into_the_one_most_like_it(kb, write):
    extra = [("Where is the oven lamp?", "above", "Oven lamp")]
    kb.import_cards(write("a.jsonl", deck(*cards("pump", "Pump"), *cards("oven", "Oven"), *extra)))
    assert shape(kb) == [("Pump", 4), ("Oven", 5)]


def test_small_topics_like_no_other_gather_under_the_title(kb, write):
    strays = [card for thing in ("piano", "garden", "violin") for card in cards(thing, thing, 1)]
    kb.import_cards(write("House.jsonl", deck(*cards("pump", "Pump"), *strays)))
    assert shape(kb) == [("Pump", 4), ("House", 3)]


def test_topics_merge_by_their_questions_and_not_by_name_alone(kb, write):
    kb.import_cards(write("a.jsonl", deck(*cards("pump", "Parts"))))
    kb.import_cards(write("b.jsonl", deck(*cards("oven", "Parts"))))
    kb.import_cards(
        write(
            "c.jsonl",
            deck(*((q, f"Elsewhere {n}", "PARTS") for n, (q, _, _) in enumerate(cards("pump", "")))),
        )
    )
    pumps, ovens, more_pumps = (branch.topic for branch in kb.tree().branches)
    assert pumps.id == more_pumps.id != ovens.id
    assert (more_pumps.name, [topic.name for topic in kb.tree().topics]) == ("PARTS", ["Parts", "Parts"])
