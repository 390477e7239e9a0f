"""Replaces whatever is at a place with a new group or array, once that is whole."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from zarr.storage import LocalStore, StorePath

from .._compat.zarr import as_buffer, has_transactions, sync
from .._drafts import DRAFT_ENDING, Draft, writer_turn
from .._errors import Error
from .keys import copy_many, delete_many, in_writing_order, keys_below
from .places import format_at, has_key, is_empty, local_folder


def replacing(place: StorePath, *, overwrite: bool, resume: bool = False) -> AbstractContextManager[StorePath]:
    """Gives a place to write to. If the block ends without an error, what was written is then at `place`.

    The caller writes the new node's own metadata last. With `resume`, a draft that was interrupted is kept, and the
    next call is given what it holds.
    """
    recover(place)
    folder = local_folder(place)
    if folder is not None and _can_be_renamed(folder):
        return _by_renaming(folder, overwrite, resume)
    return _by_copying(place, overwrite, resume)


def recover(place: StorePath) -> None:
    """Mends a place whose replacement was killed in its last step, when neither the old nor the new node was there."""
    folder = local_folder(place)
    if folder is not None and Draft(folder).is_half_published():
        with writer_turn(folder):
            Draft(folder).restore()
    if not has_transactions(place.store) and has_key(place / DRAFT_ENDING, "whole"):
        _move_into_place(place)


def _can_be_renamed(folder: Path) -> bool:
    return not folder.exists() or (os.access(folder.parent, os.W_OK) and not os.path.ismount(folder))


def _is_kept(resume: bool, error: BaseException) -> bool:
    """gridpress's own errors are faults of the input or the request, so a second run would end in the same way."""
    return resume and not isinstance(error, Error)


def empty_draft(draft: StorePath) -> None:
    """Deletes all that was written to a draft."""
    if local_folder(draft) is not None:
        sync(draft.delete_dir())
    else:
        delete_many(draft, [key for key in keys_below(draft) if not key.startswith(DRAFT_ENDING)])


def _exists_error(place: object) -> FileExistsError:
    return FileExistsError(f"{place} already holds data: use mode='w' to replace it, or mode='a' to add to it")


@contextmanager
def _by_renaming(folder: Path, overwrite: bool, resume: bool) -> Iterator[StorePath]:
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(f"{folder} is a file, and a Zarr store is a folder")

    def refuse_unless_allowed() -> None:
        if not overwrite and folder.exists() and any(folder.iterdir()):
            raise _exists_error(folder)

    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Draft(folder)
    with writer_turn(folder):
        draft.start(resume=resume)
        try:
            refuse_unless_allowed()
            draft.path.mkdir(exist_ok=True)
            yield StorePath(LocalStore(draft.path))
            refuse_unless_allowed()  # Another program may have written a group there meanwhile.
            draft.publish()
        except BaseException as error:
            if not _is_kept(resume, error):
                draft.discard()
            raise


@contextmanager
def _by_copying(place: StorePath, overwrite: bool, resume: bool) -> Iterator[StorePath]:
    """Serves stores that cannot rename. Only where there is old data is the new data written twice."""
    scratch = place / DRAFT_ENDING
    if is_vacant(place):
        with _in_place(place, resume):
            yield place
        return
    if not overwrite:
        raise _exists_error(place)
    if has_transactions(place.store):
        sync(place.delete_dir())
        yield place
        return
    if not resume:
        sync(scratch.delete_dir())
    try:
        yield scratch / "new"
    except BaseException as error:
        if not _is_kept(resume, error):
            sync(scratch.delete_dir())
        raise
    sync((scratch / "whole").set(as_buffer(b"1")))
    _move_into_place(place)


def is_vacant(place: StorePath) -> bool:
    """Reports whether a place holds nothing, or only what an unfinished first write left there."""
    if is_empty(place):
        return True
    return format_at(place) is None and has_key(place / DRAFT_ENDING, "in-place")


@contextmanager
def _in_place(place: StorePath, resume: bool) -> Iterator[None]:
    """Marks the place while it is written, so that the next call can tell a killed write's keys from data."""
    if has_transactions(place.store) or not place.store.supports_deletes:
        yield
        return
    if not resume:
        sync(place.delete_dir())
    sync((place / DRAFT_ENDING / "in-place").set(as_buffer(b"1")))
    try:
        yield
    except BaseException as error:
        if not _is_kept(resume, error):
            sync(place.delete_dir())
        raise
    sync((place / DRAFT_ENDING).delete_dir())


def _move_into_place(place: StorePath) -> None:
    """The old metadata goes first and the new comes last, so that no reader sees a mixture."""
    scratch = place / DRAFT_ENDING
    draft = scratch / "new"
    old_keys = [key for key in keys_below(place) if not key.startswith(DRAFT_ENDING)]
    for keys in reversed(in_writing_order(old_keys)):
        delete_many(place, keys)
    for keys in in_writing_order(keys_below(draft)):
        copy_many(draft, place, keys)
    sync((scratch / "whole").delete())
    sync(scratch.delete_dir())
