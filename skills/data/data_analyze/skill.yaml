name: data_analyze
description: Describe, filter, total, count or chart the rows of a CSV, spreadsheet or JSON file
title: Analyse a table
when: someone wants figures or a chart from a table in a file, such as a sum, a mean or a count for each group
not_when: the data is in a database, they only want to see the file's text, or the numbers are in the message itself
examples:
  - text: total amount by team in budget.csv
    args: { path: budget.csv, aggregate: sum, column: amount, group_by: team }
  - text: how many tickets in tickets.json are open with a priority above 2
    args: { path: tickets.json, aggregate: count, where: status = open and priority > 2 }
  - text: draw the average price for each month from the Sales sheet of shop.xlsx as a line
    args: { path: shop.xlsx, sheet: Sales, aggregate: mean, column: price, group_by: month, chart: line }
  - { text: what columns does survey.tsv have, args: { path: survey.tsv } }
  - text: which orders in orders.csv are over 500
    args: { path: orders.csv, where: amount > 500 }
  - make a bar chart of this spreadsheet's costs for each department
  - what is the average order value in orders.csv
  - count the rows per status in tickets.csv
  - plot revenue by month from the spreadsheet
  - show the rows of users.json where plan is pro
  - break the expenses down by department
  - which columns does this export have
  - filter the table to the records with errors
  - 按部门汇总这个表格的金额
cases:
  - text: add up the hours column of timesheet.csv for every project
    args: { path: timesheet.csv, aggregate: sum, column: hours, group_by: project }
  - give me some statistics on the attached export
  - what was the biggest refund in refunds.xlsx?
  - text: break signups.csv down by country
    args: { path: signups.csv, group_by: country }
  - I'd like a graph of revenue over time from q3.xlsx
  - keep only the failed jobs from runs.jsonl
  - 按部门统计 expenses.csv 里的金额总和
  - calcula el precio medio por tienda en ventas.xlsx
patterns:
  - >-
    (?:(?:what is|what['’]s|show(?: me)?)\s+)?(?:the\s+)?(?<aggregate>total|sum|average|avg|mean|min|minimum|lowest|max|maximum|highest)\s+(?:of\s+)?(?:the\s+)?(?<column>\S+(?:\s+(?!(?:in|by|per|for|from|of|where|with|as)\s)\S+){0,2})(?:\s+(?:by|per)\s+(?<group_by>\S+(?:\s+(?!(?:in|by|per|for|from|of|where|with|as)\s)\S+){0,2}))?\s+(?:in|from)\s+(?<path>[^\s:]+\.(?:csv|tsv|xlsx|json|jsonl|ndjson))(?:\s+where\s+(?<where>.+?(?:[<>=]|\s(?:is|contains)\s).+?))?[.?]?
  - >-
    (?<aggregate>count|how many)(?:\s+the)?(?:\s+(?:rows|records))?(?:\s+are(?:\s+there)?)?(?:\s+(?:by|per)\s+(?<group_by>\S+(?:\s+(?!(?:in|by|per|for|from|of|where|with|as)\s)\S+){0,2}))?\s+(?:in|from)\s+(?<path>[^\s:]+\.(?:csv|tsv|xlsx|json|jsonl|ndjson))(?:\s+where\s+(?<where>.+?(?:[<>=]|\s(?:is|contains)\s).+?))?[.?]?
  - >-
    (?:(?:draw|make)\s+a\s+)?(?<chart>bar|line|chart|plot)(?:\s+(?:chart|graph))?\s+(?:of\s+)?(?:the\s+)?(?!(?:chart|graph|count|rows|number)\s)(?:(?<aggregate>total|sum|average|avg|mean|min|minimum|lowest|max|maximum|highest)\s+(?:of\s+)?(?:the\s+)?)?(?<column>\S+(?:\s+(?!(?:in|by|per|for|from|of|where|with|as)\s)\S+){0,2})\s+(?:by|per)\s+(?<group_by>\S+(?:\s+(?!(?:in|by|per|for|from|of|where|with|as)\s)\S+){0,2})\s+(?:in|from)\s+(?<path>[^\s:]+\.(?:csv|tsv|xlsx|json|jsonl|ndjson))(?:\s+where\s+(?<where>.+?(?:[<>=]|\s(?:is|contains)\s).+?))?[.?]?
  - >-
    (?:describe|analy[sz]e)\s+(?<path>[^\s:]+\.(?:csv|tsv|xlsx|jsonl|ndjson))[.?]?
  - >-
    (?:(?:show|list)(?:\s+me)?\s+)?(?:the\s+)?rows\s+(?:in|of|from)\s+(?<path>[^\s:]+\.(?:csv|tsv|xlsx|json|jsonl|ndjson))(?:\s+where\s+(?<where>.+?(?:[<>=]|\s(?:is|contains)\s).+?))[.?]?
effect: read
internal: true
breaker: false
timeout: 2m
access: { read: "${settings.roots}" }
