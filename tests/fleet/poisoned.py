"""The quick command, in which certain documents kill or hang the process that works on them."""

import os
import signal
import time

from knowtree.documents import formats
from knowtree.models.chat_extractor import ChatExtractor
from tests.cli.quick import main

parse, extract = formats.parse, ChatExtractor.extract


def parse_or_die(data, format):
    if b"Kills the parser" in data:
        os.kill(os.getpid(), signal.SIGKILL)
    if b"Hangs the parser" in data:
        time.sleep(1000)
    if b"Slows the parser" in data:
        time.sleep(1)
    return parse(data, format)


def extract_or_die(self, outline, *rest):
    if outline.title == "Kills the extractor":
        time.sleep(0.2)  # long enough for other jobs to start beside it
        os.kill(os.getpid(), signal.SIGKILL)
    return extract(self, outline, *rest)


formats.parse, ChatExtractor.extract = parse_or_die, extract_or_die
if __name__ == "__main__":
    main()
