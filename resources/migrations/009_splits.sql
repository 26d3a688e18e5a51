ALTER TABLE @settled_charges ADD COLUMN merchant_share BIGINT;
-- What the payout's split payments gave to others. NULL if it has no split payment.
ALTER TABLE @settlements ADD COLUMN listed_split_shares BIGINT;
ALTER TABLE @settlements ADD COLUMN has_totals BIGINT NOT NULL DEFAULT 1;

-- Earlier copies do not say which charges are renewals, offline sales or split, so the next sync lists
-- their periods again. A half-copied period starts over.
INSERT INTO @settings (name, value)
  SELECT 'outdated_copy', starts_at || ' ' || ends_at
  FROM (SELECT min(starts_at) AS starts_at, max(ends_at) AS ends_at FROM @synced_periods) AS copied
  WHERE starts_at IS NOT NULL;
UPDATE @settings SET value = '' WHERE name = 'sync_bookmark';
