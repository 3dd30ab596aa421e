# yaml-language-server: $schema=schemas/registry.json
# Who may do what. Each key under a skill replaces the skill's own.
# Your own skills go in ./skills, beside this file.

roles:
  # terminal:local is always an admin. Add people as slack:U01LEAD or discord:81234.
  admin: [terminal:lead]

groups:
  data: { description: Calculate with numbers }
  files: { description: Read files }
  general: { description: Explain what this bot can do }
  messages: { description: Send e-mail }
  ops: { description: Run commands on this machine }
  web: { description: Fetch or call web addresses }

skills:
  file_read:
    settings: { roots: [./files] }

  http_request:
    settings: { hosts: [example.com] }

  shell_run:
    settings:
      roots: [./files]
      commands:
        - uptime
        - tail -n <number> <file>
        - { run: date, approval: false }
        # Needs a second person. In the terminal chat: /user lead
        - { run: df -h, approval: { self: false } }

  # Offered once SMTP_URL is set.
  email_send:
    settings: { from: bot@example.com, domains: [example.com] }
