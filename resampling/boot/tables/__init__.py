"""Read score tables, as people keep them, into the arrays of a `Study`.

Files become sources (`files`), columns get roles (`roles`), the needed columns are loaded (`rows`)
and sorted into groups (`groups`). `reading` ties these steps together.
"""

from boot.tables.files import find_files
from boot.tables.reading import Data, read_study, read_table

__all__ = ["Data", "find_files", "read_study", "read_table"]
