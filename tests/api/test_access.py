"""Every route, as the schema lists them, with every key that should not open it."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from knowtree.library import accounts
from knowtree.library.service import Service
from knowtree.shared.errors import NotFound, UsageError
from knowtree.shared.settings import Settings
from knowtree.shared.tenancy import KeyRole
from tests import rig
from tests.documents.files import pdf, text
from tests.samples import article

OPEN = {"healthz", "readyz", "get_metrics"}
# A reader's key may use these, though they are no GETs.
ASKING = """search ask ask_with_steps delete_conversation give_feedback review_card undo_review get_excerpt
    get_picture typeset""".split()
SECRET = "Zorblatt"
TEXT = article(1, sections=1).replace("Article", SECRET)
PDF = pdf([text("A page of a manual, which says nothing much.", 700)])
BACKUP = (Path(__file__).parent.parent / "library/released/1.zip").read_bytes()


@dataclass
class Route:
    name: str
    method: str
    path: str

    @property
    def role(self):
        if self.path.startswith("/v1/tenant") or self.name == "restore_backup":
            return "admin"
        reads = self.method == "get" and self.name not in ("check", "get_backup", "trace", "source")
        return "reader" if reads or self.name in ASKING else "writer"

    def call(self, client, values):
        """Every parameter of every route, since a route ignores those that it does not take."""
        query = {"name": "sent.md", "id": values["document"], "document": values["document"], "version": 1}
        query["about"] = SECRET
        bodies = {
            "search": {"json": {"query": "Part A"}},
            "ask": {"json": {"question": "Part A?", "conversation": values["conversation"]}},
            "ask_with_steps": {"json": {"question": "Part A?"}},
            "give_feedback": {"json": {"conversation": values["conversation"], "answer": 1, "helpful": True}},
            "review_card": {"json": {"grade": "good"}},
            "get_excerpt": {"json": {"document": values["document"]}},
            "get_picture": {"json": {"document": values["scan"], "page": 1}},
            "typeset": {"json": {"texts": ["$x$"]}},
            "set_relations": {"json": {"types": ["has_part"]}},
            "create_key": {"json": {"role": "reader"}},
            "make_edit": {"json": {"kind": "reword", "target": values["card"], "answer": "Mended"}},
            "restore_backup": {"content": BACKUP},
        }
        path = self.path.format(
            **values | ({"kb": values["kb"] * 2} if self.name == "restore_backup" else {})
        )
        return client.request(
            self.method, path, params=query, **bodies.get(self.name, {"content": "Other text."})
        )


@pytest.fixture
def routes(api):
    paths = api.client().get("/openapi.json").json()["paths"]
    found = [Route(one["operationId"], method, path) for path in paths for method, one in paths[path].items()]
    assert {route.name for route in found if not route.path.startswith("/v1/")} == OPEN
    # Those that destroy come last, so that the others have something to show.
    return sorted(
        (route for route in found if route.name not in OPEN),
        key=lambda route: (route.name == "purge", route.name == "remove_document", route.method == "delete"),
    )


@pytest.fixture
def values(api, acme):
    """What names acme's things."""
    sent = acme.post("/v1/kbs/plans/documents", params={"name": f"{SECRET}.md"}, content=TEXT)
    scan = acme.post("/v1/kbs/plans/documents", params={"name": "scan.pdf", "cards": False}, content=PDF)
    api.work()
    card = acme.get("/v1/kbs/plans/cards").json()["items"][0]["id"]
    edit = acme.post("/v1/kbs/plans/edits", json={"kind": "move", "target": card, "to": SECRET}).json()
    return {
        "kb": "plans",
        "scan": scan.json()["receipts"][0]["id"],
        "conversation": "tuesday-notes",
        "edit": str(edit["number"]),
        "document": sent.json()["receipts"][0]["id"],
        "card": acme.get("/v1/kbs/plans/cards").json()["items"][0]["id"],  # which fills the cache of cards
        "key": acme.post("/v1/tenant/keys", json={"role": "reader", "label": SECRET}).json()["id"],
    }


@pytest.fixture
def untouched(acme, values):
    def state():
        stages = acme.get("/v1/tenant/usage").json()["stages"]
        paths = ("/v1/kbs/plans/tree", "/v1/kbs", "/v1/kbs/plans/relations", "/v1/kbs/plans/conversations")
        # A reader's questions rightly add to the usage.
        return [acme.get(path).json() for path in paths], [one for one in stages if one["stage"] != "answer"]

    before = state()
    yield
    assert state() == before
    assert [key["revoked"] for key in acme.get("/v1/tenant/keys").json()["items"] if key["label"]] == [False]


def test_the_owner_can_use_every_route(api, acme, routes, values):
    responses = [route.call(acme, values) for route in routes]
    assert [response.url for response in responses if not response.is_success] == []
    assert all("no-store" in response.headers["Cache-Control"] for response in responses)


def test_no_route_opens_without_a_good_key(api, acme, routes, values, untouched):
    made = acme.post("/v1/tenant/keys", json={"role": "admin"}).json()
    revoked = api.client(made["api_key"])
    assert revoked.get("/v1/kbs").status_code == 200
    acme.delete(f"/v1/tenant/keys/{made['id']}")
    almost = acme.headers["Authorization"].removeprefix("Bearer ")[:-1]
    for client in (api.client(), api.client(almost), revoked):
        assert {route.call(client, values).status_code for route in routes} == {401}


def test_a_reader_only_reads(api, acme, routes, values, untouched):
    reader = api.key(acme, "reader")
    found = {route.name: route.call(reader, values).status_code for route in routes}
    assert found == {route.name: 200 if route.role == "reader" else 403 for route in routes}


def test_a_writer_does_not_administer(api, acme, routes, values):
    writer = api.key(acme, "writer")
    found = {route.name: route.call(writer, values).is_success for route in routes}
    assert found == {route.name: route.role != "admin" for route in routes}


def test_a_limited_key_cannot_tell_what_else_there_is(api, acme, routes, values, untouched):
    limited = api.key(acme, "admin", ["other"])
    for route in routes:
        there, not_there = route.call(limited, values), route.call(limited, {**values, "kb": "nothing"})
        assert there.text == not_there.text
        if route.name not in ("get_access", "typeset"):  # which concern no knowledge base
            assert there.status_code == 403 or (route.name, there.json()["items"]) == ("list_kbs", [])


@pytest.mark.parametrize("has_namesake", [False, True])
def test_to_another_tenant_it_is_as_if_nothing_were_there(has_namesake, api, routes, values, untouched):
    """One stranger asks for acme's things, and another for things that nobody has."""
    invented = {name: value[::-1] for name, value in values.items()}

    def walk(tenant, asked):
        client = api.tenant(tenant)
        if has_namesake:
            client.put(f"/v1/kbs/{asked['kb']}")
        for route in sorted(routes, key=lambda route: route.method != "get"):
            response = route.call(client, asked)
            assert SECRET not in response.text
            said = re.sub(r'"seconds":[\d.]+', "", response.text).replace(tenant, "")
            for value in (
                value for name, value in asked.items() if name != "edit" or route.name == "undo_edit"
            ):
                said = said.replace(value, "")
            yield route.name, response.status_code, "" if route.name in ("create_key", "list_keys") else said

    assert list(walk("first", values)) == list(walk("second", invented))


def test_another_tenant_shares_no_cache(api, acme, values, server):
    own = list(server.exchanges)
    server.exchanges.clear()
    other = api.tenant("other")
    sent = other.post("/v1/kbs/plans/documents", params={"name": f"{SECRET}.md"}, content=TEXT)
    api.work()
    assert sent.json()["receipts"][0]["action"] == "added"
    assert server.prompts("extract") == [exchange.prompt for exchange in own if exchange.kind == "extract"]
    assert other.get("/v1/kbs/plans/usage").json()["model_calls"] == len(own)
    salts = [{exchange.body["cache_salt"] for exchange in exchanges} for exchanges in (own, server.exchanges)]
    assert (len(salts[0]), len(salts[1]), salts[0] & salts[1]) == (1, 1, set())


def test_the_open_routes_name_nobody(api, values):
    pages = [api.client().get(path) for path in ("/metrics", "/healthz", "/readyz", "/openapi.json")]
    assert {page.status_code for page in pages} == {200}
    names = (SECRET, "acme", *(value for value in values.values() if not value.isdigit()))
    assert not [name for page in pages for name in names if name in page.text]


def test_reviews_are_one_users_own_and_follow_them_to_a_new_key(api, acme, values):
    path, account = f"/v1/kbs/plans/reviews/{values['card']}", api.account("acme")
    first = account.create_key(KeyRole.READER)
    api.client(first.api_key).post(path, json={"grade": "easy"})
    account.revoke_key(first.id)
    second = account.create_key(KeyRole.READER, user=first.id)
    third = account.create_key(KeyRole.READER, user=second.id)
    clients = [acme, api.client(second.api_key), api.client(third.api_key)]
    assert [client.get(path).json()["reviews"] for client in clients] == [0, 1, 1]
    api.tenant("other")
    with pytest.raises(NotFound):
        api.account("other").create_key(KeyRole.READER, user=first.id)


def test_no_secret_is_stored(acme, fleet_settings):
    secret = acme.headers["Authorization"].rpartition("_")[2]
    stored = rig.sql(fleet_settings["KNOWTREE_DATABASE_URL"], "SELECT api_key::text FROM api_key")
    assert (len(stored), secret in str(stored)) == (1, False)


def test_a_laptop_needs_no_key_until_it_has_one_and_no_web_page_can_reach_it():
    with rig.served() as (service, url), rig.client(url) as client:
        assert client.put("/v1/kbs/default", headers={"Origin": url}).status_code == 200
        for headers in (
            {"Origin": "https://example.com"},
            {"Origin": "null"},
            {"Host": "example.com"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            assert client.put("/v1/kbs/default", headers=headers).status_code == 403
        key = accounts.named(service._context.database, "local").create_key(KeyRole.READER).api_key
        assert client.get("/v1/kbs/default").status_code == 401
        assert client.get("/v1/kbs/default", headers={"Authorization": f"Bearer {key}"}).status_code == 200


def test_a_laptop_with_no_key_does_not_listen_beyond_loopback():
    with pytest.raises(UsageError, match="needs keys"):
        Service(Settings.load(), loopback=False)
