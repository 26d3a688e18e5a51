-- Finds the charges that were paid in a period and initialised well outside it.
CREATE INDEX chargeonce_charges_paid_late ON @charges (paid_at) WHERE abs(paid_at - created_at) > 3600000000;

-- A payment known only from an export may lack its id (0) or its reference ('').
CREATE TABLE @hand_ties (
  charge_id BIGINT NOT NULL,
  reference TEXT NOT NULL,
  order_id TEXT NOT NULL,
  PRIMARY KEY (charge_id, reference)
);
CREATE INDEX chargeonce_hand_ties_reference ON @hand_ties (reference);

CREATE TABLE @explanations (
  row_key TEXT PRIMARY KEY,
  row_group TEXT NOT NULL,
  reason TEXT NOT NULL,
  os_user TEXT NOT NULL,
  database_login TEXT NOT NULL,
  made_at BIGINT NOT NULL
);

-- Days are ISO dates in the profile's time zone. Neither table's rows are ever changed.
CREATE TABLE @sign_offs (
  id {serial_key},
  first_day TEXT NOT NULL,
  last_day TEXT NOT NULL,
  reason TEXT NOT NULL,
  os_user TEXT NOT NULL,
  database_login TEXT NOT NULL,
  made_at BIGINT NOT NULL,
  totals {blob} NOT NULL
);
CREATE TABLE @sign_off_rows (
  sign_off_id BIGINT NOT NULL,
  part BIGINT NOT NULL,
  frozen {blob} NOT NULL,
  PRIMARY KEY (sign_off_id, part)
);
