"""Text that takes a quick path comes out as it would by the long one."""

from hypothesis import given, settings
from hypothesis import strategies as st

from knowtree.shared import markup
from knowtree.shared.text import unwrap


@settings(max_examples=500)
@given(st.text("ab1é中 \t_-#>!$~^:()].|+=", max_size=12))
def test_unmarked_text_reads_the_same(text):
    assert markup.plain(text) == markup.plain(f"{text}<!---->").removesuffix("<!---->")


@given(st.text(st.characters(codec="ascii"), max_size=20))
def test_ascii_unwraps_the_same(text):
    assert unwrap(text) == unwrap(f"{text}\né").removesuffix("é").rstrip(" ")
