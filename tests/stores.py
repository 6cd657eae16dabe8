"""Marks that run a test once on each kind of store."""

import pytest

on_both_databases = pytest.mark.parametrize("store", ["sqlite", "postgres"], indirect=True)
on_both_databases_and_over_http = pytest.mark.parametrize(
    "store", ["sqlite", "postgres", "http"], indirect=True
)
