"""The MCP server, as a process of its own, through the SDK's client."""

import os
import sys

import anyio
from mcp import Client, StdioServerParameters

from tests.samples import MANUALS, deck


def test_an_assistant_searches_asks_and_looks_cards_up(kb, write):
    kb.add(MANUALS / "v2/cv-200.md", cards=False)
    for name, answer in (("old", "4 MPa"), ("new", "5 MPa")):
        kb.import_cards(write(f"{name}.jsonl", deck(("The 阀门 opens above ____.", answer))))
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "tests.cli.quick", "mcp"], env=dict(os.environ)
    )

    async def talk():
        async with Client(command) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {
                "search", "ask", "find_cards", "get_card",
            }  # fmt: skip
            assert "cabinet B" in (await call("search", query="P7 positioner", k=1))["results"][0]["text"]
            answer = await call("ask", question="Where is the P7 positioner located?")
            assert [citation["name"] for citation in answer["citations"]] == ["cv-200.md"]
            (found,) = (await call("find_cards", words="4 阀门"))["cards"]
            card = await call("get_card", id=found["id"])
            assert (list(card["documents"].values()), card["conflicts"][0]["answer"]) == (
                ["old.jsonl"],
                "5 MPa",
            )
            missing = await client.call_tool("get_card", {"id": "0"})
            assert (missing.is_error, "no card has the id 0" in missing.content[0].text) == (True, True)

    anyio.run(talk)
