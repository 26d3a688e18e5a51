-- Times are microseconds since 1970, and amounts minor units.

CREATE TABLE @counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL);

CREATE TABLE @charges (
  id {integer_key},
  reference TEXT NOT NULL,
  status TEXT NOT NULL,
  amount BIGINT NOT NULL,
  currency TEXT NOT NULL,
  requested BIGINT,
  fees BIGINT,
  created_at BIGINT NOT NULL,
  paid_at BIGINT,
  email TEXT NOT NULL,
  customer_name TEXT NOT NULL,
  channel TEXT NOT NULL,
  card_brand TEXT NOT NULL,
  last4 TEXT NOT NULL,
  card_signature TEXT NOT NULL,
  gateway_response TEXT NOT NULL,
  metadata_order_id TEXT NOT NULL,
  has_plan BIGINT NOT NULL,
  is_live BIGINT NOT NULL,
  took_money BIGINT NOT NULL,
  seen_at BIGINT NOT NULL,
  revision BIGINT NOT NULL
);
CREATE INDEX chargeonce_charges_reference ON @charges (reference);
CREATE INDEX chargeonce_charges_email ON @charges (email, created_at);
CREATE INDEX chargeonce_charges_signature ON @charges (card_signature, created_at) WHERE card_signature <> '';
CREATE INDEX chargeonce_charges_card ON @charges (last4) WHERE last4 <> '';
CREATE INDEX chargeonce_charges_created ON @charges (took_money, created_at);
CREATE INDEX chargeonce_charges_revision ON @charges (revision);

-- The orders that a charge's metadata or reference names, whether or not they exist.
CREATE TABLE @named_orders (order_id TEXT NOT NULL, charge_id BIGINT NOT NULL, PRIMARY KEY (order_id, charge_id)) {clustered};

CREATE TABLE @refunds (
  id {integer_key},
  charge_id BIGINT NOT NULL,
  dispute_id BIGINT,
  amount BIGINT NOT NULL,
  status TEXT NOT NULL,
  reference TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  is_final BIGINT NOT NULL
);
CREATE INDEX chargeonce_refunds_charge ON @refunds (charge_id);

CREATE TABLE @disputes (
  id {integer_key},
  charge_id BIGINT NOT NULL,
  amount BIGINT,
  status TEXT NOT NULL,
  resolution TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  due_at BIGINT,
  is_final BIGINT NOT NULL
);
CREATE INDEX chargeonce_disputes_charge ON @disputes (charge_id);

-- Periods whose charges, by when they were initialised, have all been copied.
CREATE TABLE @synced_periods (starts_at BIGINT NOT NULL, ends_at BIGINT NOT NULL, PRIMARY KEY (starts_at, ends_at));

-- When verify last showed that an order's reference had taken no money.
CREATE TABLE @unpaid_references (reference TEXT PRIMARY KEY, verified_at BIGINT NOT NULL);

CREATE TABLE @alerts (
  id {serial_key},
  kind TEXT NOT NULL,
  anchor TEXT NOT NULL,
  severity TEXT NOT NULL,
  amount BIGINT NOT NULL,
  currency TEXT NOT NULL,
  owed BIGINT NOT NULL,
  order_ids TEXT NOT NULL,
  charge_references TEXT NOT NULL,
  customer TEXT NOT NULL,
  starts_at BIGINT NOT NULL,
  ends_at BIGINT NOT NULL,
  verdict TEXT NOT NULL,
  cause TEXT NOT NULL,
  next_step TEXT NOT NULL,
  action TEXT NOT NULL,
  action_reference TEXT NOT NULL,
  state TEXT NOT NULL,
  raised_at BIGINT NOT NULL,
  closed_at BIGINT,
  urgency BIGINT NOT NULL,
  UNIQUE (anchor, kind)
);
CREATE INDEX chargeonce_alerts_urgency ON @alerts (state, urgency, id);

-- The orders and references that each alert names, while it is not closed.
CREATE TABLE @alert_subjects (subject TEXT NOT NULL, alert_id BIGINT NOT NULL, PRIMARY KEY (subject, alert_id)) {clustered};
CREATE INDEX chargeonce_alert_subjects_alert ON @alert_subjects (alert_id);

CREATE TABLE @audit (
  id {serial_key},
  begun_at BIGINT NOT NULL,
  os_user TEXT NOT NULL,
  database_login TEXT NOT NULL,
  action TEXT NOT NULL,
  subject TEXT NOT NULL,
  reason TEXT NOT NULL,
  state_before TEXT NOT NULL
);
CREATE INDEX chargeonce_audit_subject ON @audit (subject);
CREATE INDEX chargeonce_audit_time ON @audit (begun_at, id);

CREATE TABLE @audit_outcomes (audit_id {integer_key}, finished_at BIGINT NOT NULL, outcome TEXT NOT NULL, state_after TEXT NOT NULL);
