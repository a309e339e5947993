"""Other copies of the database, such as a backup's, and how erasures reach them."""

import logging
import shutil
from collections.abc import Awaitable, Callable, Iterator, Set
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from ajar.house.database import Database, files
from ajar.house.errors import AjarError, Damaged, StorageError
from ajar.house.home import Home
from ajar.house.privacy import erasure_log, forgetting, members
from ajar.house.privacy.erasure_log import Note, person_mark
from ajar.mailbox import deletion, quotations
from ajar.upkeep import damage

log = logging.getLogger(__name__)

CarryOut = Callable[..., Awaitable[None]]

UNFINISHED = ".ajar-partial"
DRAFT = "draft"
"""In the unfinished folder: a link to the one file that a backup writes outside it."""


async def ask_again(copy: Home, db: Database, notes: Set[Note]) -> tuple[int, int]:
    """Asks for the erasures that the copy has missed. Says of how many people, and letters."""
    await erasure_log.catch_up(copy, db)
    async with db.write() as tx:
        obeyed = {row["id"] for row in await tx.rows("SELECT id FROM erasure_notes")}
        if not (missed := [note for note in notes if note.id not in obeyed]):
            return 0, 0
        known = {sender_id for sender_id, _ in await members.everyone(tx)}
        known |= await quotations.subjects(tx)
        people = {
            sender_id
            for note in missed
            if note.kind == "person"
            for sender_id in known
            if person_mark(note.id, sender_id) == note.mark
        }
        marks = {(note.kind, note.mark) for note in missed}
        writings = await tx.rows(
            "SELECT reference, sender_id, body.letter FROM writings"
            " LEFT JOIN letter_bodies AS body USING (letter) WHERE NOT erased"
        )
        people |= {by for reference, by, _ in writings if ("author", reference) in marks} & known
        letters = [
            letter
            for reference, by, letter in writings
            if letter and ("letter", reference) in marks and by not in people
        ]
        for sender_id in sorted(people):
            await forgetting.ask(tx, sender_id)
        for letter in letters:
            await deletion.erase_letter(tx, letter)
        # As new erasures, they would strike from a later backup someone who has since come back.
        await tx.run("DELETE FROM erasure_notes WHERE subject IS NOT NULL")
        for note in missed:
            await tx.run("INSERT OR IGNORE INTO erasure_notes VALUES (?, ?, NULL)", *note[:2])
    return len(people), len(letters)


async def erase_from_all(home: Home, carry_out: CarryOut) -> None:
    """Erases from each house that a restore set aside. Damaged and older copies are deleted."""
    doomed = files.older_copies(home.database_file)
    for copy in map(Home, sorted(home.folder.glob("replaced-*/"))):
        try:
            await _erase_from(copy, erasure_log.read(home), carry_out)
        except Damaged as error:
            log.warning("%s is deleted, as %s.", copy.database_file, error.cause)
            doomed += files.parts(copy.database_file)
        except StorageError:
            raise
        except AjarError as error:
            log.warning("Nothing was erased from a house that was set aside. %s", error)
        doomed += files.older_copies(copy.database_file)
    try:
        for file in doomed:
            file.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot delete {error.filename}: {error.strerror}.") from None


async def _erase_from(copy: Home, notes: Set[Note], carry_out: CarryOut) -> None:
    if not any(part.exists() for part in files.parts(copy.database_file)):
        return
    try:
        async with Database.open(copy.database_file) as db:
            await ask_again(copy, db, notes)
            # No turn here will ever end and no reply go out, so no deletion waits for that.
            async with db.write() as tx:
                rows = await tx.rows("SELECT letter FROM deleted_letters WHERE phrases NOT NULL")
                await deletion.finish(tx, [letter for (letter,) in rows])
                await tx.run("UPDATE deleted_letters SET swept_at = 0 WHERE swept_at")
            await carry_out(copy, db, running=False)
    except damage.SYMPTOMS:
        await damage.rule_out(copy.database_file)
        raise


@contextmanager
def unfinished(home: Home) -> Iterator[Path]:
    """An empty folder for a backup or restore. If that is killed, `tidy` knows where to look."""
    try:
        held = filelock.FileLock(home.folder / "backup.lock", blocking=False).acquire()
    except filelock.Timeout:
        raise AjarError(f"A backup or restore is already running in {home.folder}.") from None
    with held:
        _remove_unfinished(home.folder)
        try:
            (home.folder / UNFINISHED).mkdir(0o700)
            yield home.folder / UNFINISHED
        finally:
            _remove_unfinished(home.folder)


def tidy(home: Home) -> None:
    """Removes what a killed backup or restore has left, and leaves one that runs alone."""
    if any(home.folder.glob(f"{UNFINISHED}*")):
        with suppress(AjarError), unfinished(home):
            pass


def _remove_unfinished(parent: Path) -> None:
    """Up to format 8, the folder's name had a random ending."""
    for folder in parent.glob(f"{UNFINISHED}*/"):
        if (draft := (folder / DRAFT).resolve()).name.startswith(UNFINISHED):
            draft.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
