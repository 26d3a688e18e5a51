CREATE TABLE @keys (
  id {serial_key},
  method TEXT NOT NULL,
  path TEXT NOT NULL,
  key_text TEXT NOT NULL,
  token TEXT NOT NULL,
  state TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  credentials_hash TEXT NOT NULL,
  claimed_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  finished_at BIGINT,
  note TEXT NOT NULL,
  response_status BIGINT,
  response_headers {blob},
  response_body {blob},
  UNIQUE (key_text, method, path)
);
CREATE INDEX chargeonce_keys_by_claim ON @keys (claimed_at, id);
CREATE INDEX chargeonce_keys_by_expiry ON @keys (expires_at, state);
CREATE INDEX chargeonce_keys_by_state ON @keys (state, claimed_at, id);
CREATE TABLE @key_counts (
  epoch_minute BIGINT NOT NULL,
  route TEXT NOT NULL,
  hits BIGINT NOT NULL,
  misses BIGINT NOT NULL,
  conflicts BIGINT NOT NULL,
  mismatches BIGINT NOT NULL,
  PRIMARY KEY (epoch_minute, route)
);
CREATE TABLE @key_repeats (
  epoch_minute BIGINT NOT NULL,
  route TEXT NOT NULL,
  key_text TEXT NOT NULL,
  repeats BIGINT NOT NULL,
  PRIMARY KEY (epoch_minute, route, key_text)
);
