-- Events and deliveries are both queues: state, tries, outcome, due_at and trying_since mean the same in each.
-- While an attempt runs, due_at is when its lease ends.

CREATE TABLE @webhook_events (
  id {serial_key},
  marker_id TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  reference TEXT NOT NULL,
  received_at BIGINT NOT NULL,
  times_received BIGINT NOT NULL,
  handling TEXT NOT NULL,
  state TEXT NOT NULL,
  tries BIGINT NOT NULL,
  outcome TEXT NOT NULL,
  due_at BIGINT NOT NULL,
  trying_since BIGINT NOT NULL
);
CREATE INDEX chargeonce_webhook_events_due ON @webhook_events (state, handling, due_at);
CREATE INDEX chargeonce_webhook_events_time ON @webhook_events (received_at, id);

-- What came, byte for byte, until it is purged.
CREATE TABLE @webhook_bodies (
  event_id {integer_key},
  stored_at BIGINT NOT NULL,
  body {blob} NOT NULL,
  signature {blob} NOT NULL,
  timed_signature {blob} NOT NULL,
  origin {blob} NOT NULL
);
CREATE INDEX chargeonce_webhook_bodies_time ON @webhook_bodies (stored_at);

-- What refund and dispute events said. They name a reference, and refunds carry no id.
CREATE TABLE @webhook_returns (
  event_id {integer_key},
  reference TEXT NOT NULL,
  dispute_id BIGINT,
  amount BIGINT,
  status TEXT NOT NULL,
  resolution TEXT NOT NULL
);
CREATE INDEX chargeonce_webhook_returns_reference ON @webhook_returns (reference);

CREATE TABLE @deliveries (
  id {serial_key},
  order_id TEXT NOT NULL UNIQUE,
  reference TEXT NOT NULL,
  idempotency_key TEXT NOT NULL,
  body {blob} NOT NULL,
  queued_at BIGINT NOT NULL,
  state TEXT NOT NULL,
  tries BIGINT NOT NULL,
  outcome TEXT NOT NULL,
  due_at BIGINT NOT NULL,
  trying_since BIGINT NOT NULL
);
CREATE INDEX chargeonce_deliveries_due ON @deliveries (state, due_at);
CREATE INDEX chargeonce_deliveries_reference ON @deliveries (reference);

CREATE TABLE @attempts (
  queue TEXT NOT NULL,
  item_id BIGINT NOT NULL,
  number BIGINT NOT NULL,
  started_at BIGINT NOT NULL,
  finished_at BIGINT,
  outcome TEXT NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (queue, item_id, number)
) {clustered};

-- Each initialize call. The url is empty until Paystack's reply is stored, and for good once is_lost is set.
CREATE TABLE @checkouts (
  order_id TEXT NOT NULL,
  number BIGINT NOT NULL,
  reference TEXT NOT NULL,
  amount BIGINT NOT NULL,
  currency TEXT NOT NULL,
  email TEXT NOT NULL,
  started_at BIGINT NOT NULL,
  url TEXT NOT NULL,
  access_code TEXT NOT NULL,
  is_lost BIGINT NOT NULL,
  PRIMARY KEY (order_id, number)
) {clustered};
