-- Her next passage in each book that she has begun, by its path inside library/. The highest id
-- is the book that she read last.
CREATE TABLE bookmarks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    book TEXT NOT NULL UNIQUE,
    passage INTEGER NOT NULL
) STRICT;
