"""The fleet's blob storage: S3, or a server that speaks it. boto3 finds the credentials."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO
from urllib.parse import urlsplit

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from knowtree.shared.errors import Unavailable, UsageError
from knowtree.store.blobs import checksum

DEFAULT_BUCKET = "knowtree"


class Bucket:
    """Safe to share between threads."""

    def __init__(self, url: str) -> None:
        """`s3://bucket/prefix` is at Amazon, and `http(s)://host:port/bucket/prefix` anywhere else."""
        parts = urlsplit(url)
        if parts.scheme not in ("s3", "http", "https") or not parts.netloc or "@" in parts.netloc:
            raise UsageError(
                "KNOWTREE_S3_URL: give s3://bucket or https://host/bucket;"
                " keys go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
            )
        endpoint = None if parts.scheme == "s3" else f"{parts.scheme}://{parts.netloc}"
        path = parts.path if endpoint else parts.netloc + parts.path
        self._bucket, *folders = [part for part in path.split("/") if part] or [DEFAULT_BUCKET]
        self._prefix = "".join(f"{folder}/" for folder in folders)
        config = Config(
            s3={"addressing_style": "path" if endpoint else "auto"},
            connect_timeout=5,
            read_timeout=60,
            retries={"mode": "standard", "total_max_attempts": 3},
            max_pool_connections=64,
            # Some servers store boto3's default trailing checksum as part of the file, and others ignore it.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        self._client = boto3.session.Session().client("s3", endpoint_url=endpoint, config=config)

    def write(self, key: str, content: IO[bytes]) -> None:
        md5 = b64encode(checksum(content, "md5")).decode()  # the one checksum that every server verifies
        with _reaching():
            self._client.put_object(Bucket=self._bucket, Key=self._prefix + key, Body=content, ContentMD5=md5)

    def read(self, key: str) -> bytes | None:
        with _reaching(), suppress(self._client.exceptions.NoSuchKey):
            return self._client.get_object(Bucket=self._bucket, Key=self._prefix + key)["Body"].read()
        return None

    def keys(self, prefix: str) -> Iterator[str]:
        with _reaching():
            pages = self._client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=self._prefix + prefix):
                yield from (one["Key"].removeprefix(self._prefix) for one in page.get("Contents", ()))

    def delete(self, keys: Iterable[str]) -> None:
        """One by one: deleting many in a request needs a checksum that not every server takes."""

        def delete_one(key: str) -> None:
            self._client.delete_object(Bucket=self._bucket, Key=self._prefix + key)

        with _reaching(), ThreadPoolExecutor(16) as pool:
            list(pool.map(delete_one, keys))

    def prepare(self) -> None:
        """Make the bucket if it is not there."""
        known = self._client.exceptions
        with _reaching():
            try:
                self._client.list_objects_v2(Bucket=self._bucket, Prefix=self._prefix, MaxKeys=1)
            except known.NoSuchBucket:
                with suppress(known.BucketAlreadyOwnedByYou, known.BucketAlreadyExists):  # another was first
                    self._client.create_bucket(Bucket=self._bucket)


@contextmanager
def _reaching() -> Iterator[None]:
    """Whatever is wrong here, an operator can mend it, and no job is to blame."""
    try:
        yield
    except ClientError as error:
        raise Unavailable(f"the object store answered {error.response['Error'].get('Code')}") from error
    except NoCredentialsError as error:
        raise Unavailable("the object store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY") from error
    except BotoCoreError as error:
        raise Unavailable("the object store does not answer") from error
