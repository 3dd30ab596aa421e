name: sql_query
description: Query one of the team's databases, read-only, or list its tables and columns
title: Query a database
when: someone gives a SELECT statement, wants rows or counts from a database table, or asks which tables or columns there are
not_when: the data is in a CSV, spreadsheet or JSON file, or they want to change a database
examples:
  - { text: run SELECT count(*) FROM orders, args: { query: SELECT count(*) FROM orders } }
  - text: "query analytics: SELECT day, visits FROM traffic ORDER BY day"
    args: { query: "SELECT day, visits FROM traffic ORDER BY day", database: analytics }
  - SELECT id, price * quantity AS total FROM items WHERE price > 0
  - can you run this SQL for me
  - show the first 10 rows of the customers table in the shop database
  - how many rows in the tickets table have the status open
  - look up invoice 1042 in the database
  - ask postgres for the newest sign-ups
  - query the database for the ten newest orders
  - how many rows does the users table have
  - how many orders were cancelled last week
  - run a select on the production replica
  - look this customer up in postgres
  - list the tables in the db
  - which tables and views does the billing database have
  - what tables are there
  - what columns are in invoices
  - what are the columns of payments
  - which columns does products have
  - which fields does the users table have
  - describe the accounts table
  - show the database schema
  - 查询数据库里的订单表
  - 数据库里有哪些表
  - users 表有哪些字段
cases:
  - "can you execute this for me: SELECT max(id) FROM events"
  - what does the db have in the payments table
  - pull the five latest records out of the sessions table
  - check in sqlite whether ops@example.com has an account
  - I need a SQL count of refunds per month
  - which rows of the products table have no price?
  - which tables does the shop database have?
  - describe the customers table
  - 在数据库里查一下 orders 表有多少行
  - frag die Datenbank nach allen offenen Bestellungen
patterns:
  # "Select a winner from the list" is English, so a query with no words before it must look like nothing else.
  - >-
    (?:run\s+)?(?<query>select\s+(?:distinct\s+)?(?:\*\s*(?:,|from\s)|\w+\(|[\w."]+(?:\s+as\s+\w+)?(?:\s*,\s*[\w."]+(?:\s+as\s+\w+)?)*(?:\s*,\s*\w+\(|\s+from\s+[\w."]+(?=\s*(?:;|$)|(?:\s+\w+)?\s+(?:where|join|left|inner|group\s+by|order\s+by|limit)\s))).*)
  - (?:run\s+)?(?<query>with\s+(?:recursive\s+)?\w+\s*(?:\([^)]*\)\s*)?as\s*\(\s*(?:select|values)\b.+)
  - (?:run\s+)?(?<query>```(?:sql\s+|\s*)(?:select|with)\s.+```|`select\s[^`]+`)
  - (?:run\s+(?:the\s+|this\s+)?)?(?:sql(?:\s+query)?|query):?\s+(?<query>(?:`+(?:sql\s)?\s*)?select\s.+)
  - (?:query|sql\s+(?:on|in))\s+(?<database>[\w-]+):\s+(?<query>(?:`+(?:sql\s)?\s*)?(?:select|with)\s.+)
  - (?:run\s+)?(?<query>select\s+(?:\d+|'[^']*')(?:\s+as\s+\w+)?;?)
effect: read
internal: true
breaker: false
timeout: 2m
requires: { settings: [databases] }
access: { read: "${settings.databases}" }
