"""How far the write-ahead log has been copied into its file. See sqlite.org/walformat.html."""

import struct
from typing import NamedTuple, Self

from .byte_locks import LockableFile

_HEADER = struct.Struct("=8xI2xHI12xQ56xI28xI")
INDEX_HEADER_BYTES = 96
"""If these are erased, SQLite builds the index again from the log."""
_LOG_HEADER_BYTES = 32
_FRAME_HEADER_BYTES = 24


class LogIndex(NamedTuple):
    """The header of the `-shm` file. A frame is one page in the log."""

    commits: int
    page_bytes: int
    frames: int
    salt: int
    """Changes whenever the log starts again from its beginning."""
    frames_copied: int
    frames_attempted: int

    @classmethod
    def of(cls, shm: LockableFile) -> Self:
        return cls(*_HEADER.unpack(shm.read(0, _HEADER.size)))

    @property
    def is_all_copied(self) -> bool:
        return self.frames_copied == self.frames

    def has_no_checkpoint_since(self, earlier: Self) -> bool:
        is_same_log = self.salt == earlier.salt
        return is_same_log and self.frames_attempted == self.frames_copied == earlier.frames_copied


class OverwriteWatch:
    """Only a checkpoint changes an open file. Any other change is another file copied over it."""

    def __init__(self, file: LockableFile, wal: LockableFile, shm: LockableFile) -> None:
        self._file, self._wal, self._shm = file, wal, shm
        self._modified_ns, self._sampled = 0, (0, b"", b"")
        self._remember()

    def is_overwritten(self) -> bool:
        """To be asked before and after each write, and while nobody else writes."""
        index = LogIndex.of(self._shm)
        is_alike = self._sample() == self._sampled  # the time alone may tick only every two seconds
        if is_alike and self._file.status().st_mtime_ns == self._modified_ns:
            self._index = index
            return False
        # A file that was only touched has the same content. The index is read last, to see any checkpoint.
        if not is_alike and LogIndex.of(self._shm).has_no_checkpoint_since(self._index):
            return True
        self._remember()
        return False

    def _remember(self) -> None:
        self._index = index = LogIndex.of(self._shm)
        self._modified_ns = self._file.status().st_mtime_ns
        self._page, self._page_bytes = 1, index.page_bytes
        if index.frames_copied:  # the page that changed last tells even an earlier copy of the same project
            frame = _LOG_HEADER_BYTES + (index.frames_copied - 1) * (_FRAME_HEADER_BYTES + index.page_bytes)
            self._page = int.from_bytes(self._wal.read(frame, 4)) or 1
        self._sampled = self._sample()

    def _sample(self) -> tuple[int, bytes, bytes]:
        size = self._page_bytes
        return (
            self._file.status().st_size,
            self._file.read(0, 4096),
            self._file.read((self._page - 1) * size, size),
        )
