"""Release 0.1.0 stored an alert's state and note after each action, and not what the action was."""

from sqlalchemy import text

from herdline.history import migrate
from herdline.history.database import History

# Farm, alert, state and note as they were stored; then what the line means, and whether it wrote the note.
LINES = [
    (1, 1, "open", "Limps", "noted", True),
    (1, 2, "closed", "Limps", "closed", True),
    (1, 1, "acknowledged", "Limps", "acknowledged", False),
    (1, 1, "acknowledged", "Vet called", "noted", True),
    (2, 1, "acknowledged", "Vet called", "acknowledged", True),
    (1, 1, "snoozed", "Vet called", "snoozed", False),
    (1, 2, "open", "Limps", "reopened", False),
    (1, 3, "false", "", "false", False),
]


def test_old_actions_become_lines_that_say_what_was_done(tmp_path):
    history = History(f"sqlite:///{tmp_path}/history.db")
    insert = text(
        "INSERT INTO alert_actions (farm_id, alert_id, sequence, time_us, author, state, note)"
        " VALUES (:farm, :alert, :n, :n, 'key office', :state, :note)"
    )
    with history.connect(write=True) as connection:
        migrate.upgrade(connection, "0007")
        for n, (farm, alert, state, note, *_) in enumerate(LINES):
            connection.execute(insert, {"farm": farm, "alert": alert, "n": n, "state": state, "note": note})
        migrate.upgrade(connection)
        query = "SELECT farm_id, alert_id, state, note, what, wrote FROM alert_actions ORDER BY sequence"
        assert connection.execute(text(query)).all() == LINES
    history.close()
