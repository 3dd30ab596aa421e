# SKILLBOT_PROJECT=/srv/skillbot docker compose -f deploy/compose.yaml up -d --scale worker=4
name: skillbot

x-skillbot: &skillbot
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  restart: unless-stopped
  # Running work gets 25 seconds to finish.
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    REDIS_URL: redis://redis:6379
  volumes:
    - ${SKILLBOT_PROJECT:?Set SKILLBOT_PROJECT to the folder that skillbot init wrote}:/project
    - cache:/cache
  depends_on:
    redis: { condition: service_healthy }

services:
  gateway:
    <<: *skillbot
    command: [start, --role, gateway]
    # Needed only for Slack over HTTP, behind a proxy with TLS.
    ports: ["127.0.0.1:3000:3000"]

  worker:
    <<: *skillbot
    command: [start, --role, worker]

  # It publishes no port. Whoever can write to it can approve anything.
  redis:
    image: redis:7-alpine
    command:
      [redis-server, --appendonly, "${REDIS_APPENDONLY:-yes}", --appendfsync, always, --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 60

volumes:
  cache:
  redis:
