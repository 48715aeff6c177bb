"""Read transcripts of any format as the project's table."""

import os
from collections.abc import Iterable, Iterator

import pandas as pd

from feedback_model.conversation import COUNSELOR, Conversation, in_batches
from feedback_model.notices import warn
from feedback_model.outputs.places import check_apart
from feedback_model.outputs.results import write_result
from feedback_model.outputs.table_files import check_out, with_all_columns
from feedback_model.progress import progress_bar
from feedback_model.readers.cleaning.spoken import VERBATIM, would_change
from feedback_model.readers.given import Inputs, as_inputs
from feedback_model.readers.inputs import read_conversations
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.reading import counted
from feedback_model.tables import to_reply_table, to_table


def read(inputs: Inputs, *, options: ReadOptions | None = None) -> pd.DataFrame:
    """A row per message: `conversation_id, speaker, text, feedback, strategy, system`, then the metadata.

    `inputs` is a path, `"NAME=path"`, a DataFrame, a list of those, or a mapping from system names to them. The
    format is detected from the content. Raises InputError, which names the file, the place and the fix.

    >>> read(pd.DataFrame({"Role": ["Client", "Therapist"], "Utterance": ["Hi.", "Hello."]})).speaker.tolist()
    ['seeker', 'counselor']
    """
    conversations = list(read_conversations(inputs, options))
    if count := sum(len(conversation.alternatives) for conversation in conversations):
        warn(f"The table leaves out the input's {counted(count, 'alternative')}; read_replies() gives them.")
    return to_table(conversations)


def read_replies(inputs: Inputs, *, options: ReadOptions | None = None) -> pd.DataFrame:
    """The alternatives in a table with several reply columns: `system, conversation_id, turn, text, source_system`."""
    return _reply_table(read_conversations(inputs, options))


def _reply_table(conversations: Iterable[Conversation]) -> pd.DataFrame:
    """A text that reading would clean again is marked, so that the table reads back unchanged."""
    table = to_reply_table(conversations)
    marks = ["yes" if would_change(text, COUNSELOR) else None for text in table["text"]]
    return table.assign(**{VERBATIM: pd.Series(marks)}) if any(marks) else table


def convert(
    inputs: Inputs,
    out: str | os.PathLike[str] | None = None,
    *,
    replies_out: str | os.PathLike[str] | None = None,
    options: ReadOptions | None = None,
) -> None:
    """Write what `read` gives to `out` (None is standard output), and what `read_replies` gives to `replies_out`.

    Messages stream, so the input may be larger than memory. Nothing is written unless all of it can be read.
    """
    paths = [*(given.value for given in as_inputs(inputs)), options and options.metadata]
    for target in (out, replies_out):
        check_out(target, inputs=paths)
    check_apart(out, replies_out)
    replies = []

    def tables() -> Iterator[pd.DataFrame]:
        with progress_bar("Reading", unit="conversations") as bar:
            for batch in in_batches(read_conversations(inputs, options)):
                replies.append(_reply_table(batch))
                bar.update(len(batch))
                yield to_table(batch)

    write_result(with_all_columns(tables()), out)
    if replies_out is not None:
        write_result(with_all_columns(replies), replies_out, required=False)
    elif count := sum(map(len, replies)):
        warn(f"The table leaves out the input's {counted(count, 'alternative')}; --replies-out FILE writes them.")
