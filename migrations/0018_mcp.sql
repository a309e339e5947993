-- What each MCP server says of each listed tool, as JSON. A tool is offered while the two agree.
CREATE TABLE mcp_tools (
    server TEXT NOT NULL,
    tool TEXT NOT NULL,
    accepted TEXT NOT NULL,
    seen TEXT,  -- NULL while the server lacks it
    PRIMARY KEY (server, tool)
) STRICT;

-- A resident's call of a tool under `ask`. Its id is a digest of all that an approval is bound to.
CREATE TABLE mcp_cards (
    id TEXT PRIMARY KEY,
    wake INTEGER NOT NULL REFERENCES wakes,
    step INTEGER NOT NULL,
    server TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,  -- JSON
    until REAL NOT NULL,  -- when it lapses, in whichever state it is
    state TEXT NOT NULL CHECK (state IN ('waiting', 'approved', 'running',
        'answered', 'failed', 'declined', 'expired', 'changed', 'interrupted', 'restored')),
    outcome INTEGER REFERENCES late_results  -- once it has ended
) STRICT;
CREATE INDEX mcp_cards_open ON mcp_cards (until) WHERE outcome IS NULL;

CREATE TRIGGER a_tool_card_runs_once BEFORE UPDATE OF state ON mcp_cards
WHEN OLD.outcome IS NOT NULL OR NEW.state = 'waiting'
    OR NEW.state = 'approved' AND OLD.state != 'waiting'
    OR NEW.state = 'running' AND OLD.state != 'approved'
BEGIN SELECT RAISE(ABORT, 'a card is spent once'); END;

-- What came of a tool call after its wake had ended.
CREATE TABLE late_results (
    id INTEGER PRIMARY KEY,
    wake INTEGER NOT NULL REFERENCES wakes,
    tool TEXT NOT NULL,
    told TEXT NOT NULL,  -- the house's sentence
    text TEXT NOT NULL,  -- the tool's
    seen INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX late_results_unseen ON late_results (id) WHERE NOT seen;
