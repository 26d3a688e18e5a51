-- A payment with no order is forwarded once, and goes on waiting for its order.
ALTER TABLE @webhook_events ADD COLUMN is_forwarded BIGINT NOT NULL DEFAULT 0;
-- Until replay_expected_until, the next repeat is one that a person asked Paystack for.
ALTER TABLE @webhook_events ADD COLUMN replay_expected_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE @webhook_events ADD COLUMN replays BIGINT NOT NULL DEFAULT 0;

-- The authorization codes that are masked in body. NULL until a gateway has masked an earlier release's body.
ALTER TABLE @webhook_bodies ADD COLUMN encrypted_codes {blob};
CREATE INDEX chargeonce_webhook_bodies_clear ON @webhook_bodies (event_id) WHERE encrypted_codes IS NULL;

-- Empty where the event gave none. Earlier releases kept it in marker_id, unless that is a digest of 50 characters.
ALTER TABLE @webhook_returns ADD COLUMN refund_id TEXT NOT NULL DEFAULT '';
UPDATE @webhook_returns SET refund_id = coalesce((SELECT substr(marker_id, length(name) + 2) FROM @webhook_events
  WHERE id = event_id AND length(marker_id) < 50), '') WHERE dispute_id IS NULL;
