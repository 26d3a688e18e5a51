ALTER TABLE @charges ADD COLUMN has_invoice_action BIGINT NOT NULL DEFAULT 0;
ALTER TABLE @charges ADD COLUMN is_plan_hourly BIGINT NOT NULL DEFAULT 0;
ALTER TABLE @charges ADD COLUMN is_offline BIGINT NOT NULL DEFAULT 0;
ALTER TABLE @charges ADD COLUMN merchant_share BIGINT;
CREATE INDEX chargeonce_charges_subscriptions ON @charges (email) WHERE has_plan + has_invoice_action > 0;

CREATE INDEX chargeonce_checkouts_reference ON @checkouts (reference);

-- What settling an action needs after a crash. fulfilled_before is a JSON array of order ids.
ALTER TABLE @audit ADD COLUMN refund_reference TEXT NOT NULL DEFAULT '';
ALTER TABLE @audit ADD COLUMN fulfilled_before TEXT NOT NULL DEFAULT '[]';
UPDATE @audit SET refund_reference = substr(state_before, 8, {position}(state_before, ' of ') - 8)
  WHERE action = 'refund' AND state_before LIKE 'Refund co% of %';
