-- Paystack's payouts. The listed_ columns total a payout's transactions, and are NULL until all are copied.
CREATE TABLE @settlements (
  id {integer_key},
  status TEXT NOT NULL,
  currency TEXT NOT NULL,
  processed BIGINT NOT NULL,
  fees BIGINT NOT NULL,
  deductions BIGINT NOT NULL,
  paid_out BIGINT NOT NULL,
  settled_at BIGINT NOT NULL,
  is_live BIGINT NOT NULL,
  listed_count BIGINT,
  listed_amount BIGINT,
  listed_fees BIGINT
);

-- A charge is in two payouts when the first one failed.
CREATE TABLE @settled_charges (
  charge_id BIGINT NOT NULL,
  settlement_id BIGINT NOT NULL,
  reference TEXT NOT NULL,
  amount BIGINT NOT NULL,
  fees BIGINT NOT NULL,
  paid_at BIGINT NOT NULL,
  PRIMARY KEY (charge_id, settlement_id)
) {clustered};
CREATE INDEX chargeonce_settled_charges_payout ON @settled_charges (settlement_id, paid_at, charge_id);
