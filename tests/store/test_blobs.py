from io import BytesIO

import boto3
import pytest

from knowtree.shared.errors import StoreError, Unavailable, UsageError
from knowtree.shared.settings import Settings
from knowtree.store.blobs import Blobs
from knowtree.store.bucket import Bucket
from knowtree.store.location import open_storage
from tests.stores import on_both_databases


@pytest.fixture
def storage(store):
    opened = open_storage(Settings.load())
    opened.prepare()
    return opened


@on_both_databases
def test_a_blob_is_its_tenants_alone(storage):
    data = bytes(range(256)) * 40_000
    name = Blobs(storage, 1).put(data)
    assert Blobs(storage, 1).get(name) == data
    with pytest.raises(StoreError, match="missing"):
        Blobs(storage, 2).get(name)


@on_both_databases
def test_damage_is_found_on_reading_and_mended_by_writing(storage):
    blobs = Blobs(storage, 1)
    name = blobs.put(b"whole")
    storage.write(f"1/{name[:2]}/{name}", BytesIO(b"wh0le"))
    with pytest.raises(StoreError, match="damaged"):
        blobs.get(name)
    assert blobs.get(blobs.put(b"whole")) == b"whole"


def test_keys_lie_under_the_prefix_and_then_the_tenant(services, fleet_settings):
    endpoint = services.url("s3.port")
    bucket = Bucket(f"{endpoint}/another/some/prefix/")
    bucket.prepare()
    name = Blobs(bucket, 7).put(b"x")
    listed = boto3.Session().client("s3", endpoint_url=endpoint).list_objects_v2(Bucket="another")["Contents"]
    assert [entry["Key"] for entry in listed] == [f"some/prefix/7/{name[:2]}/{name}"]


def test_a_wrong_key_is_an_outage_and_not_a_lost_blob(fleet_settings, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(Unavailable, match="SignatureDoesNotMatch"):
        Blobs(Bucket(fleet_settings["KNOWTREE_S3_URL"]), 1).get("ab" * 32)


@pytest.mark.parametrize("url", ["bucket", "ftp://host/bucket", "http://key:secret@host/bucket"])
def test_a_wrong_address_is_named(url):
    with pytest.raises(UsageError, match="KNOWTREE_S3_URL"):
        Bucket(url)
