-- The demo shop. Every person, address and number is invented.

CREATE TABLE customers ( -- People who have an account with the shop
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL, -- Given and family name
    email     TEXT NOT NULL UNIQUE COLLATE NOCASE,
    phone     TEXT,
    city      TEXT,
    joined_on TEXT NOT NULL DEFAULT CURRENT_DATE
) STRICT;

CREATE TABLE products ( -- What the shop sells
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL,
    price_cents INTEGER NOT NULL -- Price of one, in US cents
) STRICT;

CREATE TABLE orders (
    id          INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers ON DELETE CASCADE,
    placed_on   TEXT NOT NULL,
    status      TEXT NOT NULL CHECK (status IN ('pending', 'shipped', 'delivered', 'cancelled'))
) STRICT;
CREATE INDEX orders_by_customer ON orders (customer_id);

CREATE TABLE order_lines (
    order_id   INTEGER NOT NULL REFERENCES orders ON DELETE CASCADE,
    product_id INTEGER NOT NULL REFERENCES products,
    quantity   INTEGER NOT NULL,
    PRIMARY KEY (order_id, product_id)
) STRICT;

CREATE VIEW order_totals AS
SELECT orders.*,
       (SELECT sum(quantity * price_cents)
        FROM order_lines JOIN products ON products.id = product_id
        WHERE order_id = orders.id) AS total_cents
FROM orders;

INSERT INTO customers VALUES
    (1, 'Ada Okafor', 'ada.okafor@example.com', '+1 202 555 0101', 'Washington', '2024-01-15'),
    (2, 'Bruno Silva', 'bruno@example.org', '+1 617 555 0102', 'Boston', '2024-02-03'),
    (3, 'Chen Wei', 'chen.wei@example.net', '+1 415 555 0103', 'San Francisco', '2024-02-27'),
    (4, 'Dana Smith', 'dana.smith@example.com', '+1 312 555 0104', 'Chicago', '2024-04-09'),
    (5, 'Émile Laurent', 'emile@example.org', '+1 504 555 0105', 'New Orleans', '2024-05-21'),
    (6, 'Farah Haddad', 'farah.haddad@example.net', '+1 313 555 0106', 'Detroit', '2024-07-02'),
    (7, 'Grace O''Neill', 'grace@example.com', '+1 215 555 0107', 'Philadelphia', '2024-08-18'),
    (8, 'Hiro Tanaka', 'hiro.tanaka@example.org', '+1 206 555 0108', 'Seattle', '2024-10-05'),
    (9, 'Ines Müller', 'ines@example.net', NULL, 'Milwaukee', '2024-11-30'),
    (10, 'John Smith', 'john.smith@example.com', '+1 303 555 0110', 'Denver', '2025-01-12'),
    (11, 'Kavya Rao', 'kavya.rao@example.org', '+1 512 555 0111', 'Austin', '2025-03-08'),
    (12, 'Alice Novak', 'alice@example.com', '+1 216 555 0112', 'Cleveland', '2025-04-26');

INSERT INTO products VALUES
    (1, 'Desk lamp', 3900),
    (2, 'Notebook', 650),
    (3, 'Fountain pen', 2800),
    (4, 'Ink bottle', 900),
    (5, 'Oak bookend', 2200),
    (6, 'Wall calendar', 1400);

INSERT INTO orders VALUES
    (1001, 1, '2025-02-11', 'delivered'),
    (1002, 3, '2025-03-02', 'delivered'),
    (1003, 4, '2025-03-19', 'cancelled'),
    (1004, 1, '2025-04-07', 'delivered'),
    (1005, 7, '2025-05-14', 'delivered'),
    (1006, 10, '2025-06-01', 'shipped'),
    (1007, 5, '2025-06-03', 'shipped'),
    (1008, 3, '2025-06-09', 'pending'),
    (1009, 12, '2025-06-10', 'pending'),
    (1010, 1, '2025-06-12', 'pending');

INSERT INTO order_lines VALUES
    (1001, 1, 1), (1001, 2, 3), (1002, 3, 1), (1002, 4, 2), (1003, 5, 2), (1004, 2, 5), (1004, 6, 1),
    (1005, 1, 2), (1006, 3, 1), (1007, 5, 2), (1007, 2, 1), (1008, 4, 4), (1009, 6, 2), (1010, 3, 1);
