import io
import json

import networkx
import pytest
from lxml import etree

from knowtree import KnowledgeBase
from knowtree.answering.search import Searcher
from knowtree.models.builtin.triples import triples_of
from knowtree.shared.errors import NotFound, UsageError
from knowtree.shared.types import Chunk, Sentence
from simulator import saying
from tests.samples import MANUALS
from tests.stores import on_both_databases_and_over_http


def said(facts):
    return {(fact.subject, fact.relation, fact.object) for fact in facts}


def arcs(kb):
    return said(arc.fact for arc in kb.graph().arcs)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The pump consists of a casing and an impeller.", "pump has_part casing; pump has_part impeller"),
        ("The impeller is part of the feed pump.", "feed pump has_part impeller"),
        ("The P7 positioner is located in cabinet B.", "P7 positioner located_in cabinet B"),
        ("The pressure is regulated by the FR-12 regulator.", "FR-12 regulator regulates pressure"),
        ("K3 is located in the north pump house.", "K3 located_in north pump house"),
        ("The wiring is described in Appendix C.", "wiring references Appendix C"),
        (
            "When the valve closes, feed pump M1 stops.",
            "feed pump M1 conditioned_on valve if the valve closes",
        ),
        ("If the tank is full then the lamp lights.", "lamp conditioned_on tank if the tank is full"),
        (
            "If the oil levels are low, the lamp lights.",
            "lamp conditioned_on oil levels if the oil levels are low",
        ),
        ("It uses Power over Ethernet (PoE) by default.", "Power over Ethernet alias PoE"),
        ("The rated voltage of the motor is 400 V.", "motor rated voltage 400 V"),
        ("控制阀由阀体和执行器组成。", "控制阀 has_part 阀体; 控制阀 has_part 执行器"),
        ("叶轮是水泵的一部分。", "水泵 has_part 叶轮"),
        ("P7 定位器位于 B 控制柜内。", "P7 定位器 located_in B 控制柜"),
        (
            "当压力低于 0.5 MPa 时，CV-200 控制阀自动关闭。",
            "CV-200 控制阀 conditioned_on 压力 if 压力低于 0.5 MPa",
        ),
        ("可编程逻辑控制器（以下简称PLC）很可靠。", "可编程逻辑控制器 alias PLC"),
        ("K3 压缩机的额定功率为 15 kW。", "K3 压缩机 额定功率 15 kW"),
        ("The pump is not located in the cellar.", ""),
        ("压缩机不位于北泵房。", ""),
        ("The pump may be located in the cellar.", ""),
        ("It is located in the cellar.", ""),
        ("The film, also known as Beachcomber, is long.", ""),
        ("The key is located in the lid of the box.", ""),
        ("The nut consists of two parts.", ""),
        ("When the lamp lights, press the button.", ""),
    ],
)
def test_patterns_take_what_is_plainly_stated_and_nothing_else(sentence, expected):
    found = triples_of(Chunk((Sentence(sentence),)))
    assert (
        "; ".join(f"{t.subject} {t.relation} {t.object}{t.condition and f' if {t.condition}'}" for t in found)
        == expected
    )


@on_both_databases_and_over_http
def test_triples_follow_the_shown_version_and_a_strike_follows_them(kb):
    kb.add(MANUALS / "v1/cv-200.md", name="a.md", cards=False)
    by_relation = {fact.relation: fact for fact in reversed(kb.facts("supply pressure"))}
    assert by_relation["conditioned_on"].condition == "the supply pressure falls below 0.4 MPa"
    edit = kb.strike_triple(by_relation["regulates"].id)
    kb.add(MANUALS / "v2/cv-200.md", name="a.md", cards=False)
    first, *further = kb.facts("supply pressure")
    assert (first.condition, first.source.version) == ("the supply pressure falls below 0.5 MPa", 2)
    assert ("CV-200 control valve", "has_part", "P7 positioner") in said(further)
    assert "cabinet B" not in {fact.object for fact in further}  # which is three hops away
    regulates = ("FR-12 filter regulator", "regulates", "supply pressure")
    assert regulates not in arcs(kb)
    kb.undo(edit.number)
    assert regulates in arcs(kb)
    for wrong in (lambda: kb.strike_triple("0123"), lambda: kb.add_alias("boiler", "kettle")):
        with pytest.raises(NotFound):
            wrong()


def test_a_chat_model_gives_triples_with_the_cards_and_each_is_checked(kb, server, write):
    def triple(h, r, t, s, c=""):
        return {"h": h, "r": r, "t": t, "c": c, "s": s}

    assert kb.relations(["feeds", "located_in"]) == ["feeds", "located_in"]
    reply = saying(
        topics=[],
        triples=[
            triple("compressor K3", "feeds", "regulator", 1, "above 0.5 MPa"),
            triple("compressor K3", "alias", "Bertha", 2),
            triple("compressor K3", "feeds", "boiler", 1),
            triple("compressor K3", "feeds", "regulator", 1, "above 0.9 MPa"),
            triple("compressor K3", "feeds", "regulator", 7),
            triple("compressor K3", "has_part", "regulator", 1),
            "nonsense",
        ],
        values=[triple("compressor K3", "power", "15 kW", 2), triple("compressor K3", "power", "50 kW", 2)],
    )
    server.fault = lambda _: reply
    text = "Above 0.5 MPa, compressor K3 feeds the regulator. Known as Bertha, it draws 15 kW."
    (change,) = kb.add(write("a.md", text)).changes
    assert change.document.problems == {"unsupported triple": 4, "unknown relation": 1}
    (prompt,) = (exchange.prompt for exchange in server.exchanges)
    assert "one of: feeds, located_in, alias." in prompt
    graph = kb.graph()
    assert [(arc.fact.object, arc.fact.condition) for arc in graph.arcs] == [("regulator", "above 0.5 MPa")]
    (compressor,) = (entity for entity in graph.entities if entity.id == graph.arcs[0].subject)
    assert {compressor.name, *compressor.aliases} == {"compressor K3", "K3", "Bertha"}
    assert said(compressor.values) == {("compressor K3", "power", "15 kW")}
    assert said(kb.facts("Bertha")) >= {("compressor K3", "feeds", "regulator")}


@on_both_databases_and_over_http
def test_relation_types_belong_to_one_knowledge_base(kb):
    kb.add(MANUALS / "v2/cv-200.md", cards=False)
    usual = kb.relations()
    kb.relations(["located_in"])
    assert {relation for _, relation, _ in arcs(kb)} == {"located_in"}
    with KnowledgeBase("other") as other:
        assert (
            other.relations()
            == usual
            == ["has_part", "conditioned_on", "located_in", "regulates", "references"]
        )
    for types in (list("abcdefg"), [], ["alias"], ["Has Part"], ["a", "a"]):
        with pytest.raises(UsageError):
            kb.relations(types)


def test_a_documents_alias_widens_a_query_unless_it_is_an_everyday_word(kb, write):
    text = "The World Health Organization (WHO) met. It uses Power over Ethernet (PoE)."
    kb.add(write("a.md", text), write("b.md", "Power over Ethernet is located in hall 2."), cards=False)
    assert ("Power over Ethernet", "located_in", "hall 2") in said(kb.facts("poe"))
    context, base = kb._backend.context, kb._backend.base
    searcher = Searcher(context.database, context.catalogue, context.models.embedder, base.id)
    assert (searcher.aliases("Who met?"), searcher.aliases("Did WHO meet?")) == (
        [],
        [("WHO", "World Health Organization")],
    )


def test_other_relation_types_have_a_chat_model_read_a_document_again(kb, server, write):
    path = write("a.md", "Every compressor feeds pressure through filters.")
    assert [kb.add(path).changes[0].action for _ in range(2)] == ["added", "unchanged"]
    kb.relations(["feeds"])
    assert (kb.add(path).changes[0].action, len(server.prompts("extract"))) == ("updated", 2)


def test_namesakes_stay_apart_and_one_thing_in_two_documents_does_not(write):
    """With the real embedder."""
    files = {
        "planet.md": "# Mercury (planet)\n\nMercury is the closest planet to the Sun.",
        "element.md": "# Mercury (element)\n\nMercury is a toxic liquid metal. Mercury is stored in flasks.",
        "probe.md": "# Probes\n\nThe probe orbited the planet Mercury and mapped its craters near the Sun.",
        "cat.md": "# Big cats\n\nThe Jaguar is located in Brazil. It hunts deer in the rainforest.",
        "car.md": "# Car makers\n\nJaguar is headquartered in Coventry. The firm sells petrol saloons.",
    }
    with KnowledgeBase() as kb:
        kb.add(*(write(name, text) for name, text in files.items()), cards=False)
        entities = kb.graph().entities
    found = {
        (one.name, *sorted(place.name for place in one.appearances))
        for one in entities
        if one.name in ("Mercury", "Jaguar")
    }
    assert found == {
        ("Mercury", "planet.md", "probe.md"),
        ("Mercury", "element.md"),
        ("Jaguar", "cat.md"),
        ("Jaguar", "car.md"),
    }


@on_both_databases_and_over_http
def test_graphml_is_in_the_form_that_neo4j_reads_and_text_stays_text(kb, write):
    quote = "The rated voltage of the P7 positioner is 24 V."
    kb.add(MANUALS / "v2/cv-200.md", cards=False)
    kb.add(
        write("b.md", f"{quote} The tank is located in hall 2 ]]> & <node/>."),
        name='<a href="x">&.md',
        cards=False,
    )
    exported = kb.export("graphml").encode()
    graph = networkx.read_graphml(io.BytesIO(exported))
    names = dict(graph.nodes(data="name"))
    edges = {(names[a], data["label"], names[b]): data for a, b, data in graph.edges(data=True)}
    assert edges["CV-200 control valve", "conditioned_on", "supply pressure"]["condition"].endswith("0.5 MPa")
    assert edges["tank", "located_in", "hall 2"]["quote"].endswith("]]> & <node/>.")
    assert ("tank", "mentioned_in", '<a href="x">&.md') in edges
    ((value,),) = (json.loads(values) for _, values in graph.nodes(data="values") if values)
    assert (value["attribute"], value["value"], value["quote"], value["version"]) == (
        "rated voltage",
        "24 V",
        quote,
        1,
    )

    root = etree.fromstring(exported)
    keys = [key.get("id") for key in root.iterfind("{*}key")]
    firsts = [(etree.QName(element).localname, element[0].get("key")) for element in root.find("{*}graph")]
    assert len(set(keys)) == len(keys)
    assert (firsts == sorted(firsts, reverse=True), set(firsts)) == (
        True,
        {("node", "labels"), ("edge", "label")},
    )
