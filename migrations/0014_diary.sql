-- One row for each time that she was asked for a page.
CREATE TABLE diary (
    cycle INTEGER PRIMARY KEY REFERENCES cycles,
    at REAL NOT NULL,
    page INTEGER REFERENCES texts  -- NULL unless one was published
) STRICT;
CREATE TRIGGER only_she_writes_her_diary BEFORE INSERT ON diary WHEN NOT is_hers()
BEGIN SELECT RAISE(ABORT, 'only she writes her diary'); END;
CREATE TRIGGER a_page_is_never_replaced BEFORE UPDATE ON diary
BEGIN SELECT RAISE(ABORT, 'only she writes her diary'); END;
