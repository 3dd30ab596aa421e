# yaml-language-server: $schema=schemas/registry.json
# Who may do what. Each key under a skill replaces the skill's own.
# Your own skills go in ./skills, beside this file.

roles:
  # terminal:local is always an admin. Add people as slack:U01LEAD or discord:81234.
  admin: [terminal:lead]

groups:
  data: { description: "Calculate, query databases, analyse tables, and work out dates" }
  files: { description: "Find, read, write, move and archive files, and answer from documents" }
  general: { description: "Explain this bot and what it did, and summarise" }
  memory: { description: Keep and erase notes about a person }
  messages: { description: "Draft and send e-mail, and post in channels" }
  ops: { description: "Run commands, and run or format code" }
  tasks: { description: Reminders and schedules }
  web: { description: "Search the web, and fetch or call web addresses" }

skills:
  file_read: &workspace
    settings: { roots: [./files] }
  file_search: *workspace
  doc_search: *workspace
  file_write: *workspace
  file_move: *workspace
  data_analyze: *workspace

  sql_query:
    settings: { databases: { sample: ./files/sample.db } }
  sales_report:
    settings: { database: sample }

  http_request:
    settings: { hosts: [example.com] }

  shell_run:
    settings:
      roots: [./files]
      commands:
        - uptime
        - tail -n <number> <file>
        - date
        - df -h
    rules:
      - { when: { command: date }, approval: false }
      # Needs a second person. In the terminal chat: /user lead
      - { when: { command: df -h }, approval: { self: false } }

  # Offered once SMTP_URL is set.
  email_send:
    settings: { from: bot@example.com, domains: [example.com], roots: [./files] }

  # web_search:
  #   settings: { provider: searxng, url: "http://127.0.0.1:8888" }
  # message_post:
  #   settings: { channels: { general: slack:C0GENERAL } }
