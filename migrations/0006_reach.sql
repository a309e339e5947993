-- Reach's cards. `claim` is JSON: who asked, what, and the salt of the card's id.
-- It is erased when the card is spent, so that nothing is left from which to call again.
CREATE TABLE reach_cards (
    id TEXT PRIMARY KEY,
    expires_at REAL NOT NULL,
    claim TEXT,
    spent_as TEXT CHECK (spent_as IN ('approved', 'cancelled', 'expired', 'changed')),
    CHECK ((claim IS NULL) = (spent_as IS NOT NULL))
) STRICT;
CREATE INDEX reach_cards_open ON reach_cards (expires_at) WHERE spent_as IS NULL;

CREATE TRIGGER a_card_is_spent_once BEFORE UPDATE ON reach_cards WHEN OLD.spent_as IS NOT NULL
BEGIN SELECT RAISE(ABORT, 'a card is spent once'); END;
