<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.chargeonce.ChargeOnce</id>
  <name>ChargeOnce</name>
  <summary>Find and repair double charges in a Paystack shop</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      ChargeOnce compares a shop's orders with its Paystack account. It shows who was charged twice and who paid and
      got nothing, and repairs that with a preview, a reason and an audit row.
    </p>
    <ul>
      <li>Answer a customer from an e-mail address, and refund only what is surplus</li>
      <li>Repair the orders that a webhook outage left open</li>
      <li>Reconcile a month, and hand over the workbook</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.chargeonce.ChargeOnce.desktop</launchable>
  <provides>
    <binary>chargeonce</binary>
    <binary>chargeonce-cli</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.3.0" date="2027-01-04"/>
    <release version="0.2.0" date="2027-01-04"/>
  </releases>
</component>
