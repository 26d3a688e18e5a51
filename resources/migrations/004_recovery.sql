-- A bulk replay or re-run. While a process works on it, owner names that process and beat_at keeps moving.
CREATE TABLE @runs (
  id {serial_key},
  kind TEXT NOT NULL,
  selection TEXT NOT NULL,
  reason TEXT NOT NULL,
  signs_here BIGINT NOT NULL,
  per_second BIGINT NOT NULL,
  os_user TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  state TEXT NOT NULL,
  note TEXT NOT NULL,
  owner TEXT NOT NULL,
  beat_at BIGINT NOT NULL
);

-- An item is stored as started before anything is sent for it.
CREATE TABLE @run_items (
  run_id BIGINT NOT NULL,
  number BIGINT NOT NULL,
  reference TEXT NOT NULL,
  event_id TEXT NOT NULL,
  event_name TEXT NOT NULL,
  order_ids TEXT NOT NULL,
  amount BIGINT NOT NULL,
  currency TEXT NOT NULL,
  state TEXT NOT NULL,
  outcome TEXT NOT NULL,
  summary TEXT NOT NULL,
  changed_at BIGINT NOT NULL,
  PRIMARY KEY (run_id, number)
) {clustered};
