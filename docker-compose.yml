# `docker compose up` serves on http://127.0.0.1:8000, on any host. docs/operations.md has the rest.
name: microexpr

x-microexpr: &microexpr
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 2m  # for the requests under way
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]
  env_file: [{path: .env, required: false}]  # any MICROEXPR_* setting
  environment:
    # With neither a URL nor a password this is empty, and the queue is SQLite.
    MICROEXPR_DATABASE_URL: ${MICROEXPR_DATABASE_URL:-${DATABASE_PASSWORD:+postgresql://microexpr@database/microexpr}}
    PGPASSWORD: ${DATABASE_PASSWORD:-}
  depends_on:
    database: {condition: service_healthy, required: false}

services:
  service:
    <<: *microexpr
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]

  worker:
    <<: *microexpr
    profiles: [cluster]
    command: [worker]
    healthcheck: {disable: true}  # The image's check is of HTTP.
    deploy:
      replicas: ${WORKERS:-2}

  database:
    profiles: [cluster]
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: microexpr
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:-}  # It refuses to start without one.
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, microexpr]
      interval: 5s
      start_period: 1m

volumes:
  data:
  database:
