ALTER TABLE @charges ADD COLUMN has_invoice_action BIGINT NOT NULL DEFAULT 0;
ALTER TABLE @charges ADD COLUMN is_plan_hourly BIGINT NOT NULL DEFAULT 0;
ALTER TABLE @charges ADD COLUMN is_offline BIGINT NOT NULL DEFAULT 0;
ALTER TABLE @charges ADD COLUMN merchant_share BIGINT;
CREATE INDEX chargeonce_charges_plans ON @charges (email) WHERE has_plan > has_invoice_action;

CREATE INDEX chargeonce_checkouts_reference ON @checkouts (reference);

-- The profiles that have run the rules here, and the settings under which each alert that is not closed holds.
CREATE TABLE @judges (profile TEXT PRIMARY KEY, settings TEXT NOT NULL, seen_at BIGINT NOT NULL);
CREATE TABLE @alert_judges (anchor TEXT NOT NULL, kind TEXT NOT NULL, settings TEXT NOT NULL, PRIMARY KEY (anchor, kind, settings)) {clustered};

-- What settling an action needs after a crash. fulfilled_before is a JSON array of order ids.
ALTER TABLE @audit ADD COLUMN refund_reference TEXT NOT NULL DEFAULT '';
ALTER TABLE @audit ADD COLUMN fulfilled_before TEXT NOT NULL DEFAULT '[]';
UPDATE @audit SET refund_reference = substr(state_before, 8, {position}(state_before, ' of ') - 8)
  WHERE action = 'refund' AND state_before LIKE 'Refund co% of %';
