#include "tests/support/wild_shop.h"

namespace chargeonce::test {
namespace {

ShopShape prisma() {
    return {
        Dialect::Postgres,
        {R"(CREATE TYPE "OrderStatus" AS ENUM ('PENDING', 'PAID', 'PROCESSING', 'SHIPPED', 'CANCELLED'))",
         R"(CREATE TABLE "Order" (id text PRIMARY KEY, "paymentReference" text UNIQUE, email text NOT NULL,
                total numeric(65,30) NOT NULL, status "OrderStatus" NOT NULL DEFAULT 'PENDING',
                "createdAt" timestamp(3) NOT NULL, "updatedAt" timestamp(3) NOT NULL, "paidAt" timestamp(3)))",
         R"(CREATE TABLE "OrderItem" (id text PRIMARY KEY, "orderId" text, price numeric(65,30)))",
         R"(CREATE TABLE "WebhookEvent" (id text PRIMARY KEY, "eventId" text UNIQUE NOT NULL,
                type text NOT NULL, "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP))"},
        R"(INSERT INTO "Order" VALUES ('cm5x0000%1', '%2', '%3', %4, %5, '%6', '%6', NULL))",
        "'PAID'",
        "'PENDING'",
        AmountUnit::Major};
}

ShopShape laravel() {
    return {
        Dialect::MySql,
        {"CREATE TABLE orders (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, reference varchar(255), "
         "status varchar(255), total decimal(10,2))",
         "CREATE TABLE payments (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, paystack_reference "
         "varchar(255) UNIQUE, email varchar(255), amount decimal(10,2) NOT NULL, currency varchar(3) NOT "
         "NULL "
         "DEFAULT 'NGN', status enum('pending','successful','failed') NOT NULL, paid_at timestamp NULL, "
         "created_at timestamp NULL, updated_at timestamp NULL)",
         "CREATE TABLE paystack_events (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, event varchar(255) "
         "NOT NULL, reference varchar(255), created_at timestamp NULL)"},
        "INSERT INTO payments VALUES (%1, '%2', '%3', %4, 'NGN', %5, NULL, '%6', '%6')",
        "'successful'",
        "'pending'",
        AmountUnit::Major};
}

ShopShape django() {
    return {
        Dialect::Sqlite,
        {"CREATE TABLE django_migrations (id integer PRIMARY KEY, app varchar(255))",
         "CREATE TABLE payments_payment (id integer NOT NULL PRIMARY KEY AUTOINCREMENT, ref varchar(200) NOT "
         "NULL, email varchar(254) NOT NULL, amount decimal NOT NULL, verified bool NOT NULL, date_created "
         "datetime NOT NULL)"},
        "INSERT INTO payments_payment VALUES (%1, '%2', '%3', %4, %5, '%6')",
        "true",
        "false",
        AmountUnit::Major};
}

ShopShape djangoOnPostgres() {
    ShopShape shape = django();
    shape.dialect = Dialect::Postgres;
    shape.schema = {
        "CREATE TABLE payments_payment (id bigint PRIMARY KEY, reference varchar(200) NOT NULL, email "
        "varchar(254) NOT NULL, amount numeric(10,2) NOT NULL, verified boolean NOT NULL, "
        "date_created timestamptz NOT NULL)"};
    shape.insert.replace("'%6'", "'%6Z'");
    return shape;
}

ShopShape supabase() {
    return {
        Dialect::Postgres,
        {"CREATE TYPE order_status AS ENUM ('pending', 'paid', 'failed', 'refunded')",
         "CREATE TABLE orders (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), paystack_reference text "
         "UNIQUE, "
         "customer_email text, amount_kobo bigint NOT NULL, status order_status NOT NULL, payment_data "
         "jsonb, "
         "created_at timestamptz NOT NULL, paid_at timestamptz)",
         "CREATE TABLE webhook_events (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), event_id text UNIQUE "
         "NOT "
         "NULL, event_type text NOT NULL, reference text, processed_at timestamptz NOT NULL DEFAULT now())"},
        "INSERT INTO orders VALUES (md5('%1')::uuid, '%2', '%3', %4, %5, NULL, '%6Z', NULL)",
        "'paid'",
        "'pending'",
        AmountUnit::Minor,
        true};
}

/// The reference is inside JSON, so the shop reads through a view.
ShopShape view() {
    return {Dialect::Postgres,
            {"CREATE TABLE carts (id integer PRIMARY KEY, details jsonb, total numeric, status text, placed "
             "timestamptz)",
             "CREATE VIEW paystack_orders AS SELECT id, details->>'reference' AS paystack_reference, "
             "details->>'email' AS email, total, status, placed AS created_at FROM carts"},
            R"(INSERT INTO carts VALUES (%1, '{"reference": "%2", "email": "%3"}', %4, %5, '%6Z'))",
            "'completed'",
            "'pending'",
            AmountUnit::Major};
}

/// The names that a profile assumes.
ShopShape plain(Dialect dialect) {
    const QString time = dialect == Dialect::Postgres ? "timestamp" : "datetime";
    return {
        dialect,
        {fill("CREATE TABLE orders (id integer PRIMARY KEY, paystack_reference varchar(100), customer_email "
              "varchar(200), amount bigint, status varchar(20), created_at %1, updated_at %1, paid_at %1, "
              "payment_data json)",
              time),
         fill("CREATE TABLE processed_webhooks (id serial PRIMARY KEY, event_id varchar(50) UNIQUE NOT NULL, "
              "event_type varchar(50) NOT NULL, reference varchar(100), processed_at %1 NOT NULL DEFAULT "
              "now())",
              time)},
        "INSERT INTO orders VALUES (%1, '%2', '%3', %4, %5, '%6', '%6', NULL, NULL)",
        "'fulfilled'",
        "'pending'",
        AmountUnit::Minor};
}

} // namespace

ShopShape shopShape(const QString& stack) {
    static const std::map<QString, ShopShape> shapes{{"prisma", prisma()},
                                                     {"laravel", laravel()},
                                                     {"django", django()},
                                                     {"django on postgres", djangoOnPostgres()},
                                                     {"supabase", supabase()},
                                                     {"view", view()},
                                                     {"plain on postgres", plain(Dialect::Postgres)},
                                                     {"plain on mysql", plain(Dialect::MySql)}};
    return shapes.at(stack);
}

WildShop::WildShop(const QString& stack) : m_shape(shopShape(stack)), m_database(m_shape.dialect) {
    for (const QString& statement : m_shape.schema) {
        m_database.connection().execute(statement);
    }
    for (int number = 1; number <= 6; ++number) {
        addOrder(number, fill("T%1", 48200 + number), m_shape.paid, "success");
    }
    addOrder(7, "walked-away", m_shape.unpaid, "abandoned");
    addOrder(8, "stuck", m_shape.unpaid, "success");
}

void WildShop::addOrder(int number, const QString& reference, const QString& status,
                        const QString& chargeStatus) {
    const Moment placed = currentTime() - (10 - number) * 1h;
    const std::int64_t major = number * 1000 - 500;
    const QString email = fill("customer%1@example.com", number);
    const QString amount = toText(major) + (m_shape.unit == AmountUnit::Major ? ".50" : "50");
    m_database.connection().execute(
        fill(m_shape.insert, number, reference, email, amount, status,
             toDateTime(placed, QTimeZone::utc()).toString("yyyy-MM-dd HH:mm:ss")));
    m_paystack.put({.reference = Reference(reference),
                    .status = chargeStatus,
                    .amount = {major * 100 + 50, Currency::naira()},
                    .createdAt = placed,
                    .paidAt = chargeStatus == u"success" ? std::optional(placed + 1min) : std::nullopt,
                    .email = normalEmail(email)});
}

DatabaseUrl WildShop::ownerUrl() const {
    return m_shape.isPooled ? m_database.pooledUrl() : m_database.url();
}

Setup WildShop::unmapped() const {
    Profile profile{.name = "Wild shop", .shopUrl = ownerUrl(), .paystack = m_paystack.settings()};
    profile.shopUrl.user = m_database.readOnlyUrl().user;
    return {profile, {m_paystack.key(), m_database.password()}};
}

QString WildShop::pastedUrl() const {
    return toText(unmapped().profile.shopUrl).replace('@', ':' + m_database.password().reveal() + '@');
}

} // namespace chargeonce::test
